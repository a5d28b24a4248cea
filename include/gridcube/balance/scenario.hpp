#pragma once

#include <filesystem>
#include <optional>

#include "gridcube/balance/faults.hpp"
#include "gridcube/balance/policy.hpp"
#include "gridcube/balance/real_tasks.hpp"
#include "gridcube/balance/result.hpp"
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

  int rank_of(PeId pe) const { return ranks.empty() ? pe : ranks[pe]; }
};

// `grid` is `C/N/E`, or `hosts` for a network on each host.
Scenario on_grid(const World& world, std::string_view grid);

// A tuning that suits the workload's time scale.
Tuning default_tuning(const Grid& grid, const Workload& workload);

// Collective. One policy's run; whole only on rank 0. `timing.origin` is found here.
Result run_policy(World& world, const Scenario& scenario, std::string_view policy, Timing timing);

// The result's summary and tables, on rank 0. Elsewhere it is empty.
Run to_run(const World& world, const Scenario& scenario, const Result& result);

}  // namespace gridcube::balance
