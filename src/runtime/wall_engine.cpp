#include <boost/mpi/collectives/broadcast.hpp>
#include <queue>

#include "gridcube/runtime/stop_request.hpp"
#include "runtime/end_detector.hpp"
#include "runtime/engines.hpp"
#include "runtime/event.hpp"
#include "runtime/session.hpp"
#include "runtime/worker.hpp"

namespace gridcube {
namespace {

using namespace std::chrono_literals;

// Several times the cost of sleeping and waking.
constexpr Duration longest_spin = 200us;
// Shorter work runs in the loop, since handing it to the worker would take as long.
constexpr Duration shortest_handed_over = 100us;
// A rank that was busy this recently is not asked to help detect the end, which would disturb it.
constexpr Duration settling_time = 2ms;

struct LaterFirst {
  bool operator()(const Event& one, const Event& other) const {
    return std::tie(one.time, one.order) > std::tie(other.time, other.order);
  }
};

class WallEngine final : public Context {
 public:
  WallEngine(World& world, const Cast& cast, const Timing& timing)
      : cast_(cast),
        timing_(timing),
        rank_(world.rank()),
        may_spin_(rank_ < cast.ranks_used() && world.allocation().crowding(cast.ranks_used()) <= 1),
        transport_(*world.session().transport),
        end_(transport_, rank_, world.size()),
        stamper_(cast.actors.size()),
        worker_(transport_.doorbell()) {}
  WallEngine(const WallEngine&) = delete;
  WallEngine& operator=(const WallEngine&) = delete;
  ~WallEngine() { discard_events(); }

  Time now() const override { return scenario_time(real_now()); }

  void send(ActorId to, Message message, Duration delay) override {
    // Reading the clock again would be a visible share of a short handler, but a modelled delay
    // must not start before the message exists.
    stamper_.stamp(message, self_, to,
                   delay > Duration{} ? (handled_at_ = now()) + delay : handled_at_);
    if (cast_.rank_of[to] == rank_) return queue_.push(Event::of(std::move(message)));
    end_.count_sent();
    transport_.post(cast_.rank_of[to], std::move(message));
  }

  void set_timer(Time at, Token token) override {
    queue_.push(Event::timer(Stamper::in_range(at), stamper_.next(self_), self_, token));
  }

  void start_work(Work work, Token token) override {
    if (!work.job && timing_.effort == Effort::sleep) return set_timer(now() + work.cost, token);
    const Duration length = real_length(work.cost);
    if (!work.job) {
      work.job = [length](const std::stop_token& cancelled) { burn_cpu(length, cancelled); };
    }
    transport_.flush();
    if (length >= shortest_handed_over) return worker_.add({self_, token, std::move(work.job)});
    work.job({});
    set_timer(now(), token);
  }

  void cancel_work() override { worker_.cancel(self_); }
  void stop(Duration /*notice*/) override { end_.request_end(); }

  // Returns what an actor here threw, once every rank has been told to end.
  std::optional<Error> run(Duration start) {
    start_ = start;
    last_active_ = start;
    while (real_now() < start) rest(transport_.doorbell().rings(), start);
    guarded([&] { start_actors(); });
    while (!end_.ended()) {
      const std::uint32_t rings = transport_.doorbell().rings();
      bool active = take_arrivals();
      guarded([&] { active = handle_due_events() || active; });
      transport_.flush();
      if (!active) idle(rings);
    }
    return failure_;
  }

  Outcome outcome() const { return {last_active_ - start_, events_}; }

 private:
  Time scenario_time(Duration real) const {
    return timing_.origin + Duration{static_cast<Duration::rep>(
                                static_cast<double>((real - start_).count()) * timing_.scale)};
  }
  Duration real_length(Duration length) const {
    return from_seconds(std::clamp(to_seconds(length) / timing_.scale, 0.0, limits::seconds));
  }

  template <class Step>
  void guarded(Step step) {
    if (failure_) return discard_events();
    try {
      step();
    } catch (...) {
      failure_ = current_error();
      end_.request_end();
    }
  }

