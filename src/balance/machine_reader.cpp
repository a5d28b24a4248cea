#include "balance/machine_reader.hpp"

#include <algorithm>
#include <numeric>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"

namespace gridcube::balance {
namespace {

struct LevelOptions {
  Level level;
  const Parameter* latency;
  const Parameter* bandwidth;
};

constexpr auto level_options = std::to_array<LevelOptions>(
    {{Level::network, &parameter::network_latency, &parameter::network_bandwidth},
     {Level::cluster, &parameter::cluster_latency, &parameter::cluster_bandwidth},
     {Level::grid, &parameter::grid_latency, &parameter::grid_bandwidth}});

bool gives_level_links(const Settings& point) {
  return std::ranges::any_of(level_options, [&](const LevelOptions& options) {
    return point.has(*options.latency) || point.has(*options.bandwidth);
  });
}

PerLevel<std::optional<Link>> wholly_given_links(const Settings& point) {
  PerLevel<std::optional<Link>> links;
  for (const auto& [level, latency, bandwidth] : level_options) {
    if (point.has(*latency) && point.has(*bandwidth))
      links[level] =
          Link{point.get(*latency, parse_latency), point.get(*bandwidth, parse_bandwidth)};
  }
  return links;
}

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

Scenario read_partition(const Settings& point) {
  point.refuse(parameter::grid, "the machine already gives the grid.");
  Platform platform = read_platform(point);
  const std::optional<NodeId> all = platform.topology.nodes;
  const auto count = whole_in(1, all.value_or(limits::nodes));
  const auto nodes = static_cast<NodeId>(
      all && !point.has(parameter::nodes) ? *all : point.require(parameter::nodes, count));
  // A node of which nothing is said has as many cores as are asked for.
  const bool has_cores = !platform.hosts.empty() || platform.node.cores > 1;
  const auto pes_per_node = point.find(parameter::ranks_per_node, [&](std::string_view text) {
    const std::int64_t most = has_cores ? platform.cores_of_each(nodes) : limits::nodes;
    return static_cast<std::int32_t>(parse_whole(text, 1, most));
  });
  const auto partition = std::make_shared<Partition>(std::move(platform), nodes, pes_per_node);
  return {.grid = partition->grid(wholly_given_links(point)), .partition = partition};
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

void read_speeds(Scenario& scenario, const ScenarioFile& file, const Settings& point) {
  Grid& grid = scenario.grid;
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

// The defaults are for a shape, and leave a machine's estimates alone.
void read_links(Grid& grid, const Settings& point) {
  for (const auto& [level, latency, bandwidth] : level_options) {
    if (point.has(*latency) || !names_machine(point))
      grid.links[level].latency = point.get(*latency, parse_latency);
    if (point.has(*bandwidth) || !names_machine(point))
      grid.links[level].bytes_per_s = point.get(*bandwidth, parse_bandwidth);
  }
}

}  // namespace

Scenario on_grid(const World& world, std::string_view grid) {
  return lower_case(grid) == "hosts" ? one_network_per_host(world)
                                     : Scenario{Grid(parse_shape(grid))};
}

bool names_machine_file(const Settings& point) {
  return point.has(parameter::platform) || point.has(parameter::machine);
}

bool names_machine(const Settings& point) {
  return names_machine_file(point) || point.has(parameter::topology);
}

Scenario read_machine(const World& world, const ScenarioFile& file, const Settings& point,
                      Clock clock) {
  Scenario scenario =
      names_machine(point) ? read_partition(point) : read_tree(world, file.shape, point, clock);
  scenario.seed = point.seed();
  if (!names_machine_file(point) || point.has(parameter::speed)) read_speeds(scenario, file, point);
  read_links(scenario.grid, point);
  // A level's link means nothing to a machine's routes, so the tree of its groups stands in.
  if (gives_level_links(point)) scenario.partition.reset();
  return scenario;
}

void add_unused_of_machine(Unused& unused, const ScenarioFile& file, const Settings& point) {
  using namespace machine_parameter;
  if (names_machine_file(point) || !file.cluster_speeds.empty())
    unused.add_unless_given(point, {&parameter::speed});
  if (!names_machine(point)) {
    return unused.refuse({&parameter::nodes, &parameter::ranks_per_node, &latency, &bandwidth,
                          &delay, &switching, &node_latency, &node_bandwidth, &memory_bandwidth},
                         "this is for the machine of --machine, --platform or --topology.");
  }
  for (const LevelOptions& options : level_options)
    unused.add_unless_given(point, {options.latency, options.bandwidth});
  if (names_machine_file(point))
    unused.add_unless_given(point, {&latency, &bandwidth, &delay, &switching});
  if (gives_level_links(point))
    unused.refuse({&switching},
                  "with a level's link given, the machine's routes are not followed.");
}

}  // namespace gridcube::balance
