#pragma once

#include <vector>

#include "balance/protocol.hpp"

namespace gridcube::balance {

class Member;
class Station;

// One member's belief of who is alive and who manages, from heartbeats alone.
//
// Every heartbeat, children report to their manager and it beats back. A child that hears nothing
// claims the next term, after a wait that grows with its position so that usually only one does.
// A manager beats to every PE of a silent child, which is how newcomers and survivors find it.
class Membership {
 public:
  explicit Membership(Member& member);

  const Terms& terms() const { return terms_; }

  void on_join();
  void on_heartbeat();
  void on_claim_timer(Level level);
  void on_beat(const Beat& beat, PeId sender);
  void on_report(Level level, std::size_t child);
  void learn(const Terms& terms);
  // Passes each of its offices to a child that is alive.
  void resign();

 private:
  bool is_child_at(Level level) const;
  bool leader_is_silent(Level level) const;
  void adopt(Level level, Term term);
  void take_office(Level level);
  void beat(Level level);
  void watch_children(Level level);
  void watch_leader(Level level);

  struct Sign {
    Time at{};
    bool alive = false;
  };

  Member& member_;
  Terms terms_;
  PerLevel<Time> leader_heard_at_;
  PerLevel<std::vector<Sign>> children_;
  bool resigned_ = false;
};

}  // namespace gridcube::balance
