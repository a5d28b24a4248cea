#include "cube/bench_setup.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/scaling.hpp"

namespace gridcube::cube {
namespace {

std::vector<NodeId> read_node_counts(const World& world, const Settings& point, Clock clock) {
  if (point.has(parameter::nodes)) {
    return point.list(parameter::nodes, [](std::string_view text) {
      return static_cast<NodeId>(parse_whole(text, 1, limits::nodes));
    });
  }
  const NodeId most = clock == Clock::wall ? world.size() : 64;
  std::vector<NodeId> counts;
  for (NodeId count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

bool models_links(const Settings& point, Clock clock) {
  using namespace parameter;
  return clock == Clock::virtual_time || point.has(latency) || point.has(bandwidth) ||
         point.has(delay) || point.has(switching);
}

}  // namespace

BenchSetup::BenchSetup(const World& world, const Settings& point)
    : program(point.get(parameter::program, programs().parser())),
      topology(point.get(topology_parameter, topologies().parser())),
      clock(point.get(clock_parameter, one_of<Clock>(clock_names))),
      network(read_network(point)) {
  node_counts = read_node_counts(world, point, clock);
  const auto asked_repeats =
      static_cast<int>(point.get(parameter::repeat, whole_in(1, limits::runs)));
  if (clock == Clock::wall) {
    check_ranks(world, std::ranges::max(node_counts));

    repeats = asked_repeats;
  }
  adds_baseline = !point.flag(parameter::no_baseline);
  read_problem(point);
  read_machine(point);
}

void BenchSetup::read_problem(const Settings& point) {
  const auto parse_message_bytes = [](std::string_view text) {
    const double bytes = parse_bytes(text);
    if (bytes > limits::message_bytes)
      throw bad_input("{} is past the limit of 1 GiB.\nSend more --rounds instead.", quote(text));
    return std::llround(bytes);
  };
  problem_ = {.size = point.find(parameter::size, whole_in(1, std::int64_t{1} << 40))
                          .value_or(program.thing.default_size),
              .weak = point.get(parameter::scaling, parse_is_weak),
              .seed = point.seed(),
              .rounds = point.find(parameter::rounds, whole_in(1, INT32_MAX))
                            .value_or(program.thing.default_rounds),
              .bytes = point.get(parameter::bytes, parse_message_bytes),
              .pattern = point.get(parameter::pattern, one_of<Pattern>(pattern_names)),
              .serial = point.get(parameter::serial, parse_share),
              .imbalance = point.get(parameter::imbalance, parse_share)};
}

void BenchSetup::read_machine(const Settings& point) {
  Link& link = network.link;
  if (!models_links(point, clock)) link = {};
  if (point.has(parameter::machine) && clock == Clock::virtual_time) {
    Calibration calibration = read_calibration(point.text(parameter::machine));
    if (!point.has(parameter::latency)) link.latency = calibration.link.latency;
    if (!point.has(parameter::bandwidth)) link.bytes_per_s = calibration.link.bytes_per_s;
    if (!point.has(parameter::speed) && has_baseline()) {
      rates_ = calibration.rates[lower_case(program.name)];
      if (rates_.empty()) {
        throw bad_input("{} has no speed for `{}`.\nCalibrate with its --plugin, or give --speed.",
                        point.text(parameter::machine), program.name);
      }
    }
  }
  machine_ = network.machine(clock, point.get(parameter::speed, distribution_of(parse_speed)),
                             point.seed());
}

bool BenchSetup::reads(const Parameter& option) const {
  if (&option == &parameter::size || &option == &parameter::scaling) return has_baseline();
  return std::ranges::find(program.thing.options, &option) != program.thing.options.end();
}

Problem BenchSetup::problem_for(NodeId nodes) const {
  Problem problem = problem_;
  problem.nodes = nodes;
  if (problem.weak) problem.size *= nodes;
  return problem;
}

Machine BenchSetup::machine_for(const Problem& problem) const {
  Machine machine = machine_;
  if (!rates_.empty())
    machine.speed.first =
        speed_at(rates_, static_cast<double>(problem.size) / problem.nodes, problem.nodes);
  return machine;
}

}  // namespace gridcube::cube
