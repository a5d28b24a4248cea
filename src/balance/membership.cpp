#include "balance/membership.hpp"

#include <algorithm>

#include "balance/member.hpp"

namespace gridcube::balance {
namespace {

// Heartbeats of silence after which a manager or a child is taken to be gone.
constexpr double missed_beats = 2.5;
// Before its tasks run again, a silent group has time to elect a new manager and report.
constexpr PerLevel<double> beats_until_lost{{missed_beats, 6.5, 8.5}};

}  // namespace

Membership::Membership(Member& member) : member_(member) {
  const Venue& venue = member.venue();
  for (const Level level : group_levels) {
    terms_[level] = {0,
                     venue.roster.first_leader(level, venue.grid().group_of(level, member.id()))};
  }
}

bool Membership::is_child_at(Level level) const { return member_.station(below(level)) != nullptr; }

bool Membership::leader_is_silent(Level level) const {
  const Venue& venue = member_.venue();
  return !resigned_ && terms_[level].pe != member_.id() && is_child_at(level) &&
         venue.now - leader_heard_at_[level] > missed_beats * venue.heartbeat;
}

void Membership::on_join() {
  resigned_ = false;
  for (const Level level : group_levels) {
    leader_heard_at_[level] = member_.venue().now;
    if (terms_[level].pe == member_.id()) take_office(level);
  }
}

void Membership::take_office(Level level) {
  if (member_.station(level) == nullptr) member_.host_manager(level);
  children_[level].clear();
  for (const Child& child : member_.station(level)->children()) {
    children_[level].push_back({member_.venue().now, child.load.speed > 0});
  }
  beat(level);
}

void Membership::adopt(Level level, Term term) {
  const Term old = std::exchange(terms_[level], term);
  const Time now = member_.venue().now;
  leader_heard_at_[level] = now;
  if (term.pe != member_.id()) {
    member_.depose_manager(level);
  } else if (old.pe != member_.id() && !resigned_) {
    ++member_.venue().traffic.takeovers;
    // Until now the beats from above went to the old manager. If that PE held the office above
    // too, its silence here counts there.
    if (level != Level::grid && terms_[above(level)].pe != old.pe)
      leader_heard_at_[above(level)] = now;
    take_office(level);
    if (level != Level::grid) member_.station(level)->on_heartbeat();
  }
  if (is_child_at(level)) member_.station(below(level))->on_heartbeat();
}

void Membership::learn(const Terms& terms) {
  for (const Level level : group_levels) {
    if (terms_[level] < terms[level]) adopt(level, terms[level]);
  }
}

void Membership::on_beat(const Beat& beat, PeId sender) {
  learn(beat.terms);
  if (sender == terms_[beat.from].pe) leader_heard_at_[beat.from] = member_.venue().now;
  if (beat.asks_for_report && is_child_at(beat.from))
    member_.station(below(beat.from))->on_heartbeat();
}

void Membership::on_report(Level level, std::size_t child) {
  children_[level][child] = {member_.venue().now, true};
}

void Membership::beat(Level level) {
  const Grid& grid = member_.venue().grid();
  const std::span<const Child> children = member_.station(level)->children();
  for (std::size_t child = 0; child < children.size(); ++child) {
    const PeId known = children[child].address.pe;
    const bool alive = children_[level][child].alive;
    const Range pes = alive ? Range{known, known + 1}
                            : grid.members(below(level), grid.group_of(below(level), known));
    for (PeId pe = pes.first; pe < pes.end; ++pe) {
      member_.courier().post(pe, Message::of(Beat{level, shared_from(level, terms_), !alive}));
    }
  }
  if (level == Level::grid) {
    member_.courier().tell_ledger(
        Message::of(RootIsHere{terms_[level], member_.station(level)->load()}));
  }
}

void Membership::watch_children(Level level) {
  const Venue& venue = member_.venue();
  Station& seat = *member_.station(level);
  for (std::size_t child = 0; child < children_[level].size(); ++child) {
    Sign& sign = children_[level][child];
    const Duration silence = venue.now - sign.at;
    if (silence > missed_beats * venue.heartbeat && std::exchange(sign.alive, false)) {
      seat.children()[child].load = {};
      seat.policy().on_report(seat, child);
    }
    // Said again and again, since the ledger may hear later of a task that the child took.
    if (silence > beats_until_lost[level] * venue.heartbeat) {
      const PeId pe = seat.children()[child].address.pe;
      const Range pes = venue.grid().members(below(level), venue.grid().group_of(below(level), pe));
      member_.courier().tell_ledger(Message::of(Gone{pes, Gone::Why::silent}));
    }
  }
}

void Membership::watch_leader(Level level) {
  if (!leader_is_silent(level)) return;
  const Venue& venue = member_.venue();
  const Grid& grid = venue.grid();
  const Range siblings = grid.children(level, grid.group_of(level, member_.id()));
  const Duration turn =
      std::max(2 * grid.longest_latency(level), venue.heartbeat / siblings.size());
  member_.set_claim_timer(
      level, venue.now + (grid.group_of(below(level), member_.id()) - siblings.first) * turn);
}

void Membership::on_claim_timer(Level level) {
  if (!leader_is_silent(level)) return;
  adopt(level, {terms_[level].number + 1, member_.id()});
  if (level != Level::grid) watch_leader(above(level));
}

void Membership::on_heartbeat() {
  member_.station(Level::pe)->on_heartbeat();
  for (const Level level : group_levels) {
    if (Station* seat = member_.station(level)) {
      watch_children(level);
      seat->on_heartbeat();
      beat(level);
    }
    watch_leader(level);
  }
}

void Membership::resign() {
  resigned_ = true;
  for (const Level level : group_levels) {
    Station* seat = member_.station(level);
    if (seat == nullptr) continue;
    const std::span<const Child> children = seat->children();
    const auto heir = std::ranges::find_if(children, [&](const Child& child) {
      return child.load.speed > 0 && child.address.pe != member_.id();
    });
    if (heir == children.end()) continue;
    terms_[level] = {terms_[level].number + 1, heir->address.pe};
    member_.courier().post(heir->address.pe,
                           Message::of(Beat{level, shared_from(level, terms_), false}));
  }
}

}  // namespace gridcube::balance
