#pragma once

#include "balance/courier.hpp"
#include "balance/load_log.hpp"
#include "balance/membership.hpp"
#include "balance/processor.hpp"
#include "balance/station.hpp"
#include "balance/timetable.hpp"

namespace gridcube::balance {

// The actor for one PE and the managers that it hosts. A failure silences it and wipes its memory.
// member.cpp has its daily work, and member_life.cpp its joining, leaving and failing.
class Member final : public Actor {
 public:
  Member(Venue& venue, PeId id, std::span<Task> arrivals);

  void on_start(Context& context) override;
  void on_message(Context& context, Message message) override;
  void on_timer(Context& context, Token token) override;

  // For its stations and its membership.
  Venue& venue() const { return venue_; }
  PeId id() const { return id_; }
  Random& random() { return random_; }
  Courier& courier() { return courier_; }
  const Membership* membership() const { return membership_.get(); }
  // Null if it does not host that seat.
  Station* station(Level level);
  PeId leader(Level level) const;
  Load running_load() const;
  bool takes_work() const { return state_ == State::up; }
  void set_wake_timer(Level level, Time time) { set_timer(time, Timer::wake, level); }
  void set_claim_timer(Level level, Time time) { set_timer(time, Timer::claim, level); }
  void host_manager(Level level);
  void depose_manager(Level level);

  // For the results.
  const LoadLog& load_log() const { return load_log_; }
  MessageCounts messages() const { return {id_, courier_.messages_sent(), messages_received_}; }

 private:
  // A leaving member takes no work, and is gone once it has finished and handed over what it had.
  enum class State { down, up, leaving };
  enum class Timer : std::uint8_t { arrival, fate, task_end, heartbeat, wake, claim };
  struct Alarm {
    Timer timer;
    std::uint8_t level;
    // Tells a timer of this life, or the end of this task, from a stale one.
    std::uint32_t serial;
  };

  // Under `none`, the PE's tasks while it is away. They are its users', and so outlast a failure.
  struct Backlog {
    TaskQueue tasks;
    std::optional<std::int32_t> interrupted;
    Time resumed_at{};
  };

  const Grid& grid() const { return venue_.grid(); }
  bool is_another_pe(ActorId actor) const { return actor != id_ && actor != ledger_id(grid()); }
  void enter(Context& context);
  static Token token_of(Alarm alarm);
  void set_timer(Time time, Timer timer, Level level = Level::pe);

  void take_arrivals();
  void take_at_home(std::span<Task> tasks);
  void on_rehoming(const Message& message);
  void on_offer(const Message& message);
  void on_shipment(const Message& message);
  void leave_unanswered(const Shipment& shipment);
  void on_report(const Message& message);
  void on_request(const Message& message);
  void on_task_end();
  void start_processor(Work work);
  void keep_busy();
  void log_load();

  void follow_fate();
  void come_up();
  void rejoin();
  void resume_backlog();
  void start_leaving();
  void finish_leaving_if_done();
  void go_down();
  bool is_gone_for_good() const;
  void change_speed();
  void on_heartbeat();
  void set_next_heartbeat();
  void hand_over(std::span<const Task> tasks);
  void record(Action action);

  Venue& venue_;
  PeId id_;
  State state_ = State::down;
  // Until it first fails or leaves, a member knows the grid as it was at the start.
  bool is_founder_ = true;
  std::uint32_t life_ = 0;
  std::uint32_t work_serial_ = 0;
  std::int64_t messages_received_ = 0;
  Processor processor_;
  std::optional<Station> pe_;
  LoadLog load_log_;
  Courier courier_;
  Timetable arrivals_;
  PerLevel<std::unique_ptr<Station>> managers_;
  Random random_;

  // Only where the grid changes.
  std::unique_ptr<Fate> fate_;
  std::unique_ptr<Membership> membership_;
  std::unique_ptr<Backlog> backlog_;
  // Came for a seat that is not here. They wait for the next heartbeat, so that two members with
  // stale views cannot pass them to and fro without time going by.
  std::vector<Task> strays_;
};

}  // namespace gridcube::balance
