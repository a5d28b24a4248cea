#include <algorithm>
#include <map>

#include "balance/policies/adaptive.hpp"

namespace gridcube::balance::adaptive {
namespace {

class Broker final : public Policy {
 public:
  void on_tasks(Seat& seat, Source /*source*/) override {
    rank_all_at_first(seat);
    herald_.invalidate();
    act(seat);
  }

  void on_report(Seat& seat, std::size_t child) override {
    rank_all_at_first(seat);
    rank(seat, child);
    // Reports that set out together are weighed together.
    seat.wake_at(seat.now() + seat.grid().longest_latency(seat.level()));
  }

  void on_request(Seat& seat, const Request& request) override {
    rank_all_at_first(seat);
    herald_.invalidate();
    if (request.is<Give>()) pass_on(seat, request.as<Give>());
    act(seat);
  }

  void on_wake(Seat& seat) override { act(seat); }
  void on_heartbeat(Seat& seat) override { on_tasks(seat, Source::user); }

 private:
  void rank_all_at_first(Seat& seat) {
    if (!counted_.empty()) return;
    counted_.resize(seat.children().size());
    for (std::size_t child = 0; child < counted_.size(); ++child) rank(seat, child);
  }

  void rank(Seat& seat, std::size_t child) {
    const Load& load = seat.children()[child].load;
    const bool present = load.speed > 0;
    idle_ += load.idle_pes - std::exchange(counted_[child].idle, load.idle_pes);
    waiting_ += load.waiting_tasks - std::exchange(counted_[child].waiting, load.waiting_tasks);
    hungry_.update(child,
                   present && load.idle_pes > 0 ? std::optional{-load.fastest_idle} : std::nullopt);
    backlogged_.update(child, present && load.waiting_tasks > 0
                                  ? std::optional{-load.waiting_tasks / load.speed}
                                  : std::nullopt);
    by_backlog_.update(child,
                       present ? std::optional{load.waiting_tasks / load.speed} : std::nullopt);
  }

  void expect_tasks(Seat& seat, std::size_t child, std::int32_t tasks) {
    Load& load = seat.children()[child].load;
    const std::int32_t started = std::min(tasks, load.idle_pes);
    load.idle_pes -= started;
    load.waiting_tasks += tasks - started;
    rank(seat, child);
  }

  // Orders up to that many from the child with the longest backlog, and gives how many.
  std::int32_t order(Seat& seat, Give give) {
    const std::size_t giver = backlogged_.first();
    Child& child = seat.children()[giver];
    give.tasks = std::min(give.tasks, child.load.waiting_tasks);
    seat.tell(child.address, give);
    child.load.waiting_tasks -= give.tasks;
    rank(seat, giver);
    return give.tasks;
  }

  void pass_on(Seat& seat, Give give) {
    if (backlogged_.empty()) seat.tell(give.receiver, Nothing{});
    give.sharers = static_cast<std::int32_t>(backlogged_.size());
    while (give.tasks > 0 && !backlogged_.empty()) give.tasks -= order(seat, give);
  }

  void send_down(Seat& seat) {
    std::map<std::size_t, std::vector<Task>> shares;
    while (!seat.queue().empty() && !by_backlog_.empty()) {
      const std::size_t child = hungry_.empty() ? by_backlog_.first() : hungry_.first();
      shares[child].push_back(seat.queue().pop_front());
      expect_tasks(seat, child, 1);
    }
    for (const auto& [child, tasks] : shares) seat.send(seat.children()[child].address, tasks);
  }

  void match(Seat& seat) {
    while (!hungry_.empty() && !backlogged_.empty() && hungry_.first() != backlogged_.first()) {
      const std::size_t receiver = hungry_.first();
      const Child& child = seat.children()[receiver];
      const Load& giver = seat.children()[backlogged_.first()].load;
      const double round_trip_s = 2 * to_seconds(seat.grid().longest_latency(seat.level()));
      // The giver will report again if its backlog grows.
      if (giver.instructions / giver.speed < round_trip_s) return;
      // Enough to keep the receiver busy until it can ask again, or a small part of what would even
      // the two out: fewer requests, and yet little that may have to come back.
      const double even = giver.waiting_tasks * child.load.speed / (child.load.speed + giver.speed);
      const double lasting = 2 * round_trip_s * child.load.speed * giver.waiting_tasks /
                             std::max(giver.waiting_instructions, 1e-300);
      const auto tasks = std::max(child.load.idle_pes,
                                  static_cast<std::int32_t>(std::clamp(lasting, even / 20, even)));
      const std::int32_t ordered = order(seat, {child.address, tasks});
      expect_tasks(seat, receiver, std::min(ordered, child.load.idle_pes));
    }
  }

  void act(Seat& seat) {
    send_down(seat);
    match(seat);
    herald_.report_if_changed(seat, waiting_ > 0 ? 0 : idle_, waiting_);
  }

  struct Counted {
    std::int32_t idle = 0;
    std::int32_t waiting = 0;
  };

  // Fastest idle PE first; longest backlog first; shortest backlog first.
  Ranking hungry_;
  Ranking backlogged_;
  Ranking by_backlog_;
  std::vector<Counted> counted_;
  std::int64_t idle_ = 0;
  std::int64_t waiting_ = 0;
  Herald herald_;
};

}  // namespace

std::unique_ptr<Policy> make_broker() { return std::make_unique<Broker>(); }

}  // namespace gridcube::balance::adaptive
