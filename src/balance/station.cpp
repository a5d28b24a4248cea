#include "balance/station.hpp"

#include "balance/member.hpp"

namespace gridcube::balance {

Station::Station(Member& member, Level level, std::vector<Child> children)
    : member_(member),
      level_(level),
      queue_(member.venue().scenario.order),
      children_(std::move(children)),
      policy_(member.venue().make_policy(level)) {}

Time Station::now() const { return member_.venue().now; }
const Grid& Station::grid() const { return member_.venue().scenario.grid; }
const Tuning& Station::tuning() const { return member_.venue().scenario.tuning; }
Random& Station::random() { return member_.random(); }
Address Station::address() const { return {level_, member_.id()}; }
Address Station::manager(Level level) const { return {level, member_.leader(level)}; }

Load Station::load() const {
  Load load{.at = now(),
            .instructions = queue_.instructions(),
            .waiting_instructions = queue_.instructions(),
            .smallest_waiting = queue_.smallest(),
            .waiting_tasks = static_cast<std::int32_t>(queue_.size())};
  if (level_ == Level::pe) load.include(member_.running_load());
  for (const Child& child : children_) load.include(child.load);
  return load;
}

void Station::send(Address to, std::span<const Task> tasks) {
  member_.courier().ship(to, to.level < level_ ? Source::manager : Source::peer, tasks);
}

void Station::report(const Load& load) {
  if (level_ == Level::grid)
    throw run_failed("a policy reported from the root, which has no parent.");
  Traffic& traffic = member_.venue().traffic;
  if (load.escalates) ++traffic.escalations[above(level_)];
  if (parent().pe != member_.id()) ++traffic.reports;
  has_reported_ = true;
  const Membership* membership = member_.membership();
  const Terms terms =
      membership == nullptr ? Terms{} : shared_from(above(level_), membership->terms());
  post(parent().pe,
       Message::of(Report{level_, load}, std::span(&terms, membership == nullptr ? 0 : 1)));
}

void Station::post(PeId to, Message message) { member_.courier().post(to, std::move(message)); }

void Station::wake_at(Time time) {
  if (time >= wake_) return;
  wake_ = time;
  member_.set_wake_timer(level_, time);
}

void Station::on_wake_timer() {
  if (now() < wake_) return;
  wake_ = never;
  policy_->on_wake(*this);
}

void Station::on_heartbeat() {
  has_reported_ = false;
  policy_->on_heartbeat(*this);
  if (!has_reported_ && level_ != Level::grid) report(load());
}

std::size_t Station::child_holding(PeId pe) const {
  const Range children = grid().children(level_, grid().group_of(level_, pe));
  return grid().group_of(below(level_), pe) - children.first;
}

}  // namespace gridcube::balance
