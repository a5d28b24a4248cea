#include "balance/courier.hpp"

namespace gridcube::balance {

void Courier::check_exists(PeId to) const {
  if (to < 0 || to >= venue_.grid().pes())
    throw run_failed("a policy sent to PE {}, which does not exist.", to);
}

void Courier::post(PeId to, Message message) {
  check_exists(to);
  if (to == pe_) return venue_.context->send(to, std::move(message), {});
  const Level level = venue_.grid().common_level(pe_, to);
  ++messages_sent_;
  venue_.traffic.note_bytes[level] += std::ssize(message.bytes());
  venue_.context->send(to, std::move(message), venue_.interconnect.note_delay(pe_, to, level));
}

void Courier::tell_ledger(Message message) {
  venue_.context->send(ledger_id(venue_.grid()), std::move(message), venue_.grid().latency(pe_, 0));
}

void Courier::ship(Address to, Source source, std::span<const Task> tasks) {
  // In parts, so that the first tasks do not wait for the bytes of the last.
  constexpr std::int64_t full_bytes = 1 << 20;
  constexpr std::size_t full_count = 4096;
  check_exists(to.pe);
  while (!tasks.empty()) {
    std::size_t count = 1;
    std::int64_t bytes = tasks[0].bytes;
    while (count < std::min(tasks.size(), full_count) && bytes + tasks[count].bytes <= full_bytes) {
      bytes += tasks[count++].bytes;
    }
    ship_part(to, source, tasks.first(count), bytes);
    tasks = tasks.subspan(count);
  }
}

void Courier::ship_part(Address to, Source source, std::span<const Task> tasks,
                        std::int64_t bytes) {
  std::span<const std::byte> items = std::as_bytes(tasks);
  std::vector<std::byte> with_cargo;
  if (RealTasks* real = venue_.scenario.real_tasks; real != nullptr && to.pe != pe_) {
    with_cargo.assign(items.begin(), items.end());
    real->pack(tasks, with_cargo);
    items = with_cargo;
  }
  Message message = Message::of(Shipment{.sender = pe_,
                                         .to = to.level,
                                         .source = source,
                                         .serial = ++serial_,
                                         .tasks = static_cast<std::uint32_t>(tasks.size())},
                                items);
  if (to.pe == pe_) return venue_.context->send(pe_, std::move(message), {});

  venue_.interconnect.ship(*venue_.context, to.pe, bytes, std::move(message));
  ++messages_sent_;
  venue_.traffic.task_bytes[venue_.grid().common_level(pe_, to.pe)] += bytes;
  if (venue_.guarded()) unacknowledged_[serial_] = {custody_of(tasks)};
}

void Courier::take_custody(std::span<Task> tasks, const Holding& holding) {
  if (!venue_.guarded()) {
    if (holding.link != Level::pe)
      venue_.traffic.count_moves(holding.link, std::ssize(tasks), holding.transit);
    return;
  }
  for (Task& task : tasks) ++task.custody;
  tell_ledger(Message::of(holding, std::span<const Custody>(custody_of(tasks))));
}

void Courier::on_unanswered(const Unanswered& unanswered) {
  const auto pending = unacknowledged_.find(unanswered.serial);
  if (pending != unacknowledged_.end()) pending->second.is_overdue = true;
}

void Courier::give_up_on_overdue() {
  std::erase_if(unacknowledged_, [&](const auto& entry) {
    if (!entry.second.is_overdue) return false;
    tell_ledger(Message::of(Undelivered{}, std::span<const Custody>(entry.second.tasks)));
    return true;
  });
}

}  // namespace gridcube::balance
