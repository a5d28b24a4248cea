#include "gridcube/runtime/stop_request.hpp"
#include "runtime/engines.hpp"
#include "runtime/event_queue.hpp"
#include "runtime/session.hpp"
#include "runtime/window_exchange.hpp"

namespace gridcube {
namespace {

class VirtualEngine final : public Context {
 public:
  // `exchange` is null where a rank has the run to itself, or has no part in it.
  VirtualEngine(const Cast& cast, Time origin, WindowExchange* exchange)
      : cast_(cast), exchange_(exchange), stamper_(cast.actors.size()), now_(origin) {}
  VirtualEngine(const VirtualEngine&) = delete;
  VirtualEngine& operator=(const VirtualEngine&) = delete;
  ~VirtualEngine() {
    for (; handled_ < wave_.size(); ++handled_) wave_[handled_].discard();
  }

  Time now() const override { return now_; }

  void send(ActorId to, Message message, Duration delay) override {
    stamper_.stamp(message, self_, to, now_ + delay);
    if (cast_.actors[to] != nullptr) return queue_.push(Event::of(std::move(message)));
    if (delay < cast_.lookahead)
      throw run_failed("a message between ranks is quicker than the lookahead.");
    exchange_->post(cast_.rank_of[to], std::move(message));
  }

  void set_timer(Time at, Token token) override {
    queue_.push(
        Event::timer(Stamper::in_range(std::max(at, now_)), stamper_.next(self_), self_, token));
  }

  void start_work(Work work, Token token) override {
    if (work.job) work.job({});
    set_timer(now_ + work.cost, token);
  }

  void cancel_work() override {}
  void stop(Duration notice) override { end_ = std::min(end_, now_ + notice); }

  // Each window starts at the earliest event on any rank and lasts the lookahead, so nothing that
  // another rank does within it can matter here until it is over.
  std::optional<Error> run_in_windows() {
    std::optional<Error> failure;
    for (Time limit = Time::min();;) {
      try {
        if (limit == Time::min()) start();
        run_before(limit);
      } catch (...) {
        failure = current_error();
        end_ = Time::min();
      }
      const Horizon all = exchange_->finish_window({queue_.next_time(), end_}, queue_);
      end_ = all.end;
      if (all.next >= end_) return failure;
      limit = all.next + cast_.lookahead;
    }
  }

  void start() {
    for (self_ = 0; self_ < std::ssize(cast_.actors); ++self_) {
      if (Actor* actor = cast_.actors[self_]) actor->on_start(*this);
    }
  }

  void run_before(Time limit) {
    for (Time next{}; (next = queue_.next_time()) < std::min(limit, end_);) {
      throw_if_stop_requested();
      now_ = next;
      queue_.pop_wave(wave_);
      events_ += std::ssize(wave_);
      for (handled_ = 0; handled_ < wave_.size();) {
        constexpr std::size_t ahead = 6;
        if (handled_ + ahead < wave_.size()) prefetch(wave_[handled_ + ahead]);
        const Event& event = wave_[handled_++];
        self_ = event.to;
        event.deliver(*cast_.actors[self_], *this);
      }
    }
  }

  std::int64_t events() const { return events_; }

 private:
  void prefetch(const Event& event) const {
    const auto* actor = reinterpret_cast<const std::byte*>(cast_.actors[event.to]);
    for (std::size_t line = 0; line < 4; ++line) __builtin_prefetch(actor + 64 * line);
    event.prefetch();
  }

  const Cast& cast_;
  WindowExchange* exchange_;
  Stamper stamper_;
  EventQueue queue_;
  std::vector<Event> wave_;
  std::size_t handled_ = 0;
  Time now_;
  Time end_ = never;
  ActorId self_ = 0;
  std::int64_t events_ = 0;
};

std::unique_ptr<WindowExchange> connect_ranks(World& world, int ranks) {
  if (ranks == 1) return nullptr;
  bool on_one_host = true;
  for (int rank = 0; rank < ranks; ++rank)
    on_one_host = on_one_host && world.session().transport->shares_memory_with(rank);
  return (world.broadcast(on_one_host) ? exchange_within_host : exchange_across_hosts)(world,
                                                                                       ranks);
}

}  // namespace

Outcome run_on_virtual_clock(World& world, const Cast& cast, const Timing& timing) {
  const std::unique_ptr<WindowExchange> exchange = connect_ranks(world, cast.ranks_used());
  const Duration started = real_now();
  VirtualEngine engine(cast, timing.origin, exchange.get());
  // Ranks that have no part go straight to the meeting, and sleep there.
  if (exchange) {
    world.session().meet(engine.run_in_windows());
  } else {
    world.together([&] {
      engine.start();
      engine.run_before(never);
    });
  }
  return {real_now() - started, engine.events()};
}

}  // namespace gridcube
