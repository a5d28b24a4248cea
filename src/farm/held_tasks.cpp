#include "farm/held_tasks.hpp"

#include <algorithm>

namespace gridcube::farm {

HeldTasks::HeldTasks(int pes) : pes_(pes) {
  for (PeId pe = 0; pe < pes; ++pe) maybe_idle_.insert(pe);
}

std::deque<std::int32_t>& HeldTasks::queue_for(Reason reason) {
  if (reason == Reason::declined) return declined_;
  return reason == Reason::failed ? failed_ : alone_;
}

void HeldTasks::on_finished(std::int32_t task, PeId pe) {
  records_.erase(task);
  maybe_idle_.insert(pe);
}

void HeldTasks::hold(std::int32_t task, PeId pe, Reason reason) {
  TaskRecord& record = records_[task];
  record.reason = reason;
  if (reason == Reason::failed) {
    std::erase(record.failed_on, pe);
    record.failed_on.push_back(pe);
  }
  queue_for(reason).push_back(task);
  maybe_idle_.insert(pe);
}

void HeldTasks::on_refused_offer(std::int32_t task, PeId pe) {
  queue_for(records_.at(task).reason).push_front(task);
  maybe_idle_.erase(pe);
}

// Best is a PE that has not tried it and whose last command succeeded; then any but the last one.
bool HeldTasks::may_retry_on(PeId pe, const std::vector<PeId>& failed_on,
                             const PeHealth& health) const {
  const auto is_clean = [&](PeId each) { return health.failures_in_a_row(each) == 0; };
  if (health.clean() > std::ranges::count_if(failed_on, is_clean))
    return is_clean(pe) && std::ranges::find(failed_on, pe) == failed_on.end();
  if (pe != failed_on.back()) return true;
  for (PeId other = 0; other < pes_; ++other) {
    if (other != pe && !health.is_set_aside(other)) return false;
  }
  return true;
}

std::optional<std::int32_t> HeldTasks::take_for(PeId pe, const PeHealth& health,
                                                bool all_are_idle) {
  // Bounded, since many may wait for other PEs.
  constexpr std::ptrdiff_t most_looked_at = 64;
  const auto end = failed_.begin() + std::min(most_looked_at, std::ssize(failed_));
  const auto retry = std::find_if(failed_.begin(), end, [&](std::int32_t task) {
    return may_retry_on(pe, records_.at(task).failed_on, health);
  });
  if (retry != end) {
    const std::int32_t task = *retry;
    failed_.erase(retry);
    return task;
  }
  const bool runs_alone = all_are_idle && declined_.empty() && failed_.empty();
  std::deque<std::int32_t>& queue = runs_alone ? alone_ : declined_;
  if (queue.empty()) return {};
  const std::int32_t task = queue.front();
  queue.pop_front();
  return task;
}

balance::RealTasks::Orders HeldTasks::make_offers(const PeHealth& health, std::size_t unfinished) {
  balance::RealTasks::Orders orders;
  bool leaves_one_idle = false;
  for (auto pe = maybe_idle_.begin(); pe != maybe_idle_.end() && size() > 0;) {
    const bool works = !health.is_set_aside(*pe);
    const auto task = works ? take_for(*pe, health, size() == unfinished) : std::nullopt;
    if (task) orders.offers.push_back({*task, *pe});
    leaves_one_idle = leaves_one_idle || (works && !task);
    pe = task ? maybe_idle_.erase(pe) : std::next(pe);
  }
  // Retries that wait for busy PEs must not keep new commands from an idle one.
  if (leaves_one_idle) orders.parked = failed_.size();
  return orders;
}

}  // namespace gridcube::farm
