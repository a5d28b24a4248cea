#pragma once

#include "gridcube/runtime/actor.hpp"

namespace gridcube {

// A message or a timer that is due at an actor. Plain, so that queues move it cheaply: whoever
// holds it must deliver or discard it.
struct Event {
  Time time;
  std::uint64_t order;
  union {
    Message::Envelope* message;
    Token token;
  };
  ActorId to;
  bool is_message;

  static Event of(Message message) {
    const Message::Envelope& envelope = message.envelope();
    return {envelope.due, envelope.order, {.message = message.release()}, envelope.to, true};
  }
  static Event timer(Time time, std::uint64_t order, ActorId to, Token token) {
    return {time, order, {.token = token}, to, false};
  }

  void deliver(Actor& actor, Context& context) const {
    if (is_message) {
      actor.on_message(context, Message::adopt(message));
    } else {
      actor.on_timer(context, token);
    }
  }
  // The envelope, and the head.
  void prefetch() const {
    if (!is_message) return;
    __builtin_prefetch(message);
    __builtin_prefetch(message + 2);
    __builtin_prefetch(message + 4);
  }
  void discard() const {
    if (is_message) Message::adopt(message);
  }
};

// Stamps what actors send with (sender, sender's sequence number), which breaks ties in time.
class Stamper {
 public:
  explicit Stamper(std::size_t actors) : sequences_(actors) {}

  std::uint64_t next(ActorId sender) {
    return static_cast<std::uint64_t>(sender) << Message::sequence_bits | sequences_[sender]++;
  }
  void stamp(const Message& message, ActorId from, ActorId to, Time due) {
    Message::Envelope& envelope = message.envelope();
    envelope.due = in_range(due);
    envelope.order = next(from);
    envelope.to = to;
  }

  static Time in_range(Time time) {
    if (time > end_of_time) refuse_time(to_seconds(time));
    return time;
  }

 private:
  std::vector<std::uint64_t> sequences_;
};

}  // namespace gridcube
