#include "balance/scenario_reader.hpp"

#include <algorithm>

#include "balance/machine_reader.hpp"
#include "balance/simulation.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::balance {
namespace {

// `0` is a cluster, `0/1` one of its networks and `0/1/7` one of that network's PEs.
Range parse_target(std::string_view text, const Grid& grid) {
  Level level = Level::grid;
  std::int32_t group = 0;
  for (const std::string_view part : split(text, '/')) {
    if (level == Level::pe)
      throw bad_input(
          "{} has too many parts.\nWrite CLUSTER, CLUSTER/NETWORK or CLUSTER/NETWORK/PE.",
          quote(text));
    const Range children = grid.children(level, group);
    group = children.first + static_cast<std::int32_t>(parse_whole(part, 0, children.size() - 1));
    level = below(level);
  }
  return grid.members(level, group);
}

WorkloadSource read_workload_source(const Settings& point) {
  const auto count = whole_in(1, limits::tasks);
  WorkloadSource source{
      .limit = point.find(parameter::limit, count).value_or(unlimited),
      .tasks = point.get(parameter::tasks, count),
      .instructions = point.get(parameter::instructions, distribution_of(parse_non_negative)),
      .bytes = point.get(parameter::bytes, distribution_of(parse_bytes)),
      .homes = point.find(parameter::homes, parse_homes),
      .load = point.find(parameter::load, parse_positive)};
  source.arrivals =
      point.find(parameter::arrivals, parse_arrivals)
          .value_or(Arrivals{source.load ? Arrivals::Kind::poisson : Arrivals::Kind::batch});
  if (point.has(parameter::workload)) {
    source.file = point.text(parameter::workload);
    source.trace = read_trace_options(point);
  }
  return source;
}

Faults read_faults(const ScenarioFile& file, const Settings& point, const Grid& grid) {
  Faults faults{.failing_level = point.get(parameter::failure_level, one_of<Level>(level_names)),
                .mtbf = point.find(parameter::mtbf, parse_positive_duration),
                .mttr = point.find(parameter::mttr, parse_positive_duration),
                .heartbeat = point.find(parameter::heartbeat, parse_period)};
  for (const ScenarioFile::Event& event : file.events) {
    faults.changes.emplace_back(event.change).pes =
        event.target.read([&](std::string_view text) { return parse_target(text, grid); });
  }
  return faults;
}

double parse_error_factor(std::string_view text) {
  const double factor = parse_non_negative(text);
  if ((factor > 0 && factor < 1) || factor > 1e6) {
    throw bad_input(
        "{} is not a factor from 1 to 1e6.\n1 is exact; 3 is a third to three times the size.",
        quote(text));
  }
  return std::max(factor, 1.0);
}

void read_tuning(Tuning& tuning, const Settings& point) {
  tuning.tolerance = point.get(parameter::tolerance, parse_non_negative);
  tuning.net_max = static_cast<std::int32_t>(point.get(parameter::net_max, whole_in(1, INT32_MAX)));
  tuning.clu_max = static_cast<std::int32_t>(point.get(parameter::clu_max, whole_in(1, INT32_MAX)));
}

}  // namespace

Comparison read_comparison(World& world, const ScenarioFile& file, const Settings& point) {
  const Timing timing{.clock = point.get(clock_parameter, one_of<Clock>(clock_names)),
                      .scale = point.find(parameter::time_scale, parse_positive).value_or(0),
                      .effort = point.get(parameter::work, one_of<Effort>(effort_names))};
  Scenario scenario = read_machine(world, file, point, timing.clock);
  const Grid& grid = scenario.grid;
  scenario.faults = read_faults(file, point, grid);
  scenario.order = point.get(parameter::order, one_of<Order>(order_names));
  scenario.estimate_error = point.get(parameter::estimate_error, parse_error_factor);
  read_tuning(scenario.tuning, point);
  WorkloadSource source = read_workload_source(point);
  if (names_machine_file(point) && !point.has(parameter::instructions)) {
    // The default sizes are for a speed of 1, and would take nanoseconds here.
    source.instructions.first *= grid.total_speed() / grid.pes();
    source.instructions.second *= grid.total_speed() / grid.pes();
  }
  if (!source.file && world.is_root()) admit_tasks(std::min(source.tasks, source.limit));

  constexpr double bytes_a_pe = 800;
  const int ranks = timing.clock == Clock::wall ? world.size() : useful_virtual_ranks(world);
  require_memory(world, std::min(ranks, grid.pes()), bytes_a_pe * grid.pes(), grid.pes(), "PEs");
  std::vector<std::string> names = point.list(
      parameter::policy, [](std::string_view name) { return policies().find(name).name; });
  for (const std::string& name : names) check_policy(world, scenario, name, timing.clock);
  return {std::move(scenario), std::move(source), point.find(parameter::period, parse_period),
          std::move(names), timing};
}

bool is_fitted(const ScenarioFile& file, const Settings& point) {
  using namespace parameter;
  return file.cluster_speeds.empty() && !names_machine(point) &&
         std::ranges::none_of(
             std::array{&speed, &workload, &instructions, &arrivals, &homes, &load},
             [&](const Parameter* given) { return point.has(*given); });
}

}  // namespace gridcube::balance
