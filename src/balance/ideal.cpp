#include "balance/ideal.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gridcube::balance {
namespace {

// A tree over the PEs, fastest first. A subtree's earliest free time and top speed bound how soon
// any of its PEs could finish a task, so a search opens few of them.
class FinishTree {
 public:
  explicit FinishTree(std::span<const double> speeds)
      : leaves_(std::bit_ceil(speeds.size())), nodes_(2 * leaves_) {
    std::vector<PeId> pes(speeds.size());
    std::iota(pes.begin(), pes.end(), 0);
    std::ranges::stable_sort(pes, std::greater{}, [&](PeId pe) { return speeds[pe]; });
    for (std::size_t i = 0; i < pes.size(); ++i) nodes_[leaves_ + i] = {0, speeds[pes[i]], pes[i]};
    for (std::size_t node = leaves_; --node > 0;) combine(node);
  }

  PeId assign(double submit_s, double instructions) {
    const auto bound = [&](std::size_t node) {
      const Node& at = nodes_[node];
      return std::pair{std::max(at.free_s, submit_s) + instructions / at.speed, at.lowest_pe};
    };
    std::pair<double, PeId> best{INFINITY, INT32_MAX};
    std::size_t best_leaf = 0;
    for (pending_.assign(1, 1); !pending_.empty();) {
      const std::size_t node = pending_.back();
      pending_.pop_back();
      if (bound(node) >= best) continue;
      if (node >= leaves_) {
        best = bound(best_leaf = node);
        continue;
      }
      const std::size_t likelier = 2 * node + (bound(2 * node + 1) < bound(2 * node) ? 1 : 0);
      pending_.push_back(likelier ^ 1);
      pending_.push_back(likelier);
    }
    if (best_leaf == 0) refuse_time(best.first);
    nodes_[best_leaf].free_s = best.first;
    for (std::size_t node = best_leaf / 2; node > 0; node /= 2) combine(node);
    return best.second;
  }

 private:
  struct Node {
    double free_s = INFINITY;
    double speed = 1e-300;
    PeId lowest_pe = INT32_MAX;
  };

  void combine(std::size_t node) {
    const Node& left = nodes_[2 * node];
    const Node& right = nodes_[2 * node + 1];
    nodes_[node] = {std::min(left.free_s, right.free_s), left.speed,
                    std::min(left.lowest_pe, right.lowest_pe)};
  }

  std::size_t leaves_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> pending_;
};

}  // namespace

std::vector<PeId> place_ideally(std::span<const TaskSpec> tasks, std::span<const double> speeds,
                                Order order) {
  std::vector<Task> arrivals;
  arrivals.reserve(tasks.size());
  for (const TaskSpec& task : tasks) {
    arrivals.emplace_back(static_cast<std::int32_t>(arrivals.size()), task, task.instructions);
  }
  std::ranges::sort(arrivals, [order](const Task& one, const Task& other) {
    return one.submit != other.submit ? one.submit < other.submit : GoesFirst{order}(one, other);
  });
  FinishTree tree(speeds);
  std::vector<PeId> homes(tasks.size());
  for (const Task& task : arrivals)
    homes[task.index] = tree.assign(to_seconds(task.submit), task.instructions);
  return homes;
}

void count_ideal_moves(const Scenario& scenario, Result& result) {
  constexpr PeId root = 0;
  for (Completion& task : result.completions) {
    const TaskSpec& spec = scenario.workload.tasks[task.index];
    const PeId origin = spec.home == no_home ? root : spec.home;
    if (origin == task.pe) continue;
    const Level level = scenario.grid.common_level(origin, task.pe);
    task.moves = 1;
    result.traffic.count_moves(level, 1, {});
    result.traffic.task_bytes[level] += spec.bytes;
  }
}

}  // namespace gridcube::balance
