#include "balance/member.hpp"

namespace gridcube::balance {

Member::Member(Venue& venue, PeId id, std::span<const Task> arrivals)
    : venue_(venue),
      id_(id),
      random_(venue.scenario.seed, Stream::actor, id),
      processor_(grid().speeds[id]),
      arrivals_(arrivals),
      pe_(*this, Level::pe, {}) {}

void Member::enter(Context& context) {
  venue_.context = &context;
  venue_.now = context.now();
}

PeId Member::leader(Level level) const {
  return grid().members(level, grid().group_of(level, id_)).first;
}

void Member::host_manager(Level level) {
  const Range groups = grid().children(level, grid().group_of(level, id_));
  std::vector<Child> children;
  for (std::int32_t group = groups.first; group < groups.end; ++group) {
    const Range pes = grid().members(below(level), group);
    Child& child =
        children.emplace_back(Child{{below(level), pes.first}, {.idle_pes = pes.size()}});
    for (PeId pe = pes.first; pe < pes.end; ++pe) child.load.speed += grid().speeds[pe];
  }
  managers_[level] = std::make_unique<Station>(*this, level, std::move(children));
}

void Member::on_start(Context& context) {
  enter(context);
  for (const Level level : group_levels) {
    if (leader(level) == id_) host_manager(level);
  }
  take_arrivals();
  keep_busy();
  if (!processor_.busy()) pe_.policy().on_idle(pe_);
}

void Member::on_message(Context& context, Message message) {
  enter(context);
  if (message.from() != id_ && message.from() != ledger_id(grid())) ++messages_received_;
  switch (message.kind<Kind>()) {
    case Kind::shipment:
      on_shipment(message);
      break;
    case Kind::report:
      on_report(message);
      break;
    default:
      if (Station* seat = station(message.head<Request::Head>().to)) {
        const std::size_t waiting = pe_.queue().size();
        seat->policy().on_request(*seat, Request(message));
        if (pe_.queue().size() != waiting) log_load();
      }
  }
  keep_busy();
}

void Member::on_timer(Context& context, Token token) {
  enter(context);
  switch (Timer{token}) {
    case Timer::arrival:
      take_arrivals();
      break;
    case Timer::task_end:
      on_task_end();
      break;
    default:
      if (Station* seat = station(static_cast<Level>(token))) seat->on_wake_timer();
  }
  keep_busy();
}

void Member::set_wake_timer(Level level, Time time) {
  venue_.context->set_timer(time, static_cast<Token>(level));
}

void Member::take_arrivals() {
  const std::span<const Task> due = arrivals_.take_due(venue_.now);
  if (arrivals_.next() != never)
    venue_.context->set_timer(arrivals_.next(), static_cast<Token>(Timer::arrival));
  if (due.empty()) return;
  for (Task task : due) {
    task.ready = task.submit;
    pe_.queue().push(task);
  }
  pe_.policy().on_tasks(pe_, Source::user);
  log_load();
}

void Member::on_shipment(const Message& message) {
  const Shipment& shipment = message.head<Shipment>();
  Station& seat = *station(shipment.to);
  const bool moved = message.from() != id_ && shipment.source != Source::user;
  for (Task task : message.items<Shipment, Task>()) {
    task.ready = message.due();
    if (moved) ++task.moves;
    seat.queue().push(task);
  }
  seat.policy().on_tasks(seat, shipment.source);
  if (&seat == &pe_) log_load();
}

void Member::on_report(const Message& message) {
  const Report& report = message.head<Report>();
  Station& seat = *station(above(report.from));
  const std::size_t child = seat.child_holding(message.from());
  seat.children()[child] = {{report.from, message.from()}, report.load};
  seat.policy().on_report(seat, child);
}

void Member::on_task_end() {
  venue_.context->send(ledger_id(grid()), Message::of(processor_.finish(id_, venue_.now)),
                       grid().link(id_, 0).latency);
  keep_busy();
  pe_.policy().on_progress(pe_);
  if (!processor_.busy()) pe_.policy().on_idle(pe_);
  log_load();
}

void Member::keep_busy() {
  if (processor_.busy() || pe_.queue().empty()) return;
  venue_.context->start_work({processor_.start(pe_.queue().pop_front(), venue_.now)},
                             static_cast<Token>(Timer::task_end));
}

void Member::log_load() {
  const double instructions = pe_.queue().instructions() + processor_.instructions_left(venue_.now);
  load_log_.record({venue_.now, instructions / processor_.speed(), id_}, venue_.samples_per_pe);
}

Load Member::running_load() const {
  return {.at = venue_.now,
          .instructions = processor_.instructions_left(venue_.now),
          .speed = processor_.speed(),
          .busy_speed = processor_.busy() ? processor_.speed() : 0,
          .idle_pes = processor_.busy() ? 0 : 1};
}

void Member::post(PeId to, Message message) {
  if (to < 0 || to >= grid().pes())
    throw run_failed("a policy sent to PE {}, which does not exist.", to);
  if (to == id_) return venue_.context->send(to, std::move(message), {});
  const Level level = grid().common_level(id_, to);
  const auto bytes = std::ssize(message.bytes());
  ++venue_.traffic.messages;
  venue_.traffic.note_bytes[level] += bytes;
  venue_.context->send(to, std::move(message), grid().links[level].transit(bytes));
}

void Member::ship(Address to, Source source, std::span<const Task> tasks) {
  // In parts, so that the first tasks do not wait for the bytes of the last.
  constexpr std::int64_t full_bytes = 1 << 20;
  constexpr std::size_t full_count = 4096;
  while (!tasks.empty()) {
    std::size_t count = 1;
    std::int64_t bytes = tasks[0].bytes;
    while (count < std::min(tasks.size(), full_count) && bytes + tasks[count].bytes <= full_bytes) {
      bytes += tasks[count++].bytes;
    }
    Message message = Message::of(Shipment{to.level, source}, tasks.first(count));
    tasks = tasks.subspan(count);
    Duration delay{};
    if (to.pe != id_) {
      const Level level = grid().common_level(id_, to.pe);
      Time& free_at = link_free_at_[level];
      free_at = std::max(free_at, venue_.now) + grid().links[level].hold(bytes);
      delay = free_at + grid().links[level].latency - venue_.now;
      message.add_ballast(static_cast<std::uint32_t>(std::min(bytes, limits::message_bytes)));
      ++venue_.traffic.messages;
      venue_.traffic.migrations[level] += static_cast<std::int64_t>(count);
      venue_.traffic.task_bytes[level] += bytes;
      for (std::size_t i = 0; i < count; ++i) venue_.traffic.in_transit += delay;
    }
    venue_.context->send(to.pe, std::move(message), delay);
  }
}

}  // namespace gridcube::balance
