#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "gridcube/runtime/world.hpp"
#include "runtime/event_queue.hpp"

namespace gridcube {

struct Horizon {
  // The earliest pending event, and the time at which the run stops.
  Time next = never;
  Time end = never;

  void include(Horizon other) { *this = {std::min(next, other.next), std::min(end, other.end)}; }
};

// Hands over the messages that the ranks of a virtual run made for each other during a window.
class WindowExchange {
 public:
  explicit WindowExchange(int ranks) : outboxes_(ranks) {}
  WindowExchange(const WindowExchange&) = delete;
  WindowExchange& operator=(const WindowExchange&) = delete;
  virtual ~WindowExchange() = default;

  void post(int rank, Message message) {
    earliest_posted_ = std::min(earliest_posted_, message.due());
    outboxes_[rank].push_back(std::move(message));
  }

  // Collective over the run's ranks. Fills `queue` with what was posted to this rank, and gives all
  // ranks' horizon.
  Horizon finish_window(Horizon own, EventQueue& queue) {
    own.next = std::min(own.next, earliest_posted_);
    earliest_posted_ = never;
    const Horizon all = exchange(own, outboxes_, queue);
    for (std::vector<Message>& outbox : outboxes_) outbox.clear();
    return all;
  }

 protected:
  // By rank.
  using Outboxes = std::vector<std::vector<Message>>;

 private:
  virtual Horizon exchange(Horizon own, Outboxes& outboxes, EventQueue& queue) = 0;

  Outboxes outboxes_;
  Time earliest_posted_ = never;
};

// Each is collective over the world, and serves its first `ranks` ranks. The others get null.
std::unique_ptr<WindowExchange> exchange_within_host(World& world, int ranks);
std::unique_ptr<WindowExchange> exchange_across_hosts(World& world, int ranks);

}  // namespace gridcube
