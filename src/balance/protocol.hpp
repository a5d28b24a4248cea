#pragma once

#include "gridcube/balance/scenario.hpp"
#include "gridcube/network/transit.hpp"

// The messages between members, and between them and the ledger.
namespace gridcube::balance {

enum class Kind {
  request = Request::Head::kind,
  shipment,
  acknowledgement,
  unanswered,
  report,
  beat,
  // From the ledger.
  rehoming,
  offer,
  halt,
  // To the ledger.
  completion,
  holding,
  undelivered,
  refused,
  rerun,
  gone,
  root_is_here,
};

// A spell in a manager's office. The later one wins, and of two claims to one term the lower PE.
struct Term {
  std::int32_t number = -1;
  PeId pe = 0;

  bool operator==(const Term&) const = default;
  bool operator<(const Term& other) const {
    return std::tie(number, other.pe) < std::tie(other.number, pe);
  }
};

using Terms = PerLevel<Term>;

// What two members of one group of that level can tell each other: its term and those above.
inline Terms shared_from(Level level, Terms terms) {
  for (Level lower = Level::network; lower < level; lower = above(lower)) terms[lower] = {};
  return terms;
}

// Its items are the tasks, followed by any cargo of real ones.
struct Shipment {
  static constexpr Kind kind = Kind::shipment;
  // One that crosses no link has arrived from the start.
  network::Transit route{.has_arrived = true};
  ActorId sender = 0;
  Level to = Level::pe;
  Source source = Source::user;
  std::uint32_t serial = 0;
  std::uint32_t tasks = 0;
  // Whose router has it next.
  NodeId vertex = 0;
  Time sent_at{};
  // So far, by the link model.
  Duration transit{};
  // On a grid's tree, what it has yet to pay of its level's latency.
  Duration latency_left{};
};

// Its items are tasks whose home is gone for good, and which now belong to the receiver.
struct Rehoming {
  static constexpr Kind kind = Kind::rehoming;
};

// A real task to start now or to send back. Its items are the task's cargo.
struct TaskOffer {
  static constexpr Kind kind = Kind::offer;
  Task task;
};

// No more real tasks are to start.
struct Halt {
  static constexpr Kind kind = Kind::halt;
};

struct Acknowledgement {
  static constexpr Kind kind = Kind::acknowledgement;
  std::uint32_t serial;
};

// Stands for the sender's timeout, a heartbeat after its shipment reached a member that was down.
// The sender could not set that timer itself, since it cannot know how long shared links will take.
struct Unanswered {
  static constexpr Kind kind = Kind::unanswered;
  std::uint32_t serial;
};

// Where members can fail, its one item is the sender's terms.
struct Report {
  static constexpr Kind kind = Kind::report;
  Level from;
  Load load;
};

struct Beat {
  static constexpr Kind kind = Kind::beat;
  Level from;
  Terms terms;
  bool asks_for_report;
};

// Its items are the outcome of a real task.
struct Finished {
  static constexpr Kind kind = Kind::completion;
  Completion task;
};

struct Custody {
  std::int32_t index;
  std::int32_t custody;
};

inline std::vector<Custody> custody_of(std::span<const Task> tasks) {
  std::vector<Custody> all;
  for (const Task& task : tasks) all.push_back({task.index, task.custody});
  return all;
}

// The sender now holds these tasks. Its items, like those of the next two, are Custody.
struct Holding {
  static constexpr Kind kind = Kind::holding;
  // That of the link which they came over; `pe` if they came from no other PE.
  Level link = Level::pe;
  Duration transit{};
  // They are the PE's to run, and not a manager's to send on.
  bool is_to_run = true;
};

// They were sent to a member that did not answer, or submitted to a home that is absent.
struct Undelivered {
  static constexpr Kind kind = Kind::undelivered;
};

// Under `none`: they came to the sender, which is gone for good.
struct Refused {
  static constexpr Kind kind = Kind::refused;
};

// Under `none`: the sender is back, and runs again the task that its failure cut short.
struct Rerun {
  static constexpr Kind kind = Kind::rerun;
  std::int32_t index;
};

// These members no longer hold what they did.
struct Gone {
  static constexpr Kind kind = Kind::gone;
  enum class Why {
    silent,
    restarted,
    left,
    // So that nothing waits for them for ever. It is not evidence of a failure.
    never_to_return,
  };
  Range pes;
  Why why;
};

struct RootIsHere {
  static constexpr Kind kind = Kind::root_is_here;
  Term term;
  Load load;
};

// The PEs are actors 0 to pes - 1. The ledger follows, and sits beside PE 0.
inline ActorId ledger_id(const Grid& grid) { return grid.pes(); }

// The task at that position of the workload, with its estimate.
Task make_task(const Scenario& scenario, std::int32_t index);

}  // namespace gridcube::balance
