#pragma once

#include <vector>

#include "gridcube/runtime/world.hpp"
#include "runtime/event_queue.hpp"

namespace gridcube {

// Hands over the messages that the ranks of a virtual run made for each other during a window.
class WindowExchange {
 public:
  struct Horizon {
    // The earliest pending event, and the time at which the run stops.
    Time next = never;
    Time end = never;
  };

  explicit WindowExchange(World& world) : world_(world), outboxes_(world.size()) {}

  void post(int rank, Message message) {
    earliest_posted_ = std::min(earliest_posted_, message.due());
    outboxes_[rank].push_back(std::move(message));
  }

  // Collective. Fills `queue` with what was posted to this rank, and gives all ranks' horizon.
  Horizon finish_window(Horizon own, EventQueue& queue);

 private:
  struct Header {
    Horizon horizon;
    std::size_t messages = 0;
  };

  void swap_messages(int to, int from, EventQueue& queue);

  World& world_;
  std::vector<std::vector<Message>> outboxes_;
  Time earliest_posted_ = never;
  std::vector<Header> sent_;
  std::vector<Header> received_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

}  // namespace gridcube
