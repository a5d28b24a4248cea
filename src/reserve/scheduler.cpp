#include "reserve/scheduler_state.hpp"

namespace gridcube::reserve {

Scheduler::Scheduler(std::span<const Demand> demands, const Facility& facility)
    : demands_(demands),
      facility_(facility),
      manager_(facility.nodes, facility.rules),
      pool_(facility.nodes),
      fates_(demands.size()),
      progress_(demands.size()),
      unended_(demands.size()),
      queue_(demands) {}

void Scheduler::push(Time time, Kind kind, std::int32_t subject) {
  if (time > end_of_time) refuse_time(to_seconds(time));
  events_.push({time, kind, sequence_++, subject});
}

std::vector<Fate> Scheduler::run() {
  std::vector<JobIndex> arrivals;
  for (JobIndex job = 0; job < std::ssize(demands_); ++job) {
    if (demands_[job].jobs > 0) arrivals.push_back(job);
  }
  const auto turn = [&](JobIndex job) {
    const Demand& demand = demands_[job];
    return std::pair{demand.submit, !demand.reserved || demand.window.latest != demand.submit};
  };
  if (!std::ranges::is_sorted(arrivals, {}, turn)) std::ranges::stable_sort(arrivals, {}, turn);
  if (arrivals.empty()) return {};
  now_ = demands_[arrivals.front()].submit;
  if (facility_.reliability) plan_failures();

  for (auto next = arrivals.begin(); unended_ > 0;) {
    Event event{next == arrivals.end() ? never : demands_[*next].submit, Kind::arrival, 0, 0};
    if (!events_.empty() && event > events_.top()) {
      event = events_.top();
      events_.pop();
    } else if (next != arrivals.end()) {
      event.subject = *next++;
    } else {
      throw run_failed(
          "{} jobs can never start, as too few nodes are ever up together.\nUse a longer --mtbf or "
          "a shorter --mttr.",
          unended_);
    }
    now_ = event.time;
    stop_expired();
    handle(event);
    retry_starving();
    serve_queue();
  }
  return std::move(fates_);
}

void Scheduler::handle(const Event& event) {
  const JobIndex job = event.subject;
  switch (event.kind) {
    case Kind::cancel:
      return on_cancel(job);
    case Kind::arrival:
      return on_arrival(job);
    case Kind::join_queue:
      if (fates_[job].state == State::pending) enqueue(job);
      return;
    case Kind::completion:
      if (progress_[job].completion == event.sequence) end(job, State::completed);
      return;
    case Kind::node_change:
      return on_node_change(event.subject);
    case Kind::start:
      return on_start(job);
    case Kind::give_up:
      if (std::erase(starving_, job) > 0) end(job, State::violated);
  }
}

void Scheduler::on_arrival(JobIndex first) {
  const Demand& demand = demands_[first];
  Answer answer;
  if (demand.reserved)
    answer = manager_.book({demand.window, demand.limit, demand.nodes, demand.jobs}, now_);
  note_shifts(answer.shifted);
  for (JobIndex job = first; job < first + demand.jobs; ++job) {
    if (demand.cancel != never) push(std::max(demand.cancel, now_), Kind::cancel, job);
    fates_[job].accepted = !demand.reserved || !answer.granted.empty();
    if (!answer.granted.empty()) {
      hold(job, answer.granted[job - first]);
      fates_[job].first_booked = manager_.booking(progress_[job].booking).start;
      push(fates_[job].first_booked, Kind::start, job);
    } else if (demand.reserved && !demand.falls_back) {
      end(job, State::rejected);
    } else if (demand.window.earliest > now_) {
      push(demand.window.earliest, Kind::join_queue, job);
    } else {
      enqueue(job);
    }
  }
}

void Scheduler::hold(JobIndex job, BookingId booking) {
  progress_[job].booking = booking;
  job_of_booking_.push_back(job);
  fates_[job].state = State::booked;
  first_untried_ = 0;
}

void Scheduler::note_shifts(std::span<const BookingId> shifted) {
  for (const BookingId booking : shifted) {
    ++fates_[job_of_booking_[booking]].shifts;
    push(manager_.booking(booking).start, Kind::start, job_of_booking_[booking]);
  }
  first_untried_ = shifted.empty() ? first_untried_ : 0;
}

void Scheduler::release_booking(JobIndex job) {
  note_shifts(manager_.release(std::exchange(progress_[job].booking, -1), now_));
  first_untried_ = 0;
}

void Scheduler::on_cancel(JobIndex job) {
  if (fates_[job].state > State::running) return;
  if (fates_[job].state == State::queued) dequeue(job);
  std::erase(starving_, job);
  first_untried_ = 0;
  end(job, State::cancelled);
}

void Scheduler::on_start(JobIndex job) {
  const BookingId booking = progress_[job].booking;
  // A shifted booking leaves its earlier events behind.
  if (fates_[job].state != State::booked || booking < 0 || manager_.booking(booking).start != now_)
    return;
  const Demand& demand = demands_[job];
  if (facility_.reliability) {
    fates_[job].success_probability = success_probability(
        *facility_.reliability, facility_.nodes - reserved_nodes_, demand.nodes, demand.run);
  }
  // Pinned first, or it could shift into the room that interrupted jobs leave.
  manager_.mark_started(booking);
  if (clear_nodes_for(demand)) return launch(job);
  starving_.push_back(job);
  release_booking(job);
  push(demand.window.latest, Kind::give_up, job);
}

void Scheduler::launch(JobIndex job) {
  const Demand& demand = demands_[job];
  Fate& fate = fates_[job];
  if (progress_[job].booking >= 0) {
    manager_.mark_started(progress_[job].booking);
    reserved_nodes_ += demand.nodes;
  }
  quiet_changes_ = 0;
  fate.state = State::running;
  fate.start = now_;
  fate.nodes = pool_.take(demand.nodes);
  for (const NodeRange range : nodes_.empty() ? std::span<NodeRange>{} : fate.nodes) {
    for (std::int32_t node = range.first; node < range.end; ++node) nodes_[node].job = job;
  }
  running_.emplace(now_ + demand.limit, job);
  progress_[job].completion = sequence_;
  push(now_ + demand.run, Kind::completion, job);
}

void Scheduler::stop(JobIndex job) {
  const Demand& demand = demands_[job];
  Fate& fate = fates_[job];
  const Interval planned{fate.start, fate.start + demand.limit};
  if (running_.erase({planned.end, job}) == 0) return;
  fate.finish = now_;
  pool_.give(fate.nodes);
  for (const NodeRange range : nodes_.empty() ? std::span<NodeRange>{} : fate.nodes) {
    for (std::int32_t node = range.first; node < range.end; ++node) nodes_[node].job = -1;
  }
  first_untried_ = 0;
  if (progress_[job].booking >= 0) {
    reserved_nodes_ -= demand.nodes;
    return release_booking(job);
  }
  manager_.calendar().remove(planned, demand.nodes);
  note_shifts(manager_.shift_back(planned, now_));
}

void Scheduler::end(JobIndex job, State state) {
  if (fates_[job].state == State::running) stop(job);
  if (progress_[job].booking >= 0) release_booking(job);
  progress_[job].completion = -1;
  fates_[job].state = state;
  --unended_;
}

// A job whose limit is up is free at once, although its completion is a later event of this
// instant.
void Scheduler::stop_expired() {
  while (!running_.empty() && running_.begin()->first <= now_) stop(running_.begin()->second);
}

std::vector<Fate> schedule_demands(std::span<const Demand> demands, const Facility& facility) {
  return Scheduler(demands, facility).run();
}

}  // namespace gridcube::reserve
