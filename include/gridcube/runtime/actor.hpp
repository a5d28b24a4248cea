#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "gridcube/runtime/message.hpp"

namespace gridcube {

// An actor's own label for a timer or a piece of work.
using Token = std::uint64_t;

struct Work {
  // What the model charges.
  Duration cost{};
  // The real computation, if there is one. On the wall clock it takes the time that it takes, on
  // another thread; without one, the cost is slept through or burnt.
  std::function<void(const std::stop_token&)> job;
};

// The seam between logic and clock: all that an actor can do.
class Context {
 public:
  virtual Time now() const = 0;
  // Arrives after `delay`. Two actors' messages with equal delays stay in order.
  virtual void send(ActorId to, Message message, Duration delay) = 0;
  virtual void set_timer(Time at, Token token) = 0;
  // Its end comes as a timer.
  virtual void start_work(Work work, Token token) = 0;
  // Frees the processor. The work's timer may still come, and the actor ignores it.
  virtual void cancel_work() = 0;
  // Ends the run for everyone. `notice` is at least the cast's lookahead, so that every rank of a
  // virtual run stops at the same instant.
  virtual void stop(Duration notice) = 0;

 protected:
  ~Context() = default;
};

class Actor {
 public:
  virtual ~Actor() = default;
  virtual void on_start(Context& context) = 0;
  virtual void on_message(Context& context, Message message) = 0;
  virtual void on_timer(Context& context, Token token) = 0;
};

}  // namespace gridcube
