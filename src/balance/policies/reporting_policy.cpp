#include "gridcube/balance/reporting_policy.hpp"

#include <algorithm>
#include <map>

namespace gridcube::balance {
namespace {

// What each level is allowed of a period to hear from the one below.
constexpr int turns_per_period = 16;

constexpr auto comes_later = [](const auto& one, const auto& other) {
  return std::tie(one.drained_at_s, one.child) > std::tie(other.drained_at_s, other.child);
};

}  // namespace

bool ReportingPolicy::needs_reports(const Seat& seat) const {
  return seat.tuning().tasks_enter_at_root;
}

bool ReportingPolicy::parent_listens(const Seat& seat) {
  return seat.grid().groups(seat.level()) > 1;
}

void ReportingPolicy::wake_next_period(Seat& seat) {
  Duration period = std::max(seat.tuning().period, Duration{turns_per_period});
  Duration turn{};
  for (Level level = Level::network; level <= seat.level(); level = above(level)) {
    turn += seat.tuning().period / turns_per_period + seat.grid().longest_latency(level);
  }
  // Acting again before the last orders show in the reports would repeat them.
  period = std::max(period, 4 * seat.grid().longest_latency(seat.level()));
  seat.wake_at(seat.now() + period - (seat.now() + period - turn % period) % period);
}

void ReportingPolicy::on_tasks(Seat& seat, Source /*source*/) {
  if (seat.level() == Level::pe) return on_progress(seat);
  send_down(seat);
}

void ReportingPolicy::on_progress(Seat& seat) {
  if (needs_reports(seat)) wake_next_period(seat);
}

void ReportingPolicy::on_report(Seat& seat, std::size_t /*child*/) {
  ranking_is_stale_ = true;
  if (!seat.queue().empty()) send_down(seat);
  on_progress(seat);
}

void ReportingPolicy::on_wake(Seat& seat) {
  if (parent_listens(seat)) seat.report(seat.load());
}

void ReportingPolicy::rank_children(Seat& seat) {
  ranking_.clear();
  for (std::size_t child = 0; child < seat.children().size(); ++child) {
    const Load& load = seat.children()[child].load;
    if (load.speed > 0)
      ranking_.push_back({to_seconds(seat.now()) + load.seconds_at(seat.now()), child});
  }
  std::ranges::make_heap(ranking_, comes_later);
  ranked_at_ = seat.now();
  ranking_is_stale_ = false;
}

void ReportingPolicy::send_down(Seat& seat) {
  const Time now = seat.now();
  if (ranking_is_stale_ && now - ranked_at_ >= seat.tuning().period / turns_per_period)
    rank_children(seat);

  std::map<std::size_t, std::vector<Task>> shares;
  while (!seat.queue().empty()) {
    if (ranking_.empty() || seat.children()[ranking_.front().child].load.speed == 0)
      rank_children(seat);
    if (ranking_.empty()) break;
    std::ranges::pop_heap(ranking_, comes_later);
    Candidate& least = ranking_.back();
    Load& load = seat.children()[least.child].load;
    const Task& task = shares[least.child].emplace_back(seat.queue().pop_front());
    load.expect(task.instructions, now);
    load.busy_speed = load.speed;
    least.drained_at_s = to_seconds(now) + load.seconds_at(now);
    std::ranges::push_heap(ranking_, comes_later);
  }
  for (const auto& [child, tasks] : shares) seat.send(seat.children()[child].address, tasks);
}

}  // namespace gridcube::balance
