#pragma once

#include <optional>

#include "runtime/transport.hpp"

namespace gridcube {

// Ends a wall-clock run on all ranks: on request, or once nothing is left to happen anywhere.
// For that, rank 0 counts all messages sent and received, with each rank answering only while it
// is passive. Two equal counts in a row prove that none is in flight (Mattern's four counters).
class EndDetector {
 public:
  // The address of its messages, which no actor has.
  static constexpr ActorId address = -1;

  EndDetector(Transport& transport, int rank, int ranks)
      : transport_(transport), rank_(rank), ranks_(ranks) {}

  void count_sent() { ++own_.sent; }
  void count_received() { ++own_.received; }

  void on_message(const Message& message);
  // This rank has no event pending and no work running.
  void on_passive();
  bool waits_for_passive() const { return asked_; }

  void request_end();
  bool ended() const { return ended_; }

 private:
  enum class Step { ask, answer, request_end, end };
  struct Counts {
    std::int64_t sent = 0;
    std::int64_t received = 0;
    bool operator==(const Counts&) const = default;
  };
  struct Signal {
    static constexpr int kind = 0;
    Step step;
    Counts counts;
  };

  void tell(int rank, Step step);
  void tell_others(Step step);

  Transport& transport_;
  int rank_;
  int ranks_;
  Counts own_;
  // Rank 0 counts as asked whenever it awaits no answer.
  bool asked_ = rank_ == 0;
  bool ended_ = false;

  int answers_due_ = 0;
  Counts others_;
  bool has_asked_ = false;
  std::optional<Counts> last_total_;
};

}  // namespace gridcube
