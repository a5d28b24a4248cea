#include "gridcube/core/distribution.hpp"
#include "reserve/scheduler_state.hpp"

namespace gridcube::reserve {

void Scheduler::plan_failures() {
  const double mtbf_s = to_seconds(facility_.reliability->mtbf);
  const double availability = mtbf_s / (mtbf_s + to_seconds(facility_.reliability->mttr));
  for (std::int32_t node = 0; node < facility_.nodes; ++node) {
    NodeState& state =
        nodes_.emplace_back(NodeState{Random(facility_.seed, Stream::failures, node)});
    // As if the machine had long been running.
    state.up = state.random.uniform() < availability;
    if (!state.up) pool_.take_one(node);
    plan_change(node);
  }
}

void Scheduler::plan_change(std::int32_t node) {
  const Duration mean = nodes_[node].up ? facility_.reliability->mtbf : facility_.reliability->mttr;
  const double wait_s =
      Distribution{Distribution::Shape::exponential, to_seconds(mean)}.draw(nodes_[node].random);
  if (wait_s < to_seconds(end_of_time - now_) - 1)
    push(now_ + from_seconds(wait_s), Kind::node_change, node);
}

void Scheduler::on_node_change(std::int32_t node) {
  // A job that needs nearly every node at once may wait for ever.
  constexpr std::int64_t most_quiet_changes = 20'000'000;
  if (++quiet_changes_ > most_quiet_changes) {
    throw run_failed(
        "after {} failures and repairs in a row, no job has started.\nUse a longer --mtbf or a "
        "shorter --mttr.",
        most_quiet_changes);
  }
  NodeState& state = nodes_[node];
  state.up = !state.up;
  if (state.up) {
    pool_.give(std::array{NodeRange{node, node + 1}});
  } else {
    if (state.job >= 0) interrupt(state.job);
    pool_.take_one(node);
  }
  first_untried_ = 0;
  plan_change(node);
}

// A best-effort job goes back to its place in the queue, and starts from the beginning.
void Scheduler::interrupt(JobIndex job) {
  constexpr int most_restarts = 10;
  if (progress_[job].booking >= 0) return end(job, State::violated);
  if (fates_[job].restarts == most_restarts) return end(job, State::killed);
  ++fates_[job].restarts;
  stop(job);
  progress_[job].completion = -1;
  enqueue(job);
}

// With nodes down, best-effort jobs give way to a reservation, the newest first.
bool Scheduler::clear_nodes_for(const Demand& demand) {
  if (pool_.count() >= demand.nodes) return true;
  std::vector<JobIndex> victims;
  std::int32_t available = pool_.count();
  for (const auto& [limit_end, job] : running_) {
    if (progress_[job].booking >= 0) continue;
    victims.push_back(job);
    available += demands_[job].nodes;
  }
  if (available < demand.nodes) return false;
  std::ranges::sort(victims, {}, [&](JobIndex job) { return progress_[job].completion; });
  for (; pool_.count() < demand.nodes; victims.pop_back()) interrupt(victims.back());
  return true;
}

void Scheduler::retry_starving() {
  for (const JobIndex job : std::exchange(starving_, {})) {
    const Demand& demand = demands_[job];
    if (!manager_.calendar().fits(now_, demand.limit, demand.nodes) || !clear_nodes_for(demand)) {
      starving_.push_back(job);
      continue;
    }
    // Bookings may have shifted into the room that the interrupted jobs left.
    const Answer answer = manager_.book({{now_, now_}, demand.limit, demand.nodes}, now_);
    if (answer.granted.empty()) {
      starving_.push_back(job);
      continue;
    }
    note_shifts(answer.shifted);
    hold(job, answer.granted.front());
    launch(job);
  }
}

}  // namespace gridcube::reserve
