#pragma once

#include "gridcube/balance/policy.hpp"

namespace gridcube::balance {

class Member;

// A seat with its policy: a member's PE, or a manager that it hosts.
class Station final : public Seat {
 public:
  Station(Member& member, Level level, std::vector<Child> children);

  Time now() const override;
  const Grid& grid() const override;
  const Tuning& tuning() const override;
  Random& random() override;
  Address address() const override;
  Address manager(Level level) const override;
  TaskQueue& queue() override { return queue_; }
  std::span<Child> children() override { return children_; }
  Load load() const override;
  void send(Address to, std::span<const Task> tasks) override;
  void report(const Load& load) override;
  void wake_at(Time time) override;

  Policy& policy() { return *policy_; }
  // The position among the children of the one that holds `pe`.
  std::size_t child_holding(PeId pe) const;
  // A wake timer has come. It may be one that an earlier request replaced.
  void on_wake_timer();
  void on_heartbeat();

 private:
  void post(PeId to, Message message) override;

  Member& member_;
  Level level_;
  TaskQueue queue_;
  std::vector<Child> children_;
  std::unique_ptr<Policy> policy_;
  Time wake_ = never;
  bool has_reported_ = false;
};

}  // namespace gridcube::balance
