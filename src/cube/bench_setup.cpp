#include "cube/bench_setup.hpp"

#include <algorithm>

#include "cube/programs/built_in.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "network/diagnosis.hpp"
#include "network/job_options.hpp"
#include "network/library.hpp"

namespace gridcube::cube {
namespace {

Clock read_clock(const Settings& point) {
  return point.get(clock_parameter, one_of<Clock>(clock_names));
}

bool gives_link_costs(const Settings& point) {
  using namespace machine_parameter;
  return point.has(latency) || point.has(bandwidth) || point.has(delay) || point.has(switching);
}

std::vector<NodeId> read_node_counts(const World& world, const Settings& point,
                                     const Config& common) {
  const std::int64_t most_nodes = limits::nodes / common.ranks_per_node;
  if (point.has(parameter::nodes)) {
    return point.list(parameter::nodes, [&](std::string_view text) {
      return static_cast<NodeId>(parse_whole(text, 1, most_nodes));
    });
  }
  constexpr NodeId usual_most = 64;
  const NodeId most = common.clock == Clock::wall
                          ? std::max(world.size() / common.ranks_per_node, 1)
                          : std::min<NodeId>(common.platform.topology.nodes.value_or(usual_most),
                                             static_cast<NodeId>(most_nodes));
  const bool is_pingpong = mpi_call_of(common.program.name) == MpiBenchmark::pingpong;
  std::vector<NodeId> counts;
  for (NodeId count = is_pingpong && common.ranks_per_node == 1 ? 2 : 1; count < most; count *= 2)
    counts.push_back(count);
  counts.push_back(most);
  return counts;
}

Problem read_problem(const Benchmark& program, const Settings& point) {
  const auto parse_message_bytes = [](std::string_view text) {
    const double bytes = parse_bytes(text);
    if (bytes > limits::message_bytes)
      throw bad_input("{} is past the limit of 1 GiB.\nSend more --rounds instead.", quote(text));
    return std::llround(bytes);
  };
  return {
      .size = point.find(parameter::size, whole_in(1, std::int64_t{1} << 40))
                  .value_or(program.default_size),
      .weak = point.get(parameter::scaling, parse_is_weak),
      .seed = point.seed(),
      .rounds =
          point.find(parameter::rounds, whole_in(1, INT32_MAX)).value_or(program.default_rounds),
      .bytes = point.get(parameter::bytes, parse_message_bytes),
      .pattern = point.get(parameter::pattern, one_of<Pattern>(pattern_names)),
      .serial = point.get(parameter::serial, parse_share),
      .imbalance = point.get(parameter::imbalance, parse_share),
      .options = point};
}

// Only what real ranks can be held to.
Platform read_real_machine(Settings point, const Config& common) {
  const Unused unused = unused_by_bench(point);
  for (const Unused::Entry& entry : unused.entries) point.unset(*entry.parameter);
  if (common.ranks_per_node > 1) {
    for (const Parameter* parameter :
         {&machine_parameter::latency, &machine_parameter::bandwidth, &machine_parameter::delay,
          &machine_parameter::switching, &topology_parameter})
      point.refuse(*parameter,
                   "real ranks that share a node send to each other directly, over real links.");
    point.set(topology_parameter, "complete");
  }
  Platform platform = read_platform(point);
  const bool models_links = gives_link_costs(point);
  if (!models_links) platform.link = {};
  network::settle_library(platform, network::paper_library);
  if (!models_links) platform.mpi.eager_bytes.reset();
  return platform;
}

Platform read_virtual_machine(const Settings& point, const Config& common) {
  Platform platform = read_platform(point);
  if (const auto speed = point.find(parameter::speed, distribution_of(parse_speed))) {
    platform.speed = *speed;
    for (Host& host : platform.hosts) host.speed = 0;
  }
  network::settle_library(
      platform, mpi_call_of(common.program.name) ? network::usual_library : network::paper_library);
  return platform;
}

void add_unused_on_the_wall_clock(Unused& unused, const Settings& point, bool is_mpi_call) {
  using namespace machine_parameter;
  constexpr std::string_view needs_virtual =
      "real nodes run at their real speed; this needs `--clock virtual`.";
  unused.refuse({&parameter::speed, &machine, &platform, &node_latency, &node_bandwidth,
                 &memory_bandwidth, &reduce_bandwidth, &overhead},
                needs_virtual);
  unused.refuse({&network::what_if_parameter},
                "a real machine cannot be changed; this needs `--clock virtual`.");
  if (is_mpi_call) {
    unused.refuse(
        {&network::timeline_parameter, &topology_parameter, &latency, &bandwidth, &delay,
         &switching, &library, &algorithm, &eager},
        "the real library makes this call, on the real network; this needs `--clock virtual`.");
  } else if (!gives_link_costs(point)) {
    unused.add_unless_given(point, {&latency, &bandwidth, &delay, &switching});
    unused.refuse({&eager}, "real links follow the real library's own limit.");
  }
}

}  // namespace

Problem default_problem(const Benchmark& program) { return read_problem(program, {}); }

bool reads(const Benchmark& program, const Parameter& option) {
  if (&option == &parameter::size || &option == &parameter::scaling)
    return program.default_size > 0;
  return std::ranges::count(program.options, option.name, &Parameter::name) > 0;
}

Unused unused_by_bench(const Settings& point) {
  using namespace parameter;
  const auto chosen = point.get(program, programs().parser());
  Unused unused;
  unused.add({&no_baseline}, "a study finds the baseline among its own points.");
  for (const Parameter* option : program_parameters()) {
    if (!reads(chosen.thing, *option))
      unused.refuse({option}, fmt::format("`{}` does not use this.", chosen.name));
  }
  if (read_clock(point) == Clock::wall) {
    add_unused_on_the_wall_clock(unused, point, mpi_call_of(chosen.name).has_value());
    return unused;
  }
  unused.add({&repeat}, "a virtual run gives the same time on every repeat.");
  network::add_replaced_defaults(unused, point);
  if (point.has(machine_parameter::machine) || point.has(machine_parameter::platform))
    unused.add_unless_given(point, {&speed});
  return unused;
}

// One command can measure a call and predict it on a machine, with as many ranks on each node.
std::int32_t ranks_per_node_at(const Settings& point) {
  const bool follows_machine = read_clock(point) != Clock::wall ||
                               mpi_call_of(point.get(parameter::program, programs().parser()).name);
  return network::read_ranks_per_node(point, follows_machine ? read_platform(point) : Platform{});
}

BenchSetup::BenchSetup(const World& world, const Settings& point)
    : common{.program = point.get(parameter::program, programs().parser()),
             .clock = read_clock(point),
             .ranks_per_node = ranks_per_node_at(point)},
      adds_baseline(!point.flag(parameter::no_baseline)),
      profiling(network::read_profiling(point)),
      asks_what_if(point.flag(network::what_if_parameter)) {
  const bool wall = common.clock == Clock::wall;
  const std::optional<MpiBenchmark> call = mpi_call_of(common.program.name);
  common.problem = read_problem(common.program.thing, point);
  // The real library is called as often as a steady figure needs.
  if (wall && call && !point.has(parameter::rounds)) common.problem.rounds = 0;
  common.platform = wall ? read_real_machine(point, common) : read_virtual_machine(point, common);
  node_counts = read_node_counts(world, point, common);
  const auto asked_repeats =
      static_cast<int>(point.get(parameter::repeat, whole_in(1, limits::runs)));
  if (wall) repeats = asked_repeats;

  const NodeId most = std::ranges::max(node_counts);
  if (const NodeId ranks = most * common.ranks_per_node; wall && ranks > world.size())
    throw wrong_rank_count(
        world, fmt::format("{} nodes need {} ranks on the wall clock", most, ranks), ranks);
  if (const auto fixed = common.platform.topology.nodes; fixed && most > *fixed)
    throw bad_input("the machine has only {} nodes.\nLeave {} out of --nodes.", *fixed, most);
  if (call) collective_of(*call, common.problem.bytes);
  if (call == MpiBenchmark::pingpong && std::ranges::min(node_counts) * common.ranks_per_node < 2)
    throw bad_input(
        "pingpong needs two ranks.\nUse --nodes 2, or --ranks-per-node 2 to stay inside one.");

  auto rates = std::move(common.platform.rates);
  if (rates.empty() || point.has(parameter::speed) || !has_baseline()) return;
  rates_ = std::move(rates[lower_case(common.program.name)]);
  if (rates_.empty()) {
    throw bad_input("{} has no speed for `{}`.\nCalibrate with its --plugin, or give --speed.",
                    point.text(machine_parameter::machine), common.program.name);
  }
}

bool BenchSetup::needs_one_node() const {
  return has_baseline() && (adds_baseline || std::ranges::count(node_counts, 1) > 0);
}

Config BenchSetup::config_for(NodeId nodes) const {
  Config config = common;
  Problem& problem = config.problem;
  problem.nodes = nodes * common.ranks_per_node;
  if (problem.weak) problem.size *= problem.nodes;
  if (!rates_.empty()) {
    const double share = static_cast<double>(problem.size) / problem.nodes;
    // Where nodes have one core, the rates of several ranks were measured on several nodes.
    const Platform::Node& node = config.platform.node;
    const double fullness =
        node.cores > 1 ? node.fullness(common.ranks_per_node) : std::min(problem.nodes - 1, 1);
    config.platform.speed = {Distribution::Shape::constant, speed_at(rates_, share, fullness)};
  }
  return config;
}

}  // namespace gridcube::cube
