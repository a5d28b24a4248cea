#pragma once

#include "gridcube/balance/scenario.hpp"

// The messages between members, and between them and the ledger.
namespace gridcube::balance {

enum class Kind {
  request = Request::Head::kind,
  shipment,
  acknowledgement,
  report,
  beat,
  // To the ledger.
  completion,
  holding,
  undelivered,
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
  Level to;
  Source source;
  std::uint32_t serial;
  std::uint32_t tasks;
};

struct Acknowledgement {
  static constexpr Kind kind = Kind::acknowledgement;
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
struct Completion {
  static constexpr Kind kind = Kind::completion;
  std::int32_t index = 0;
  PeId pe = -1;
  std::int32_t moves = 0;
  Time ready{};
  Time start{};
  Time finish{};
  // What the model says that it takes.
  Duration length{};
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

// The sender now holds these tasks. Its items, like those of the next, are Custody.
struct Holding {
  static constexpr Kind kind = Kind::holding;
};

// They were sent to a member that did not answer, or submitted to a home that is absent.
struct Undelivered {
  static constexpr Kind kind = Kind::undelivered;
};

// These members no longer hold what they did.
struct Gone {
  static constexpr Kind kind = Kind::gone;
  enum class Why {
    silent,
    restarted,
    left,
    // Only so that a run with nobody left can end: it is not evidence of a failure.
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

// Traffic between PEs, on one rank. The ledger's is left out.
struct Traffic {
  std::int64_t messages = 0;
  std::int64_t reports = 0;
  std::int64_t takeovers = 0;
  PerLevel<std::int64_t> migrations;
  PerLevel<std::int64_t> task_bytes;
  PerLevel<std::int64_t> note_bytes;
  // By the level that was asked for help.
  PerLevel<std::int64_t> escalations;
  // By the link model on both clocks: a real delay, multiplied by the time scale, would swamp it.
  DurationSum in_transit;

  void add(const Traffic& other);
};

// The task at that position of the workload, with its estimate.
Task make_task(const Scenario& scenario, std::int32_t index);

}  // namespace gridcube::balance
