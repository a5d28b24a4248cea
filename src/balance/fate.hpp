#pragma once

#include <span>

#include "gridcube/balance/scenario.hpp"

namespace gridcube::balance {

enum class Presence { present, left, failed };

// The grid as a run finds it, after any changes before its origin, and each member's changes since.
class Roster {
 public:
  Roster(const Scenario& scenario, Time origin);

  Time origin() const { return origin_; }
  bool starts_present(PeId pe) const { return present_[pe]; }
  double first_speed(PeId pe) const { return speeds_[pe]; }
  // The group's first member that is present, or else its very first.
  PeId first_leader(Level level, std::int32_t group) const { return leaders_[level][group]; }
  // Once all of its events are past.
  bool ends_present(PeId pe) const;
  // In order.
  std::span<const Change* const> changes_of(PeId pe) const;

 private:
  Time origin_;
  std::vector<bool> present_;
  std::vector<double> speeds_;
  PerLevel<std::vector<PeId>> leaders_;
  std::vector<std::vector<const Change*>> changes_;
};

// What happens to one member: its scenario events, and failures by chance.
class Fate {
 public:
  Fate(const Scenario& scenario, const Roster& roster, PeId pe);

  Time next() const;
  void advance_to(Time now);

  Presence presence() const { return broken_ ? Presence::failed : scripted_; }
  double speed() const { return speed_; }
  bool may_be_present_later() const;

 private:
  Time after(Time time, std::optional<Duration> mean);

  const Faults& faults_;
  std::span<const Change* const> changes_;
  Presence scripted_;
  double speed_;
  // The members of a group that fails together draw the same times.
  Random random_;
  bool broken_ = false;
  Time next_by_chance_;
};

}  // namespace gridcube::balance
