#include "balance/ledger.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"

namespace gridcube::balance {

Ledger::Ledger(const Venue& venue, std::span<Task> homeless)
    : venue_(venue),
      arrivals_(homeless),
      root_{0, venue.roster.first_leader(Level::grid, 0)},
      completions_(venue.scenario.workload.tasks.size()),
      finished_(completions_.size()),
      unfinished_(completions_.size()) {
  if (!venue.guarded()) return;
  const Grid& grid = venue.grid();
  whereabouts_.resize(completions_.size());
  held_.resize(grid.pes());
  gone_for_good_.resize(pes_left_ = grid.pes());

  // Heartbeats never let a run fall quiet, so a stall shows only as an idle grid for far longer
  // than all the tasks could take to travel.
  constexpr int idle_beats = 1000;
  patience_s_ = idle_beats * to_seconds(venue.heartbeat);
  const double slowest = std::ranges::min(grid.links.values, {}, &Link::bytes_per_s).bytes_per_s;
  for (const TaskSpec& task : venue.scenario.workload.tasks) {
    patience_s_ += 10 * static_cast<double>(task.bytes) / slowest;
    last_activity_ = std::max(last_activity_, task.submit);
  }
}

void Ledger::on_start(Context& context) { on_timer(context, 0); }

// A few for each PE at a time: other ranks then need little memory, the list keeps its order, and
// each task gets an estimate from those that have finished.
void Ledger::top_up_real_tasks(Context& context) {
  constexpr std::size_t per_pe = 6;
  const auto pes = static_cast<std::size_t>(venue_.grid().pes());
  const std::size_t under_way = submitted_ - (finished_.size() - unfinished_);
  if (under_way > (per_pe - 1) * pes) return;
  const std::span<Task> tasks = arrivals_.take_due(never, per_pe * pes - under_way);
  for (Task& task : tasks) task.instructions = venue_.scenario.real_tasks->expected_instructions();
  submitted_ += tasks.size();
  submit(context, tasks);
}

void Ledger::on_timer(Context& context, Token /*token*/) {
  if (RealTasks* real = venue_.scenario.real_tasks) {
    real->on_tick();
    top_up_real_tasks(context);
    return context.set_timer(context.now() + std::chrono::seconds{1}, 0);
  }
  submit(context, arrivals_.take_due(context.now()));
  if (arrivals_.next() != never) context.set_timer(arrivals_.next(), 0);
}

void Ledger::submit(Context& context, std::span<const Task> tasks) {
  constexpr std::size_t most_at_once = 1 << 16;
  for (std::size_t done = 0; done < tasks.size(); done += most_at_once) {
    const auto part = tasks.subspan(done, std::min(most_at_once, tasks.size() - done));
    context.send(
        root_.pe,
        Message::of(Shipment{Level::grid, Source::user, 0, static_cast<std::uint32_t>(part.size())},
                    part),
        venue_.grid().link(0, root_.pe).latency);
    if (venue_.guarded()) unconfirmed_.push_back({context.now(), custody_of(part)});
  }
}

void Ledger::resubmit(Context& context, std::span<const std::int32_t> indices) {
  std::vector<Task> tasks;
  for (const std::int32_t index : indices) {
    whereabouts_[index] = {ledger_id(venue_.grid()), whereabouts_[index].custody + 1};
    tasks.emplace_back(make_task(venue_.scenario, index)).custody = whereabouts_[index].custody;
  }
  submit(context, tasks);
}

bool Ledger::is_current(Custody task) const {
  return !finished_[task.index] && whereabouts_[task.index].custody == task.custody;
}

void Ledger::on_message(Context& context, Message message) {
  switch (message.kind<Kind>()) {
    case Kind::holding:
      return on_holding(message.from(), message.items<Holding, Custody>());
    case Kind::undelivered:
      return on_undelivered(context, message.items<Undelivered, Custody>());
    case Kind::gone: {
      // A notice that a broken link held up tells only of that link.
      const bool stale = context.now() - message.due() > venue_.heartbeat;
      if (!stale || message.head<Gone>().why != Gone::Why::silent)
        on_gone(context, message.head<Gone>());
      return;
    }
    case Kind::root_is_here:
      return on_root(context, message.head<RootIsHere>());
    default:
      on_completion(context, message.head<Completion>());
      if (RealTasks* real = venue_.scenario.real_tasks) {
        real->on_finished(message.head<Completion>().index, message.items<Completion, std::byte>());
        top_up_real_tasks(context);
      }
  }
}

void Ledger::on_completion(Context& context, const Completion& completion) {
  if (finished_[completion.index]) {
    if (!venue_.guarded()) throw run_failed("the policy ran task {} twice.", completion.index);
    ++duplicates_;
    return;
  }
  finished_[completion.index] = true;
  completions_[completion.index] = completion;
  losses_since_completion_ = 0;
  last_activity_ = std::max(last_activity_, completion.finish);
  if (--unfinished_ == 0) context.stop(venue_.grid().longest_latency());
}

void Ledger::on_holding(PeId holder, std::span<const Custody> tasks) {
  for (const Custody task : tasks) {
    Whereabouts& known = whereabouts_[task.index];
    if (task.custody <= known.custody) continue;
    if (known.owner != holder) held_[holder].push_back(task.index);
    known = {holder, task.custody};
  }
}

void Ledger::on_undelivered(Context& context, std::span<const Custody> tasks) {
  std::vector<std::int32_t> lost;
  for (const Custody task : tasks) {
    if (is_current(task)) lost.push_back(task.index);
  }
  resubmit(context, lost);
}

void Ledger::on_gone(Context& context, const Gone& gone) {
  if (gone.why == Gone::Why::never_to_return) {
    if (!gone_for_good_[gone.pes.first]) --pes_left_;
    gone_for_good_[gone.pes.first] = true;
    if (pes_left_ > 0 || unfinished_ == 0) return;
    throw run_failed(
        "after {}, no PE is left and none is due to join, but {} of {} tasks are unfinished.\n"
        "Add a `join` event, or a repair time with --mttr.",
        format_seconds(to_seconds(context.now())), unfinished_, finished_.size());
  }
  std::vector<std::int32_t> lost;
  for (PeId pe = gone.pes.first; pe < gone.pes.end; ++pe) {
    for (const std::int32_t index : std::exchange(held_[pe], {})) {
      if (!finished_[index] && whereabouts_[index].owner == pe) {
        whereabouts_[index].owner = -1;
        lost.push_back(index);
      }
    }
  }
  resubmit(context, lost);
  if (lost.empty() || gone.why == Gone::Why::left) return;
  reruns_ += std::ssize(lost);
  if (++losses_since_completion_ > 1000 + 10 * std::ssize(held_)) {
    throw run_failed(
        "members keep failing before any of the last {} tasks can finish.\n"
        "Use an --mtbf nearer to the length of the longest task.",
        unfinished_);
  }
}

void Ledger::on_root(Context& context, const RootIsHere& root) {
  if (root.term < root_) return;
  const Time now = context.now();
  const bool moved = std::exchange(root_, root.term).pe != root.term.pe;
  std::vector<std::int32_t> lost;
  for (; !unconfirmed_.empty() && (moved || now - unconfirmed_.front().at > venue_.heartbeat);
       unconfirmed_.pop_front()) {
    for (const Custody task : unconfirmed_.front().tasks) {
      if (is_current(task)) lost.push_back(task.index);
    }
  }
  resubmit(context, lost);

  if (root.load.busy_speed > 0 || root.load.speed == 0 || !lost.empty())
    last_activity_ = std::max(last_activity_, now);
  if (to_seconds(now - last_activity_) > patience_s_) throw stalled();
}

Error Ledger::stalled() const {
  return run_failed(
      "the policy stalled: {} of {} tasks never ran, although PEs are idle.\n"
      "It must send on every task that it takes from a queue or that a manager holds.",
      unfinished_, finished_.size());
}

std::vector<Completion> Ledger::take_completions() {
  if (unfinished_ > 0) throw stalled();
  return std::move(completions_);
}

}  // namespace gridcube::balance
