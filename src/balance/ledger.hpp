#pragma once

#include <deque>
#include <set>

#include "balance/placements.hpp"
#include "balance/timetable.hpp"
#include "balance/venue.hpp"

namespace gridcube::balance {

// Stands for the user: submits the tasks that have no home, resubmits what a failed member held,
// and records each task's first completion. Policies cannot see it, and it does not fail.
//
// Where members can fail it also counts moves, since a task that is lost takes its own count along.
class Ledger final : public Actor {
 public:
  Ledger(Venue& venue, std::span<Task> homeless);

  void on_start(Context& context) override;
  void on_message(Context& context, Message message) override;
  void on_timer(Context& context, Token token) override;

  // By task. Throws if the run ended without them all.
  std::vector<Completion> take_completions();
  std::int64_t duplicates() const { return duplicates_; }

 private:
  // The newest custody that the ledger has heard of. A task taken for lost may live on as an
  // older copy, but the newest is always either alive or resubmitted.
  struct Whereabouts {
    ActorId owner = -1;
    std::int32_t custody = 0;
  };
  struct Submission {
    Time at;
    std::vector<Custody> tasks;
  };

  void submit(Context& context, std::span<const Task> tasks);
  void steer_real_tasks(Context& context);
  void top_up_real_tasks(Context& context, std::size_t under_way);
  void on_real_task(Context& context, const Completion& completion,
                    std::span<const std::byte> outcome);
  void resubmit(Context& context, std::span<const std::int32_t> indices);
  void rehome(Context& context, PeId home, std::span<const std::int32_t> indices);
  std::vector<Task> reissue(std::span<const std::int32_t> indices);
  std::vector<std::int32_t> still_current(std::span<const Custody> tasks) const;
  std::vector<std::int32_t> reclaim(PeId pe, std::span<const std::int32_t> indices, bool placed);
  void count_reruns(std::span<const std::int32_t> indices);
  void on_completion(Context& context, const Completion& completion);
  void on_holding(PeId holder, const Holding& holding, std::span<const Custody> tasks);
  void on_gone_for_good(Time now, PeId pe);
  void on_gone(Context& context, const Gone& gone);
  void on_root(Context& context, const RootIsHere& root);
  Error stalled() const;

  Venue& venue_;
  Timetable arrivals_;
  Term root_;
  std::vector<Completion> completions_;
  // Far smaller than the records, and so quicker to look in.
  std::vector<bool> finished_;
  std::size_t unfinished_;
  std::size_t submitted_ = 0;
  bool halted_ = false;

  // Only where members can fail.
  std::vector<Whereabouts> whereabouts_;
  // By PE, with stale entries.
  std::vector<std::vector<std::int32_t>> held_;
  std::deque<Submission> unconfirmed_;
  // The PEs that are not gone for good.
  std::set<PeId> remaining_;
  std::optional<Placements> placements_;
  std::int64_t duplicates_ = 0;
  std::int64_t losses_since_completion_ = 0;
  double patience_s_ = 0;
  Time last_activity_{};
};

}  // namespace gridcube::balance
