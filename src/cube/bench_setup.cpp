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
      .imbalance = point.get(parameter::imbalance, parse_share)};
}

}  // namespace

Problem default_problem(const Benchmark& program) { return read_problem(program, {}); }

bool reads(const Benchmark& program, const Parameter& option) {
  if (&option == &parameter::size || &option == &parameter::scaling)
    return program.default_size > 0;
  return std::ranges::count(program.options, &option) > 0;
}

Unused unused_by_bench(const Settings& point) {
  using namespace parameter;
  const auto chosen = point.get(program, programs().parser());
  const Clock clock = point.get(clock_parameter, one_of<Clock>(clock_names));
  Unused unused;
  unused.add({&no_baseline}, "a study finds the baseline among its own points.");
  for (const Parameter* option :
       {&size, &scaling, &rounds, &bytes, &pattern, &serial, &imbalance}) {
    if (!reads(chosen.thing, *option))
      unused.refuse({option}, fmt::format("`{}` does not use this.", chosen.name));
  }
  if (clock == Clock::wall) {
    unused.refuse({&speed, &machine},
                  "real nodes run at their real speed; this needs `--clock virtual`.");
  } else {
    unused.add({&repeat}, "a virtual run gives the same time on every repeat.");
  }
  if (!models_links(point, clock))
    unused.add_unless_given(point, {&latency, &bandwidth, &delay, &switching});
  if (point.has(machine)) unused.add_unless_given(point, {&latency, &bandwidth, &speed});
  return unused;
}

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
  problem_ = read_problem(program.thing, point);
  read_machine(point);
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

bool BenchSetup::needs_one_node() const {
  return has_baseline() && (adds_baseline || std::ranges::count(node_counts, 1) > 0);
}

Config BenchSetup::config_for(NodeId nodes) const {
  Config config{program, topology, machine_, problem_};
  config.problem.nodes = nodes;
  if (problem_.weak) config.problem.size *= nodes;
  if (!rates_.empty())
    config.machine.speed.first =
        speed_at(rates_, static_cast<double>(config.problem.size) / nodes, nodes);
  return config;
}

}  // namespace gridcube::cube
