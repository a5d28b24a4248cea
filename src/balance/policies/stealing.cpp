// An idle PE takes half the queue of a random one.
#include "balance/policies/built_in.hpp"
#include "gridcube/balance/reporting_policy.hpp"

namespace gridcube::balance {
namespace {

struct Steal {
  static constexpr int kind = 0;
};

class Thief final : public ReportingPolicy {
 public:
  void on_idle(Seat& seat) override {
    if (seat.grid().pes() == 1) return;
    idle_since_ = seat.now();
    steal(seat);
  }

  void on_request(Seat& seat, const Request& request) override {
    if (seat.queue().empty()) return;
    seat.send(request.sender(), seat.queue().take_back((seat.queue().size() + 1) / 2));
    on_progress(seat);
  }

  void on_progress(Seat& seat) override {
    load_changed_ = needs_reports(seat);
    ReportingPolicy::on_progress(seat);
  }

  void on_wake(Seat& seat) override {
    if (std::exchange(load_changed_, false)) ReportingPolicy::on_wake(seat);
    if (seat.load().idle_pes == 0 || next_try_ == never) return;
    if (seat.now() >= next_try_) return steal(seat);
    seat.wake_at(next_try_);
  }

 private:
  // A victim with nothing to give stays silent. The tries come a round trip apart at first, then
  // twice as rarely each time up to a period, and rarer still only in a long lull.
  void steal(Seat& seat) {
    const PeId self = seat.address().pe;
    const PeId victim = (self + 1 + seat.random().below(seat.grid().pes() - 1)) % seat.grid().pes();
    seat.tell({Level::pe, victim}, Steal{});
    const Duration idle = seat.now() - idle_since_;
    const Duration period = seat.tuning().period;
    const Duration round_trip = 3 * seat.grid().latency(self, victim);
    next_try_ =
        seat.now() + std::max({round_trip, period / 256, std::min(idle, period), idle / 16});
    seat.wake_at(next_try_);
  }

  Time idle_since_{};
  Time next_try_ = never;
  bool load_changed_ = false;
};

}  // namespace

std::unique_ptr<Policy> make_stealing(Level level) {
  if (level == Level::pe) return std::make_unique<Thief>();
  return std::make_unique<ReportingPolicy>();
}

}  // namespace gridcube::balance
