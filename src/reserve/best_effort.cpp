// The queue starts a job only where the calendar has room for its whole limit, and so never delays
// a reservation.
#include "reserve/scheduler_state.hpp"

namespace gridcube::reserve {

void Scheduler::enqueue(JobIndex job) {
  std::int32_t& place = progress_[job].place;
  if (place < 0) {
    place = static_cast<std::int32_t>(job_at_place_.size());
    job_at_place_.push_back(job);
  }
  fates_[job].state = State::queued;
  queue_.add(place, {demands_[job].nodes, demands_[job].limit});
  first_waiting_ = std::min<std::size_t>(first_waiting_, place);
  first_untried_ = std::min<std::size_t>(first_untried_, place);
}

bool Scheduler::can_start(WaitQueue::Size size) const {
  return size.nodes <= pool_.count() && manager_.calendar().fits(now_, size.limit, size.nodes);
}

void Scheduler::start_from_queue(JobIndex job) {
  dequeue(job);
  manager_.calendar().add({now_, now_ + demands_[job].limit}, demands_[job].nodes);
  launch(job);
}

void Scheduler::serve_queue() {
  if (!starving_.empty() || first_untried_ == job_at_place_.size()) return;
  while (queue_.narrowest() <= pool_.count()) {
    first_waiting_ = *queue_.find(first_waiting_, [](WaitQueue::Size) { return true; });
    const JobIndex front = job_at_place_[first_waiting_];
    if (!can_start({demands_[front].nodes, demands_[front].limit})) {
      if (facility_.discipline == Discipline::easy) backfill(front);
      break;
    }
    start_from_queue(front);
  }
  first_untried_ = job_at_place_.size();
}

// EASY: the front job is pencilled in at its earliest start, the shadow, and any later job that
// fits around it starts now.
void Scheduler::backfill(JobIndex front) {
  Calendar& calendar = manager_.calendar();
  const Demand& blocked = demands_[front];
  const auto fit = calendar.earliest_fit({now_}, blocked.limit, blocked.nodes);
  if (!fit) refuse_time(to_seconds(end_of_time + blocked.limit));
  const Interval pencilled{*fit, *fit + blocked.limit};
  calendar.add(pencilled, blocked.nodes);

  // The shadow alone rules out most, and is quicker to ask than the calendar.
  const std::int32_t extra = calendar.free_at(pencilled.begin);
  const auto fits = [&](WaitQueue::Size size) {
    return (size.nodes <= extra || size.limit <= pencilled.begin - now_) && can_start(size);
  };
  for (auto place = queue_.find(std::max(first_waiting_ + 1, first_untried_), fits); place;
       place = queue_.find(*place + 1, fits))
    start_from_queue(job_at_place_[*place]);
  calendar.remove(pencilled, blocked.nodes);
}

}  // namespace gridcube::reserve
