// One master with one queue. Every task goes to the root, and a PE asks it for work when idle.
#include <deque>

#include "balance/policies/built_in.hpp"

namespace gridcube::balance {
namespace {

struct Ready {
  static constexpr int kind = 0;
};

class CentralWorker final : public Policy {
 public:
  void on_tasks(Seat& seat, Source source) override {
    if (source == Source::user) seat.send(seat.manager(Level::grid), seat.queue().take_all());
  }

  void on_idle(Seat& seat) override { seat.tell(seat.manager(Level::grid), Ready{}); }

  void on_heartbeat(Seat& seat) override {
    if (seat.level() == Level::pe && seat.load().idle_pes > 0) on_idle(seat);
  }
};

class Master final : public Policy {
 public:
  void on_tasks(Seat& seat, Source /*source*/) override { dispatch(seat); }

  void on_request(Seat& seat, const Request& request) override {
    const PeId pe = request.sender().pe;
    is_waiting_.resize(seat.grid().pes());
    if (!is_waiting_[pe]) waiting_.push_back(pe);
    is_waiting_[pe] = true;
    dispatch(seat);
  }

 private:
  void dispatch(Seat& seat) {
    for (; !waiting_.empty() && !seat.queue().empty(); waiting_.pop_front()) {
      is_waiting_[waiting_.front()] = false;
      serve(seat, waiting_.front());
    }
  }

  // Tasks that are shorter than the round trip go several at a time, as far as the queue is long.
  void serve(Seat& seat, PeId pe) {
    // On real ranks even a free link waits for the master's loop.
    const std::chrono::microseconds least_round_trip{pe == seat.address().pe ? 10 : 20};
    constexpr std::size_t largest_bundle = 1024;
    const Grid& grid = seat.grid();
    const Duration round_trip =
        std::max<Duration>(2 * grid.latency(seat.address().pe, pe), least_round_trip);
    const std::size_t most = std::min(seat.queue().size() / 2 / grid.pes(), largest_bundle);
    double wanted = to_seconds(round_trip) * grid.speeds[pe];
    // Even an empty task takes a real rank this long.
    const double least_per_task = 140e-9 * grid.speeds[pe];
    bundle_.clear();
    do {
      wanted -=
          std::max(bundle_.emplace_back(seat.queue().pop_front()).instructions, least_per_task);
    } while (bundle_.size() < most && seat.queue().front().instructions < wanted);
    seat.send({Level::pe, pe}, bundle_);
  }

  std::deque<PeId> waiting_;
  std::vector<bool> is_waiting_;
  std::vector<Task> bundle_;
};

}  // namespace

std::unique_ptr<Policy> make_central(Level level) {
  if (level == Level::grid) return std::make_unique<Master>();
  return std::make_unique<CentralWorker>();
}

}  // namespace gridcube::balance
