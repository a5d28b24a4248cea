#include "calibration/fit.hpp"

#include <fmt/ranges.h>

#include "calibration/costs.hpp"
#include "calibration/thinning.hpp"
#include "gridcube/core/quantity.hpp"
#include "network/job_options.hpp"
#include "platform/topology_arguments.hpp"

namespace gridcube::calibration {
namespace {

// Most vendors' libraries grew from it.
constexpr std::string_view vendors_library = "mpich";
constexpr std::int64_t typical_eager_bytes = 8192;

Origin origin_of(const Measurements& measurements) {
  Origin origin{measurements.source};
  for (const auto& [point, seconds] : measurements.times) {
    origin.nodes = std::max<std::int64_t>(origin.nodes, point.nodes());
    origin.ranks = std::max<std::int64_t>(origin.ranks, point.ranks);
    origin.bytes = std::max(origin.bytes, point.bytes);
  }
  return origin;
}

std::vector<std::string_view> unmeasured_collectives(const Measurements& measurements) {
  using enum Call;
  std::vector<std::string_view> names;
  for (const Call call : {barrier, bcast, reduce, allreduce, allgather, alltoall}) {
    const auto is_of_call = [&](const Measurement& one) { return one.point.call == call; };
    if (std::ranges::none_of(measurements.times, is_of_call))
      names.push_back(call_names[static_cast<int>(call)]);
  }
  return names;
}

std::vector<std::string> assumptions_of(const Measurements& measurements, const Platform& known,
                                        const Platform& fitted, const Costs& costs) {
  std::vector<std::string> sentences;
  if (const auto keys = costs.undetermined(); !keys.empty())
    sentences.push_back(
        fmt::format("The times do not determine {}. The fit leans on typical values there.",
                    fmt::join(keys, ", ")));
  if (fitted.origin.nodes == 1) {
    sentences.emplace_back(
        "Nothing was measured between nodes. They are taken to be as near as two ranks of one.");
  } else if (fitted.origin.nodes == 2) {
    sentences.push_back(fmt::format(
        "Two nodes do not show the network's shape or its switches' latency. It is taken as {}.",
        fitted.topology.name));
  }
  if (!known.mpi.eager_bytes)
    sentences.push_back(fmt::format("The eager limit is taken as {} B.", *fitted.mpi.eager_bytes));
  if (const auto names = unmeasured_collectives(measurements); !names.empty())
    sentences.push_back(fmt::format("There are no times of {}. Those follow the rules of {}.",
                                    fmt::join(names, ", "), fitted.mpi.library));
  return sentences;
}

}  // namespace

Calibration fit_machine(Measurements measurements, const Platform& known, Duration budget) {
  const Duration deadline = real_now() + budget;
  // A count of messages, and no clock, decides what is fitted, so that the same files give the same
  // machine. The deadline is for a processor that is much slower than this.
  constexpr double fitted_messages_per_s = 7e4;
  const double most_messages = fitted_messages_per_s * to_seconds(budget);
  thin_out(measurements, most_messages);
  World lone(false);
  const Fitting fitting{lone, measurements.times, most_messages, deadline};
  const bool finds_rules = known.mpi.library.empty();
  Platform platform = known;
  platform.mpi.eager_bytes = known.mpi.eager_bytes.value_or(typical_eager_bytes);
  network::settle_library(platform, vendors_library);

  // The costs decide which algorithm explains a time, and the algorithms which costs.
  Costs costs(fitting, platform);
  costs.fit(platform, 2);
  costs.try_burst(platform);
  for (int round = 0; finds_rules && round < 2 && real_now() < deadline; ++round) {
    if (round > 0) costs.fit(platform, 3);
    platform.mpi.rules = find_rules(fitting, costs.applied_to(platform));
  }
  costs.hold_latency();
  costs.fit(platform, finds_rules ? 4 : 8);
  platform = costs.applied_to(platform);
  platform.mpi.slowdowns = fit_slowdowns(fitting, platform);

  platform.origin = origin_of(measurements);
  platform.origin.assumptions = assumptions_of(measurements, known, platform, costs);
  if (real_now() > deadline)
    platform.origin.assumptions.emplace_back("The fit was cut short by its time budget.");
  return {std::move(measurements), std::move(platform)};
}

// A dragonfly spreads a switch's traffic over all its links, which one wide link stands for. In the
// others, half of what a switch's nodes send crosses in each dimension.
std::string with_balanced_links(const std::string& topology) {
  const std::string name = lower_case(trim(topology.substr(0, topology.find('('))));
  const bool is_direct =
      name != "fat-tree" && std::ranges::any_of(topologies().entries(), [&](auto& entry) {
        return lower_case(entry.name) == name;
      });
  if (name != "dragonfly" && !is_direct) return topology;
  const TopologyArguments arguments(topology);
  const auto nodes = arguments.find("nodes_per_switch", parse_number);
  if (!nodes || arguments.find("link_width", parse_number)) return topology;
  return fmt::format("{}, link_width={})", topology.substr(0, topology.rfind(')')),
                     is_direct ? std::max(*nodes / 2, 1.0) : *nodes);
}

}  // namespace gridcube::calibration
