#include <algorithm>

#include "balance/distortion.hpp"
#include "balance/policies/built_in.hpp"
#include "gridcube/balance/balance.hpp"
#include "gridcube/core/memory.hpp"

namespace gridcube::balance {
namespace {

// Only rank 0 has the tasks.
void add_workload(World& world, Comparison& comparison) {
  Scenario& scenario = comparison.scenario;
  const Grid& grid = scenario.grid;
  Tuning suited;
  if (world.is_root()) {
    scenario.workload =
        make_workload(comparison.source, {grid.pes(), grid.total_speed()}, scenario.seed);
    suited = default_tuning(grid, scenario.workload);
  }
  suited = world.broadcast(suited);
  Tuning& tuning = scenario.tuning;
  tuning.period = comparison.period.value_or(suited.period);
  tuning.mean_task = suited.mean_task;
  tuning.tasks_enter_at_root = suited.tasks_enter_at_root || scenario.faults.need_heartbeats();
}

// Results that wait for the baseline's, in order.
class Gains {
 public:
  explicit Gains(std::span<const std::string> policies)
      : awaits_baseline_(std::ranges::count(policies, baseline_policy) > 0) {}

  // Gives those that are now final.
  std::vector<Result> add(Result result) {
    if (result.policy == baseline_policy) {
      baseline_s_ = result.mean_response_s;
      awaits_baseline_ = false;
    }
    waiting_.push_back(std::move(result));
    if (awaits_baseline_) return {};
    for (Result& final : waiting_) {
      if (baseline_s_ > 0) final.gain_percent = 100 * (1 - final.mean_response_s / baseline_s_);
    }
    return std::exchange(waiting_, {});
  }

 private:
  bool awaits_baseline_;
  double baseline_s_ = 0;
  std::vector<Result> waiting_;
};

}  // namespace

void compare(World& world, Comparison comparison,
             const std::function<void(const Scenario&, const Result&)>& sink) {
  add_workload(world, comparison);
  const Scenario& scenario = comparison.scenario;
  const std::vector<std::string>& names = comparison.policies;
  Timing timing = comparison.timing;
  for (const std::string& name : names) check_policy(world, scenario, name, timing.clock);
  // Every policy's result may have to wait.
  constexpr double bytes_a_row = 64;
  const std::int64_t tasks = std::ssize(scenario.workload.tasks);
  require_memory(static_cast<double>(tasks) *
                     (bytes_a_task + bytes_a_row * static_cast<double>(names.size() - 1)),
                 tasks, "tasks under these policies");

  Gains gains(names);
  const auto hand_over = [&](Result result) {
    if (!world.is_root()) return;
    for (const Result& final : gains.add(std::move(result))) sink(scenario, final);
  };
  if (timing.clock == Clock::wall && timing.scale == 0) {
    // These stand only if real delays distorted none of them.
    timing.scale = choose_time_scale(world, scenario, names);
    std::vector<Result> results;
    for (const std::string& name : names) results.push_back(run(world, {scenario, name, timing}));
    timing.scale = world.broadcast(world.is_root() ? calmer_time_scale(results) : 0.0);
    if (timing.scale == 0) {
      for (Result& result : results) hand_over(std::move(result));
      return;
    }
  }
  for (const std::string& name : names) hand_over(run(world, {scenario, name, timing}));
}

}  // namespace gridcube::balance
