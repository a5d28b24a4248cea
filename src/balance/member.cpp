#include "balance/member.hpp"

namespace gridcube::balance {

Member::Member(Venue& venue, PeId id, std::span<Task> arrivals)
    : venue_(venue),
      id_(id),
      processor_(venue.roster.first_speed(id)),
      courier_(venue, id),
      arrivals_(arrivals),
      random_(venue.scenario.seed, Stream::actor, id) {
  if (venue.members_watch) membership_ = std::make_unique<Membership>(*this);
  if (venue.tasks_stay_home)
    backlog_ = std::make_unique<Backlog>(Backlog{TaskQueue(venue.scenario.order)});
  if (venue.guarded() || !venue.roster.changes_of(id).empty()) {
    fate_ = std::make_unique<Fate>(venue.scenario, venue.roster, id);
  }
}

void Member::enter(Context& context) {
  venue_.context = &context;
  venue_.now = context.now();
}

Token Member::token_of(Alarm alarm) {
  return Token{alarm.serial} << 16 | Token{alarm.level} << 8 | static_cast<Token>(alarm.timer);
}

void Member::set_timer(Time time, Timer timer, Level level) {
  if (time != never)
    venue_.context->set_timer(time, token_of({timer, static_cast<std::uint8_t>(level), life_}));
}

Station* Member::station(Level level) {
  if (level != Level::pe) return managers_[level].get();
  return pe_ ? &*pe_ : nullptr;
}

PeId Member::leader(Level level) const {
  return membership_ ? membership_->terms()[level].pe
                     : venue_.roster.first_leader(level, grid().group_of(level, id_));
}

void Member::on_start(Context& context) {
  enter(context);
  if (venue_.roster.starts_present(id_)) come_up();
  is_founder_ = false;
  if (fate_) follow_fate();
  take_arrivals();
  keep_busy();
  if (takes_work() && !processor_.busy()) pe_->policy().on_idle(*pe_);
}

void Member::on_message(Context& context, Message message) {
  const Kind kind = message.kind<Kind>();
  // Links do not fail with the members that run them.
  if (kind == Kind::shipment && !message.head<Shipment>().route.has_arrived)
    return venue_.interconnect.relay(context, id_, std::move(message));
  if (kind == Kind::unanswered) return courier_.on_unanswered(message.head<Unanswered>());
  enter(context);
  // Like any submission to a home, a rehoming does not need the member to be there.
  if (state_ == State::down && kind != Kind::rehoming) {
    if (kind == Kind::shipment) leave_unanswered(message.head<Shipment>());
    return;
  }
  if (is_another_pe(kind == Kind::shipment ? message.head<Shipment>().sender : message.from()))
    ++messages_received_;
  switch (kind) {
    case Kind::shipment:
      on_shipment(message);
      break;
    case Kind::rehoming:
      on_rehoming(message);
      break;
    case Kind::offer:
      on_offer(message);
      break;
    case Kind::halt:
      venue_.scenario.real_tasks->halt();
      break;
    case Kind::acknowledgement:
      courier_.on_acknowledgement(message.head<Acknowledgement>());
      break;
    case Kind::report:
      on_report(message);
      break;
    case Kind::beat:
      membership_->on_beat(message.head<Beat>(), message.from());
      break;
    default:
      on_request(message);
  }
  keep_busy();
}

void Member::on_timer(Context& context, Token token) {
  enter(context);
  const auto timer = static_cast<Timer>(token & UINT8_MAX);
  const auto level = static_cast<Level>(token >> 8 & UINT8_MAX);
  const auto serial = static_cast<std::uint32_t>(token >> 16);
  if (timer >= Timer::task_end && serial != (timer == Timer::task_end ? work_serial_ : life_))
    return;
  switch (timer) {
    case Timer::arrival:
      take_arrivals();
      break;
    case Timer::fate:
      follow_fate();
      break;
    case Timer::task_end:
      on_task_end();
      break;
    case Timer::heartbeat:
      on_heartbeat();
      break;
    case Timer::claim:
      membership_->on_claim_timer(level);
      break;
    case Timer::wake:
      if (Station* seat = station(level)) seat->on_wake_timer();
  }
  keep_busy();
}

void Member::take_arrivals() {
  const std::span<Task> due = arrivals_.take_due(venue_.now);
  set_timer(arrivals_.next(), Timer::arrival);
  for (Task& task : due) task.ready = task.submit;
  if (!due.empty()) take_at_home(due);
}

void Member::on_rehoming(const Message& message) {
  const std::span<Task> tasks = message.items<Rehoming, Task>();
  for (Task& task : tasks) task.ready = message.due();
  take_at_home(tasks);
}

void Member::take_at_home(std::span<Task> tasks) {
  if (takes_work()) {
    courier_.take_custody(tasks, {});
    for (const Task& task : tasks) pe_->queue().push(task);
    pe_->policy().on_tasks(*pe_, Source::user);
    log_load();
  } else if (!backlog_) {
    courier_.tell_ledger(Message::of(Undelivered{}, std::span<const Custody>(custody_of(tasks))));
  } else if (is_gone_for_good()) {
    courier_.tell_ledger(Message::of(Refused{}, std::span<const Custody>(custody_of(tasks))));
  } else {
    courier_.take_custody(tasks, {});
    for (const Task& task : tasks) backlog_->tasks.push(task);
  }
}

void Member::on_offer(const Message& message) {
  Task task = message.head<TaskOffer>().task;
  if (processor_.busy())
    return courier_.tell_ledger(Message::of(Finished{{task.index, id_, task.moves}}));
  task.ready = message.due();
  RealTasks& real = *venue_.scenario.real_tasks;
  real.unpack({&task, 1}, message.items<TaskOffer, std::byte>());
  start_processor({processor_.start(task, venue_.now), real.job_for(task, true)});
  pe_->policy().on_progress(*pe_);
  log_load();
}

void Member::leave_unanswered(const Shipment& shipment) {
  if (!is_another_pe(shipment.sender)) return;
  venue_.context->send(shipment.sender, Message::of(Unanswered{shipment.serial}), venue_.heartbeat);
}

void Member::on_shipment(const Message& message) {
  const Shipment& shipment = message.head<Shipment>();
  const std::span<Task> tasks = message.items<Shipment, Task>().first(shipment.tasks);
  const bool moved = is_another_pe(shipment.sender);
  for (Task& task : tasks) {
    task.ready = message.due();
    if (moved) ++task.moves;
  }
  if (RealTasks* real = venue_.scenario.real_tasks; real != nullptr && moved) {
    real->unpack(tasks, message.items<Shipment, std::byte>().subspan(tasks.size_bytes()));
  }
  courier_.take_custody(tasks,
                        {.link = moved ? grid().common_level(shipment.sender, id_) : Level::pe,
                         .transit = shipment.transit,
                         .is_to_run = shipment.to == Level::pe && takes_work()});
  if (moved && venue_.guarded())
    courier_.post(shipment.sender, Message::of(Acknowledgement{shipment.serial}));

  Station* seat = shipment.to != Level::pe || takes_work() ? station(shipment.to) : nullptr;
  if (seat == nullptr) {
    if (!venue_.guarded())
      throw run_failed("a policy sent tasks to a manager that PE {} does not host.", id_);
    strays_.insert(strays_.end(), tasks.begin(), tasks.end());
    return;
  }
  for (const Task& task : tasks) seat->queue().push(task);
  seat->policy().on_tasks(*seat, shipment.source);
  if (shipment.to == Level::pe) log_load();
}

void Member::on_report(const Message& message) {
  const Report& report = message.head<Report>();
  if (membership_) membership_->learn(message.items<Report, Terms>().front());
  Station* seat = station(above(report.from));
  if (seat == nullptr) return;
  const std::size_t child = seat->child_holding(message.from());
  if (membership_) membership_->on_report(seat->level(), child);
  seat->children()[child] = {{report.from, message.from()}, report.load};
  seat->policy().on_report(*seat, child);
}

void Member::on_request(const Message& message) {
  Station* seat = station(message.head<Request::Head>().to);
  if (seat == nullptr) return;
  const std::size_t waiting = pe_->queue().size();
  seat->policy().on_request(*seat, Request(message));
  if (pe_->queue().size() != waiting) log_load();
}

void Member::on_task_end() {
  const RealTasks* real = venue_.scenario.real_tasks;
  courier_.tell_ledger(
      Message::of(Finished{processor_.finish(id_, venue_.now, venue_.rounding)},
                  real != nullptr ? real->outcome() : std::span<const std::byte>{}));
  if (takes_work()) {
    keep_busy();
    pe_->policy().on_progress(*pe_);
    if (!processor_.busy()) pe_->policy().on_idle(*pe_);
  }
  log_load();
}

void Member::start_processor(Work work) {
  venue_.context->start_work(std::move(work), token_of({Timer::task_end, 0, ++work_serial_}));
}

void Member::keep_busy() {
  if (state_ == State::leaving) return finish_leaving_if_done();
  if (takes_work() && !processor_.busy() && !pe_->queue().empty()) {
    Task task = pe_->queue().pop_front();
    if (backlog_) task.ready = std::max(task.ready, backlog_->resumed_at);
    RealTasks* real = venue_.scenario.real_tasks;
    start_processor({processor_.start(task, venue_.now),
                     real != nullptr ? real->job_for(task, false) : nullptr});
  }
}

void Member::log_load() {
  const double instructions =
      (pe_ ? pe_->queue().instructions() : 0) + processor_.instructions_left(venue_.now);
  load_log_.record({venue_.now, instructions / processor_.speed(), id_}, venue_.samples_per_pe);
}

Load Member::running_load() const {
  if (!takes_work()) return {.at = venue_.now};
  return {.at = venue_.now,
          .instructions = processor_.instructions_left(venue_.now),
          .speed = processor_.speed(),
          .busy_speed = processor_.busy() ? processor_.speed() : 0,
          .fastest_idle = processor_.busy() ? 0 : processor_.speed(),
          .idle_pes = processor_.busy() ? 0 : 1};
}

}  // namespace gridcube::balance
