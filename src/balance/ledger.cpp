#include "balance/ledger.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"

namespace gridcube::balance {
namespace {

constexpr std::size_t most_at_once = 1 << 16;

}  // namespace

Ledger::Ledger(Venue& venue, std::span<Task> homeless)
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
  for (PeId pe = 0; pe < grid.pes(); ++pe) remaining_.insert(remaining_.end(), pe);
  if (venue.tasks_stay_home) placements_.emplace(completions_.size(), grid.pes());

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

void Ledger::steer_real_tasks(Context& context) {
  RealTasks& real = *venue_.scenario.real_tasks;
  const std::size_t under_way = submitted_ - (finished_.size() - unfinished_);
  const RealTasks::Orders orders = real.take_orders(under_way);
  for (const auto [index, pe] : orders.offers) {
    Task task = make_task(venue_.scenario, index);
    task.instructions = real.expected_instructions();
    task.moves = completions_[index].moves;
    std::vector<std::byte> cargo;
    real.pack({&task, 1}, cargo);
    context.send(pe, Message::of(TaskOffer{task}, std::span<const std::byte>(cargo)), {});
  }
  if (orders.halt && !halted_) {
    halted_ = true;
    for (PeId pe = 0; pe < venue_.grid().pes(); ++pe) context.send(pe, Message::of(Halt{}), {});
  }
  if (!halted_) top_up_real_tasks(context, under_way - orders.parked);
}

void Ledger::on_real_task(Context& context, const Completion& completion,
                          std::span<const std::byte> outcome) {
  if (venue_.scenario.real_tasks->on_returned(completion.index, completion.pe, outcome)) {
    on_completion(context, completion);
  } else {
    completions_[completion.index].moves = completion.moves;
  }
  steer_real_tasks(context);
}

// A few for each PE at a time: other ranks then need little memory, the list keeps its order, and
// each task gets an estimate from those that have finished.
void Ledger::top_up_real_tasks(Context& context, std::size_t under_way) {
  constexpr std::size_t per_pe = 6;
  const auto pes = static_cast<std::size_t>(venue_.grid().pes());
  if (under_way > (per_pe - 1) * pes) return;
  const std::span<Task> tasks = arrivals_.take_due(never, per_pe * pes - under_way);
  for (Task& task : tasks) task.instructions = venue_.scenario.real_tasks->expected_instructions();
  submitted_ += tasks.size();
  submit(context, tasks);
}

void Ledger::on_timer(Context& context, Token /*token*/) {
  if (RealTasks* real = venue_.scenario.real_tasks) {
    real->on_tick();
    steer_real_tasks(context);
    return context.set_timer(context.now() + std::chrono::seconds{1}, 0);
  }
  submit(context, arrivals_.take_due(context.now()));
  if (arrivals_.next() != never) context.set_timer(arrivals_.next(), 0);
}

void Ledger::submit(Context& context, std::span<const Task> tasks) {
  for (std::size_t done = 0; done < tasks.size(); done += most_at_once) {
    const auto part = tasks.subspan(done, std::min(most_at_once, tasks.size() - done));
    const Shipment shipment{.sender = ledger_id(venue_.grid()),
                            .to = Level::grid,
                            .source = Source::user,
                            .tasks = static_cast<std::uint32_t>(part.size())};
    context.send(root_.pe, Message::of(shipment, part), venue_.grid().latency(0, root_.pe));
    if (venue_.guarded()) unconfirmed_.push_back({context.now(), custody_of(part)});
  }
}

std::vector<Task> Ledger::reissue(std::span<const std::int32_t> indices) {
  std::vector<Task> tasks;
  for (const std::int32_t index : indices) {
    whereabouts_[index] = {ledger_id(venue_.grid()), whereabouts_[index].custody + 1};
    tasks.emplace_back(make_task(venue_.scenario, index)).custody = whereabouts_[index].custody;
    if (placements_) placements_->remove(index);
  }
  return tasks;
}

void Ledger::resubmit(Context& context, std::span<const std::int32_t> indices) {
  submit(context, reissue(indices));
}

// The substitute is the next PE that remains. No load enters the choice, or it would be balancing.
void Ledger::rehome(Context& context, PeId home, std::span<const std::int32_t> indices) {
  const auto next = remaining_.upper_bound(home);
  for (std::size_t done = 0; done < indices.size(); done += most_at_once) {
    const PeId substitute = next == remaining_.end() ? *remaining_.begin() : *next;
    const std::vector<Task> tasks =
        reissue(indices.subspan(done, std::min(most_at_once, indices.size() - done)));
    context.send(substitute, Message::of(Rehoming{}, std::span(tasks)),
                 venue_.grid().latency(0, substitute));
  }
}

std::vector<std::int32_t> Ledger::still_current(std::span<const Custody> tasks) const {
  std::vector<std::int32_t> indices;
  for (const Custody task : tasks) {
    if (!finished_[task.index] && whereabouts_[task.index].custody == task.custody)
      indices.push_back(task.index);
  }
  return indices;
}

void Ledger::on_message(Context& context, Message message) {
  switch (message.kind<Kind>()) {
    case Kind::holding:
      return on_holding(message.from(), message.head<Holding>(), message.items<Holding, Custody>());
    case Kind::undelivered:
      return resubmit(context, still_current(message.items<Undelivered, Custody>()));
    case Kind::refused:
      return rehome(context, message.from(), still_current(message.items<Refused, Custody>()));
    case Kind::rerun:
      return count_reruns({&message.head<Rerun>().index, 1});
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
      if (venue_.scenario.real_tasks == nullptr)
        return on_completion(context, message.head<Finished>().task);
      on_real_task(context, message.head<Finished>().task, message.items<Finished, std::byte>());
  }
}

void Ledger::on_completion(Context& context, const Completion& completion) {
  if (finished_[completion.index]) {
    if (!venue_.guarded()) throw run_failed("the policy ran task {} twice.", completion.index);
    ++duplicates_;
    return;
  }
  finished_[completion.index] = true;
  Completion& record = completions_[completion.index];
  const Completion counted = std::exchange(record, completion);
  if (venue_.guarded()) {
    record.moves = counted.moves;
    record.reruns = counted.reruns;
  }
  if (placements_) placements_->remove(completion.index);
  losses_since_completion_ = 0;
  last_activity_ = std::max(last_activity_, completion.finish);
  if (--unfinished_ == 0) context.stop(venue_.grid().longest_latency());
}

void Ledger::on_holding(PeId holder, const Holding& holding, std::span<const Custody> tasks) {
  if (holding.link != Level::pe) {
    venue_.traffic.count_moves(holding.link, std::ssize(tasks), holding.transit);
    for (const Custody task : tasks) ++completions_[task.index].moves;
  }
  for (const Custody task : tasks) {
    Whereabouts& known = whereabouts_[task.index];
    if (finished_[task.index] || task.custody <= known.custody) continue;
    known.custody = task.custody;
    const bool is_new_here = std::exchange(known.owner, holder) != holder;
    if (!placements_) {
      if (is_new_here) held_[holder].push_back(task.index);
    } else if (holding.is_to_run) {
      placements_->add(task.index, holder);
    } else {
      placements_->remove(task.index);
      held_[holder].push_back(task.index);
    }
  }
}

void Ledger::on_gone_for_good(Time now, PeId pe) {
  remaining_.erase(pe);
  if (!remaining_.empty() || unfinished_ == 0) return;
  throw run_failed(
      "after {}, no PE is left and none is due to join, but {} of {} tasks are unfinished.\n"
      "Add a `join` event, or a repair time with --mttr.",
      format_seconds(to_seconds(now)), unfinished_, finished_.size());
}

// Of tasks that the PE once had, takes back those that it still has, either placed or not.
std::vector<std::int32_t> Ledger::reclaim(PeId pe, std::span<const std::int32_t> indices,
                                          bool placed) {
  std::vector<std::int32_t> taken;
  for (const std::int32_t index : indices) {
    const bool is_placed = placements_ && placements_->contains(index);
    if (finished_[index] || whereabouts_[index].owner != pe || is_placed != placed) continue;
    whereabouts_[index].owner = -1;
    taken.push_back(index);
  }
  return taken;
}

void Ledger::on_gone(Context& context, const Gone& gone) {
  if (gone.why == Gone::Why::never_to_return) {
    on_gone_for_good(context.now(), gone.pes.first);
    // Unwatched, only a repair past the end of time comes here, and no other notice follows.
    if (venue_.members_watch) return;
  }
  std::vector<std::int32_t> lost;
  for (PeId pe = gone.pes.first; pe < gone.pes.end; ++pe) {
    std::ranges::copy(reclaim(pe, std::exchange(held_[pe], {}), false), std::back_inserter(lost));
    if (!placements_ || remaining_.contains(pe)) continue;
    const auto orphans = reclaim(pe, std::exchange(placements_->added_to(pe), {}), true);
    rehome(context, pe, orphans);
    if (gone.why != Gone::Why::left) count_reruns(orphans);
  }
  resubmit(context, lost);
  if (gone.why != Gone::Why::left) count_reruns(lost);
}

void Ledger::count_reruns(std::span<const std::int32_t> indices) {
  if (indices.empty()) return;
  for (const std::int32_t index : indices) ++completions_[index].reruns;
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
    std::ranges::copy(still_current(unconfirmed_.front().tasks), std::back_inserter(lost));
  }
  resubmit(context, lost);

  const bool awaits_a_home = placements_ && !placements_->empty();
  if (root.load.busy_speed > 0 || root.load.speed == 0 || !lost.empty() || awaits_a_home)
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
