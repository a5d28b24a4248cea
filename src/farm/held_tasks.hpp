#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "farm/pe_health.hpp"
#include "gridcube/balance/real_tasks.hpp"

namespace gridcube::farm {

// The tasks that have come back to rank 0 unfinished, and where each may go next.
class HeldTasks {
 public:
  enum class Reason { declined, failed, suspected };

  explicit HeldTasks(int pes);

  void on_finished(std::int32_t task, PeId pe);
  void hold(std::int32_t task, PeId pe, Reason reason);
  void on_refused_offer(std::int32_t task, PeId pe);

  std::size_t size() const { return declined_.size() + failed_.size() + alone_.size(); }

  // `unfinished` counts these tasks too.
  balance::RealTasks::Orders make_offers(const PeHealth& health, std::size_t unfinished);

 private:
  struct TaskRecord {
    Reason reason = Reason::declined;
    std::vector<PeId> failed_on;
  };

  std::deque<std::int32_t>& queue_for(Reason reason);
  std::optional<std::int32_t> take_for(PeId pe, const PeHealth& health, bool all_are_idle);
  bool may_retry_on(PeId pe, const std::vector<PeId>& failed_on, const PeHealth& health) const;

  int pes_;
  std::deque<std::int32_t> declined_;
  std::deque<std::int32_t> failed_;
  std::deque<std::int32_t> alone_;
  // Of those that are held or on offer.
  std::unordered_map<std::int32_t, TaskRecord> records_;
  // They have had no offer since their last task came back.
  std::set<PeId> maybe_idle_;
};

}  // namespace gridcube::farm
