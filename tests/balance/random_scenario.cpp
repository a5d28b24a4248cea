#include "balance/random_scenario.hpp"

#include <cstdlib>

namespace gridcube::test {

using namespace balance;
using namespace std::chrono_literals;

// A spell of faults, after which everyone joins again.
void add_random_faults(Scenario& scenario, Random& random) {
  const auto one_in = [&](int chances) { return random.below(chances) == 0; };
  const Grid& grid = scenario.grid;
  for (int changes = 1 + random.below(14); changes > 0; --changes) {
    const Level level{random.below(4)};
    scenario.faults.changes.push_back(
        {one_in(2) ? 10s * random.below(15) : 1ms * random.below(150'000), Action{random.below(4)},
         grid.members(level, random.below(grid.groups(level))), 0.2 + 2 * random.uniform()});
  }
  scenario.faults.changes.push_back({one_in(2) ? 151s : 400s, Action::join, {0, grid.pes()}});
  // Or members with no other event would be absent until then.
  if (!one_in(6))
    scenario.faults.changes.insert(scenario.faults.changes.begin(),
                                   {0s, Action::join, {0, grid.pes()}});
  if (one_in(4))
    scenario.faults = {scenario.faults.changes, Level{random.below(3)}, 400s,
                       1s * (1 + random.below(40))};
}

Shape random_shape(Random& random) {
  Shape shape(1 + random.below(3));
  for (auto& cluster : shape) {
    cluster.resize(1 + random.below(3));
    for (auto& pes : cluster) pes = 1 + random.below(4);
  }
  return shape;
}

Scenario random_scenario(std::uint64_t seed) {
  Random random(seed, Stream::test);
  const auto one_in = [&](int chances) { return random.below(chances) == 0; };
  Scenario scenario{.grid = Grid(random_shape(random)),
                    .order = one_in(2) ? Order::fifo : Order::shortest,
                    .estimate_error = one_in(3) ? 3.0 : 1.0,
                    .seed = seed};
  Grid& grid = scenario.grid;
  for (double& speed : grid.speeds) speed = 0.2 + 2 * random.uniform();
  for (Link& link : grid.links.values)
    link = {one_in(4) ? 0ms : 1ms * (1 + random.below(300)), one_in(3) ? 1e4 : 1e8};

  const int spread_s = one_in(3) ? 1 : 200;
  scenario.workload.tasks.resize(1 + random.below(120));
  for (TaskSpec& task : scenario.workload.tasks) {
    task = {1s * random.below(spread_s),
            one_in(20) ? 0.0 : 1.0 + random.below(one_in(10) ? 60 : 12), one_in(10) ? 100'000 : 100,
            one_in(8) ? 1 : 0, one_in(4) ? no_home : random.below(one_in(2) ? 1 : grid.pes())};
  }
  scenario.tuning = default_tuning(grid, scenario.workload);
  if (one_in(8)) return scenario;

  add_random_faults(scenario, random);
  return scenario;
}

std::vector<std::uint64_t> test_seeds(int last) {
  const char* given = std::getenv("GRIDCUBE_SEEDS");
  Settings settings;
  settings.set(seed_parameter, given == nullptr ? fmt::format("1..{}", last) : given);
  std::vector<std::uint64_t> seeds;
  for (const Settings& point : settings.sweep(std::array{&seed_parameter}))
    seeds.push_back(point.seed());
  return seeds;
}

}  // namespace gridcube::test
