#include "balance/ledger.hpp"

namespace gridcube::balance {

Ledger::Ledger(const Scenario& scenario, std::span<const Task> homeless)
    : scenario_(scenario),
      arrivals_(homeless),
      completions_(scenario.workload.tasks.size()),
      finished_(completions_.size()),
      unfinished_(completions_.size()) {}

void Ledger::on_start(Context& context) { on_timer(context, 0); }

void Ledger::on_timer(Context& context, Token /*token*/) {
  submit(context, arrivals_.take_due(context.now()));
  if (arrivals_.next() != never) context.set_timer(arrivals_.next(), 0);
}

void Ledger::submit(Context& context, std::span<const Task> tasks) const {
  constexpr std::size_t most_at_once = 1 << 22;
  for (std::size_t done = 0; done < tasks.size(); done += most_at_once) {
    const auto part = tasks.subspan(done, std::min(most_at_once, tasks.size() - done));
    context.send(0, Message::of(Shipment{Level::grid, Source::user}, part), {});
  }
}

void Ledger::on_message(Context& context, Message message) {
  const Completion& completion = message.head<Completion>();
  if (finished_[completion.index])
    throw run_failed("the policy ran task {} twice.", completion.index);
  finished_[completion.index] = true;
  completions_[completion.index] = completion;
  if (--unfinished_ == 0) context.stop(scenario_.grid.longest_latency());
}

std::vector<Completion> Ledger::take_completions() {
  if (unfinished_ > 0) {
    throw run_failed(
        "the policy stalled: {} of {} tasks never ran, and nothing is left to happen.\n"
        "It must send on every task that it takes from a queue or that a manager holds.",
        unfinished_, finished_.size());
  }
  return std::move(completions_);
}

}  // namespace gridcube::balance
