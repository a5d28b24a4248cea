#include "balance/scenario_reader.hpp"

#include <algorithm>
#include <numeric>

#include "core/line_reader.hpp"
#include "core/toml_file.hpp"
#include "gridcube/core/quantity.hpp"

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

Scenario read_tree(const World& world, const Settings& point, Clock clock) {
  return point.get(parameter::grid, [&](std::string_view text) -> Scenario {
    if (text.empty()) text = clock == Clock::wall ? "hosts" : "2/5/25";
    return lower_case(text) == "hosts" ? one_network_per_host(world)
                                       : Scenario{Grid(parse_shape(text))};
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

void read_links(Grid& grid, const Settings& point) {
  const auto read = [&](const Parameter& latency, const Parameter& bandwidth) {
    return Link{point.get(latency, parse_duration), point.get(bandwidth, parse_bandwidth)};
  };
  grid.links = {{read(parameter::network_latency, parameter::network_bandwidth),
                 read(parameter::cluster_latency, parameter::cluster_bandwidth),
                 read(parameter::grid_latency, parameter::grid_bandwidth)}};
}

WorkloadSource read_workload_source(const Settings& point) {
  const auto count = whole_in(1, limits::tasks);
  const auto distribution_of = [](auto parse) {
    return [parse](std::string_view text) { return parse_distribution(text, parse); };
  };
  WorkloadSource source{
      .limit = point.find(parameter::limit, count).value_or(limits::tasks),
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
    for (const Parameter* unused :
         {&parameter::tasks, &parameter::instructions, &parameter::arrivals}) {
      point.refuse(
          *unused,
          "this is for generated tasks, but a workload file is given. --limit shortens one.");
    }
  }
  return source;
}

Duration parse_period(std::string_view text) {
  const Duration period = parse_duration(text);
  if (period < std::chrono::microseconds{1})
    throw bad_input("{} is too short.\nUse 1us or more.", quote(text));
  return period;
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
  tuning.period = point.find(parameter::period, parse_period).value_or(tuning.period);
  tuning.tolerance = point.get(parameter::tolerance, parse_non_negative);
  tuning.net_max = static_cast<std::int32_t>(point.get(parameter::net_max, whole_in(1, INT32_MAX)));
  tuning.clu_max = static_cast<std::int32_t>(point.get(parameter::clu_max, whole_in(1, INT32_MAX)));
}

}  // namespace

ScenarioSource::ScenarioSource(const Settings& options) {
  if (options.has(parameter::scenario)) {
    const std::string path = options.text(parameter::scenario);
    file_text = read_text(path);
    settings = TomlFile(path).settings(parameters(), {});
  }
  // A workload on the command line replaces the file's, whichever kind each is.
  if (options.has(parameter::workload)) {
    settings.unset(parameter::tasks).unset(parameter::instructions).unset(parameter::arrivals);
  }
  settings.override_with(options);
}

Scenario ScenarioSource::read(World& world, const Settings& point, Clock clock) const {
  Scenario scenario = read_tree(world, point, clock);
  Grid& grid = scenario.grid;
  scenario.seed = point.seed();
  point.get(parameter::speed, [&](std::string_view text) {
    set_speeds(grid.speeds, text, Random(scenario.seed, Stream::speeds));
  });
  read_links(grid, point);
  scenario.order = point.get(parameter::order, one_of<Order>(order_names));
  scenario.estimate_error = point.get(parameter::estimate_error, parse_error_factor);

  const WorkloadSource source = read_workload_source(point);
  if (world.is_root()) {
    scenario.workload = make_workload(source, {grid.pes(), grid.total_speed()}, scenario.seed);
    scenario.tuning = default_tuning(grid, scenario.workload);
  }
  scenario.tuning = world.broadcast(scenario.tuning);
  read_tuning(scenario.tuning, point);
  return scenario;
}

bool is_fitted(const Settings& point) {
  using namespace parameter;
  return std::ranges::none_of(
      std::array{&speed, &workload, &instructions, &arrivals, &homes, &load},
      [&](const Parameter* given) { return point.has(*given); });
}

}  // namespace gridcube::balance
