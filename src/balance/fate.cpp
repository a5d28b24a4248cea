#include "balance/fate.hpp"

#include <algorithm>

namespace gridcube::balance {

bool Faults::need_heartbeats() const {
  return mtbf || heartbeat || std::ranges::any_of(changes, [](const Change& change) {
           return change.action != Action::speed;
         });
}

Roster::Roster(const Scenario& scenario, Time origin)
    : origin_(origin), present_(scenario.grid.pes(), true), speeds_(scenario.grid.speeds) {
  const Grid& grid = scenario.grid;
  std::vector<const Change*> in_order;
  for (const Change& change : scenario.faults.changes) in_order.push_back(&change);
  std::ranges::stable_sort(in_order, {}, &Change::at);
  if (!in_order.empty()) changes_.resize(grid.pes());

  std::vector<bool> has_changed(changes_.size());
  for (const Change* change : in_order) {
    for (PeId pe = change->pes.first; pe < change->pes.end; ++pe) {
      if (!has_changed[pe] && change->action == Action::join) present_[pe] = false;
      has_changed[pe] = has_changed[pe] || change->action != Action::speed;
      if (change->at >= origin) {
        changes_[pe].push_back(change);
      } else if (change->action == Action::speed) {
        speeds_[pe] = change->speed;
      } else {
        present_[pe] = change->action == Action::join;
      }
    }
  }

  for (const Level level : group_levels) {
    for (std::int32_t group = 0; group < grid.groups(level); ++group) {
      const Range members = grid.members(level, group);
      const auto end = present_.begin() + members.end;
      const auto first = std::find(present_.begin() + members.first, end, true);
      leaders_[level].push_back(first == end ? members.first
                                             : static_cast<PeId>(first - present_.begin()));
    }
  }
}

std::span<const Change* const> Roster::changes_of(PeId pe) const {
  if (changes_.empty()) return {};
  return changes_[pe];
}

bool Roster::ends_present(PeId pe) const {
  bool present = starts_present(pe);
  for (const Change* change : changes_of(pe)) {
    if (change->action != Action::speed) present = change->action == Action::join;
  }
  return present;
}

Fate::Fate(const Scenario& scenario, const Roster& roster, PeId pe)
    : faults_(scenario.faults),
      changes_(roster.changes_of(pe)),
      scripted_(roster.starts_present(pe) ? Presence::present : Presence::failed),
      speed_(roster.first_speed(pe)),
      random_(scenario.seed, Stream::failures, scenario.grid.group_of(faults_.failing_level, pe)),
      next_by_chance_(after(roster.origin(), faults_.mtbf)) {}

Time Fate::after(Time time, std::optional<Duration> mean) {
  if (!mean) return never;
  const double seconds =
      Distribution{Distribution::Shape::exponential, to_seconds(*mean)}.draw(random_);
  return to_seconds(time) + seconds >= limits::seconds ? never
                                                       : time + from_seconds(seconds) + Duration{1};
}

Time Fate::next() const {
  return std::min(changes_.empty() ? never : changes_.front()->at, next_by_chance_);
}

void Fate::advance_to(Time now) {
  for (; !changes_.empty() && changes_.front()->at <= now; changes_ = changes_.subspan(1)) {
    const Change& change = *changes_.front();
    if (change.action == Action::speed) speed_ = change.speed;
    if (change.action == Action::join) scripted_ = Presence::present;
    if (change.action == Action::leave) scripted_ = Presence::left;
    if (change.action == Action::fail) scripted_ = Presence::failed;
  }
  while (next_by_chance_ <= now) {
    broken_ = !broken_;
    next_by_chance_ = after(next_by_chance_, broken_ ? faults_.mttr : faults_.mtbf);
  }
}

bool Fate::may_be_present_later() const {
  if (broken_ && next_by_chance_ == never) return false;
  return scripted_ == Presence::present || std::ranges::any_of(changes_, [](const Change* change) {
           return change->action == Action::join;
         });
}

}  // namespace gridcube::balance
