#include "balance/scenario_reader.hpp"

#include <algorithm>
#include <numeric>

#include "balance/simulation.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/simgrid_platform.hpp"

namespace gridcube::balance {
namespace {

Scenario one_network_per_host(const World& world) {
  const Allocation& allocation = world.allocation();
  std::vector<int> ranks(world.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return allocation.host_of(rank); });
  std::vector<std::int32_t> sizes(allocation.hosts().size());
  for (const int rank : ranks) ++sizes[allocation.host_of(rank)];
  return {.grid = Grid({sizes}), .ranks = ranks};
}

Scenario read_tree(const World& world, const Shape& shape, const Settings& point, Clock clock) {
  if (!shape.empty()) return {Grid(shape)};
  return point.get(parameter::grid, [&](std::string_view text) -> Scenario {
    if (text.empty()) text = clock == Clock::wall ? "hosts" : "2/5/25";
    return on_grid(world, text);
  });
}

void set_speeds(std::span<double> speeds, std::string_view text, Random random) {
  if (!text.starts_with('[') || !text.ends_with(']')) {
    const Distribution distribution = parse_distribution(text, parse_speed);
    for (double& speed : speeds) speed = distribution.draw(random);
    return;
  }
  const auto items = split(text.substr(1, text.size() - 2), ',');
  if (items.size() != speeds.size()) {
    throw bad_input("the list has {} speeds for {} PEs.\nGive one for each.", items.size(),
                    speeds.size());
  }
  std::ranges::transform(items, speeds.begin(), parse_speed);
}

void read_speeds(Scenario& scenario, const ScenarioFile& file, const SimgridGrid& platform,
                 const Settings& point) {
  Grid& grid = scenario.grid;
  if (!platform.speeds.empty() && !point.has(parameter::speed)) {
    grid.speeds = platform.speeds;
    return;
  }
  point.get(parameter::speed, [&](std::string_view text) {
    set_speeds(grid.speeds, text, Random(scenario.seed, Stream::speeds));
  });
  for (std::int32_t cluster = 0; cluster < std::ssize(file.cluster_speeds); ++cluster) {
    if (!file.cluster_speeds[cluster]) continue;
    const Range pes = grid.members(Level::cluster, cluster);
    file.cluster_speeds[cluster]->read([&](std::string_view text) {
      set_speeds(std::span(grid.speeds).subspan(pes.first, pes.size()), text,
                 Random(scenario.seed, Stream::speeds, cluster + 1));
    });
  }
}

void read_links(Grid& grid, const SimgridGrid& platform, const Settings& point) {
  const auto read = [&](Level level, const Parameter& latency, const Parameter& bandwidth) {
    Link& link = grid.links[level] = {point.get(latency, parse_latency),
                                      point.get(bandwidth, parse_bandwidth)};
    const std::optional<Link>& declared = platform.links[level];
    if (declared && !point.has(latency)) link.latency = declared->latency;
    if (declared && !point.has(bandwidth)) link.bytes_per_s = declared->bytes_per_s;
  };
  read(Level::network, parameter::network_latency, parameter::network_bandwidth);
  read(Level::cluster, parameter::cluster_latency, parameter::cluster_bandwidth);
  read(Level::grid, parameter::grid_latency, parameter::grid_bandwidth);
}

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

Scenario on_grid(const World& world, std::string_view grid) {
  return lower_case(grid) == "hosts" ? one_network_per_host(world)
                                     : Scenario{Grid(parse_shape(grid))};
}

Comparison read_comparison(World& world, const ScenarioFile& file, const Settings& point) {
  const Timing timing{.clock = point.get(clock_parameter, one_of<Clock>(clock_names)),
                      .scale = point.find(parameter::time_scale, parse_positive).value_or(0),
                      .effort = point.get(parameter::work, one_of<Effort>(effort_names))};
  SimgridGrid platform{file.shape};
  if (point.has(parameter::platform)) {
    point.refuse(parameter::grid, "the platform file already gives the grid.");
    platform = read_simgrid_platform(point.text(parameter::platform));
  }
  Scenario scenario = read_tree(world, platform.shape, point, timing.clock);
  Grid& grid = scenario.grid;
  scenario.seed = point.seed();
  read_speeds(scenario, file, platform, point);
  read_links(grid, platform, point);
  scenario.faults = read_faults(file, point, grid);
  scenario.order = point.get(parameter::order, one_of<Order>(order_names));
  scenario.estimate_error = point.get(parameter::estimate_error, parse_error_factor);
  read_tuning(scenario.tuning, point);
  WorkloadSource source = read_workload_source(point);
  if (point.has(parameter::platform) && !point.has(parameter::instructions)) {
    // The default sizes are for a speed of 1, and would take nanoseconds here.
    source.instructions.first *= grid.total_speed() / grid.pes();
    source.instructions.second *= grid.total_speed() / grid.pes();
  }
  if (!source.file && world.is_root()) admit_tasks(std::min(source.tasks, source.limit));

  constexpr double bytes_a_pe = 700;
  require_memory(world, std::min(world.size(), grid.pes()), bytes_a_pe * grid.pes(), grid.pes(),
                 "PEs");
  std::vector<std::string> names = point.list(
      parameter::policy, [](std::string_view name) { return policies().find(name).name; });
  for (const std::string& name : names) check_policy(world, scenario, name, timing.clock);
  return {std::move(scenario), std::move(source), point.find(parameter::period, parse_period),
          std::move(names), timing};
}

bool is_fitted(const ScenarioFile& file, const Settings& point) {
  using namespace parameter;
  return file.cluster_speeds.empty() &&
         std::ranges::none_of(
             std::array{&platform, &speed, &workload, &instructions, &arrivals, &homes, &load},
             [&](const Parameter* given) { return point.has(*given); });
}

}  // namespace gridcube::balance
