#pragma once

#include <filesystem>
#include <optional>

#include "gridcube/balance/faults.hpp"
#include "gridcube/balance/policy.hpp"
#include "gridcube/balance/real_tasks.hpp"
#include "gridcube/balance/result.hpp"
#include "gridcube/platform/partition.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/engine.hpp"
#include "gridcube/workload/workload.hpp"

namespace gridcube::balance {

// All that the policies being compared have in common.
struct Scenario {
  Grid grid;
  // Needed on rank 0 only.
  Workload workload;
  Tuning tuning;
  Faults faults;
  Order order = Order::fifo;
  // Policies see each task's size multiplied or divided by up to this.
  double estimate_error = 1;
  std::uint64_t seed = 1;
  // On the wall clock, each PE's rank. Empty means that PE k is rank k.
  std::vector<int> ranks;

  // If set, the workload only numbers the tasks, which have no homes. The grid does not change.
  RealTasks* real_tasks = nullptr;
  // If set, `grid` is this machine's, and messages follow its routes. Otherwise they follow the
  // tree.
  std::shared_ptr<const Partition> partition;

  int rank_of(PeId pe) const { return ranks.empty() ? pe : ranks[pe]; }
};

// `grid` is `C/N/E`, or `hosts` for a network on each host.
Scenario on_grid(const World& world, std::string_view grid);

// A tuning that suits the workload's time scale.
Tuning default_tuning(const Grid& grid, const Workload& workload);

// One policy's run. It refers to its scenario, which holds all the tasks and serves many runs.
struct Config {
  const Scenario& scenario;
  std::string policy;
  // Its origin is found from the tasks.
  Timing timing;
};

// Collective. The result is whole only on rank 0.
Result run(World& world, const Config& config);

// The result's summary and tables, on rank 0. Elsewhere it is empty.
Run to_run(const World& world, const Scenario& scenario, const Result& result);

}  // namespace gridcube::balance
