#include "balance/member.hpp"

namespace gridcube::balance {

void Member::host_manager(Level level) {
  const Roster& roster = venue_.roster;
  const Range groups = grid().children(level, grid().group_of(level, id_));
  std::vector<Child> children;
  for (std::int32_t group = groups.first; group < groups.end; ++group) {
    const PeId host = level == Level::network ? group : roster.first_leader(below(level), group);
    Load& load = children.emplace_back(Child{{below(level), host}}).load;
    const Range pes = is_founder_ ? grid().members(below(level), group) : Range{};
    for (PeId pe = pes.first; pe < pes.end; ++pe) {
      if (roster.starts_present(pe))
        load.include({.speed = roster.first_speed(pe),
                      .fastest_idle = roster.first_speed(pe),
                      .idle_pes = 1});
    }
  }
  managers_[level] = std::make_unique<Station>(*this, level, std::move(children));
}

void Member::depose_manager(Level level) {
  if (const auto manager = std::move(managers_[level])) hand_over(manager->queue().take_all());
}

void Member::hand_over(std::span<const Task> tasks) {
  courier_.ship({Level::grid, leader(Level::grid)}, Source::peer, tasks);
}

void Member::record(Action action) { venue_.incidents.push_back({venue_.now, id_, action}); }

void Member::follow_fate() {
  fate_->advance_to(venue_.now);
  if (fate_->speed() != processor_.speed()) change_speed();
  const Presence presence = fate_->presence();
  if (presence == Presence::present && state_ != State::up) {
    record(Action::join);
    rejoin();
  } else if (presence == Presence::left && state_ == State::up) {
    record(Action::leave);
    start_leaving();
  } else if (presence == Presence::failed && state_ != State::down) {
    record(Action::fail);
    go_down();
  }

  if (is_gone_for_good()) {
    courier_.tell_ledger(Message::of(Gone{{id_, id_ + 1}, Gone::Why::never_to_return}));
  } else {
    set_timer(fate_->next(), Timer::fate);
  }
}

bool Member::is_gone_for_good() const {
  return state_ == State::down && !fate_->may_be_present_later();
}

void Member::rejoin() {
  if (state_ == State::down) {
    courier_.tell_ledger(Message::of(Gone{{id_, id_ + 1}, Gone::Why::restarted}));
    come_up();
  }
  state_ = State::up;
  if (backlog_) resume_backlog();
  if (membership_) pe_->on_heartbeat();
  if (!processor_.busy()) pe_->policy().on_idle(*pe_);
}

void Member::resume_backlog() {
  std::swap(pe_->queue(), backlog_->tasks);
  backlog_->resumed_at = venue_.now;
  if (backlog_->interrupted) courier_.tell_ledger(Message::of(Rerun{*backlog_->interrupted}));
  backlog_->interrupted.reset();
  log_load();
}

void Member::come_up() {
  state_ = State::up;
  pe_.emplace(*this, Level::pe, std::vector<Child>{});
  if (membership_) {
    membership_->on_join();
    return set_next_heartbeat();
  }
  for (const Level level : group_levels) {
    if (leader(level) == id_) host_manager(level);
  }
}

void Member::change_speed() {
  record(Action::speed);
  const Duration left = processor_.change_speed(fate_->speed(), venue_.now);
  if (processor_.busy()) {
    venue_.context->cancel_work();
    start_processor({left});
  }
  if (takes_work()) pe_->policy().on_progress(*pe_);
  log_load();
}

void Member::start_leaving() {
  state_ = State::leaving;
  if (backlog_) {
    std::swap(pe_->queue(), backlog_->tasks);
  } else {
    hand_over(pe_->queue().take_all());
  }
  if (membership_) pe_->on_heartbeat();
  log_load();
}

void Member::finish_leaving_if_done() {
  if (processor_.busy() || courier_.awaits_acknowledgements()) return;
  if (membership_) membership_->resign();
  go_down();
  if (is_gone_for_good())
    courier_.tell_ledger(Message::of(Gone{{id_, id_ + 1}, Gone::Why::never_to_return}));
  // Whatever its managers still held goes back through the ledger.
  courier_.tell_ledger(Message::of(Gone{{id_, id_ + 1}, Gone::Why::left}));
}

void Member::go_down() {
  if (backlog_ && takes_work()) std::swap(pe_->queue(), backlog_->tasks);
  state_ = State::down;
  ++life_;
  ++work_serial_;
  if (processor_.busy()) venue_.context->cancel_work();
  const std::optional<Task> interrupted = processor_.abandon();
  if (backlog_ && interrupted) {
    backlog_->tasks.push(*interrupted);
    backlog_->interrupted = interrupted->index;
  }
  pe_.reset();
  managers_ = {};
  strays_.clear();
  courier_.forget_shipments();
  log_load();
}

void Member::set_next_heartbeat() {
  const Duration beat = venue_.heartbeat;
  set_timer(venue_.now + beat - (venue_.now - venue_.roster.origin()) % beat, Timer::heartbeat);
}

void Member::on_heartbeat() {
  set_next_heartbeat();
  membership_->on_heartbeat();
  courier_.give_up_on_overdue();
  hand_over(std::exchange(strays_, {}));
  for (const Level level : {Level::network, Level::cluster}) {
    Station* seat = station(level);
    if (seat != nullptr && !seat->queue().empty() && seat->load().speed == 0)
      hand_over(seat->queue().take_all());
  }
}

}  // namespace gridcube::balance