  void start_actors() {
    handled_at_ = now();
    for (self_ = 0; self_ < std::ssize(cast_.actors); ++self_) {
      if (Actor* actor = cast_.actors[self_]) actor->on_start(*this);
    }
  }

  bool take_arrivals() {
    // Bounded, so that a flood of frames cannot hold back this rank's own timers.
    constexpr int most_frames = 64;
    int frames = 0;
    while (frames < most_frames && transport_.receive(arrivals_)) ++frames;
    for (Message& message : arrivals_) {
      if (message.envelope().to == EndDetector::address) {
        end_.on_message(message);
      } else {
        end_.count_received();
        queue_.push(Event::of(std::move(message)));
      }
    }
    arrivals_.clear();
    return frames > 0;
  }

  bool handle_due_events() {
    throw_if_stop_requested();
    if (worker_.busy()) {
      for (const Worker::Job& job : worker_.collect()) {
        queue_.push(Event::timer(now(), stamper_.next(job.owner), job.owner, job.token));
      }
    }
    const Duration real = real_now();
    const Time horizon = handled_at_ = scenario_time(real);
    // Bounded too, so that an actor that keeps messaging itself cannot starve other ranks.
    constexpr std::int64_t most_events = 256;
    const std::int64_t before = events_;
    while (!queue_.empty() && queue_.top().time <= horizon && events_ - before < most_events) {
      const Event event = queue_.top();
      queue_.pop();
      ++events_;
      self_ = event.to;
      event.deliver(*cast_.actors[self_], *this);
    }
    if (events_ == before) return false;
    last_active_ = real;
    return true;
  }

  void idle(std::uint32_t rings) {
    if (!queue_.empty())
      return rest(rings, start_ + real_length(queue_.top().time - timing_.origin));
    if (worker_.busy() || !end_.waits_for_passive()) return rest(rings, never);
    const Duration settled = last_active_ + settling_time;
    if (real_now() < settled) return rest(rings, settled);
    end_.on_passive();
  }

  // A rank with a core of its own spins just after an event and just before the next.
  void rest(std::uint32_t rings, Duration until) {
    const Duration real = real_now();
    const Duration quiet = std::chrono::abs(real - last_active_);
    Duration length = std::min<Duration>(until - real, 1s);
    if (may_spin_ && !worker_.busy()) {
      if (quiet < longest_spin) return;
      length -= longest_spin;
    }
    if (length > Duration{}) transport_.sleep(rings, length, quiet);
  }

  void discard_events() {
    for (; !queue_.empty(); queue_.pop()) queue_.top().discard();
  }

  const Cast& cast_;
  Timing timing_;
  int rank_;
  bool may_spin_;
  Transport& transport_;
  EndDetector end_;
  Stamper stamper_;
  Worker worker_;
  std::priority_queue<Event, std::vector<Event>, LaterFirst> queue_;
  std::vector<Message> arrivals_;
  std::optional<Error> failure_;

  Duration start_{};
  Duration last_active_{};
  Time handled_at_{};
  ActorId self_ = 0;
  std::int64_t events_ = 0;
};

// An instant on this host's clock, far enough ahead for every rank to hear of it.
Duration agree_on_start(World& world) {
  if (world.size() == 1) return real_now();
  World::Session& session = world.session();
  const Duration offset = session.clock_offset();
  const Duration before = real_now();
  session.ranks->barrier();
  Duration::rep start =
      (real_now() + 2 * (real_now() - before) + 1ms + 100us * world.size()).count();
  boost::mpi::broadcast(*session.ranks, start, 0);
  return Duration{start} + offset;
}

}  // namespace

Outcome run_on_wall_clock(World& world, const Cast& cast, const Timing& timing) {
  Transport& transport = *world.session().transport;
  transport.regroup(cast.groupings);
  std::optional<Error> failure;
  Outcome outcome;
  {
    WallEngine engine(world, cast, timing);
    failure = engine.run(agree_on_start(world));
    outcome = engine.outcome();
    transport.drain();
  }
  world.session().meet(failure);
  return outcome;
}

}  // namespace gridcube
