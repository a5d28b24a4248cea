#pragma once

#include "gridcube/balance/scenario.hpp"

// The messages between members, and between them and the ledger.
namespace gridcube::balance {

enum class Kind { request = Request::Head::kind, shipment, report, completion };

// Its items are tasks.
struct Shipment {
  static constexpr Kind kind = Kind::shipment;
  Level to;
  Source source;
};

struct Report {
  static constexpr Kind kind = Kind::report;
  Level from;
  Load load;
};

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

// The PEs are actors 0 to pes - 1. The ledger follows, and sits beside PE 0.
inline ActorId ledger_id(const Grid& grid) { return grid.pes(); }

// Traffic between PEs, on one rank. The ledger's is left out.
struct Traffic {
  std::int64_t messages = 0;
  std::int64_t reports = 0;
  PerLevel<std::int64_t> migrations;
  PerLevel<std::int64_t> task_bytes;
  PerLevel<std::int64_t> note_bytes;
  // By the level that was asked for help.
  PerLevel<std::int64_t> escalations;
  // By the link model on both clocks: a real delay, multiplied by the time scale, would swamp it.
  DurationSum in_transit;

  void add(const Traffic& other);
};

}  // namespace gridcube::balance
