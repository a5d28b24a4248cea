#pragma once

#include <queue>
#include <set>

#include "gridcube/core/random.hpp"
#include "reserve/node_pool.hpp"
#include "reserve/wait_queue.hpp"

namespace gridcube::reserve {

// scheduler.cpp has the events and the reservations, best_effort.cpp the queue, and
// node_failures.cpp what failing nodes do to both.
class Scheduler {
 public:
  Scheduler(std::span<const Demand> demands, const Facility& facility);
  std::vector<Fate> run();

 private:
  using JobIndex = std::int32_t;

  // In the order in which those of one instant are handled.
  enum class Kind { cancel, arrival, join_queue, completion, node_change, start, give_up };
  struct Event {
    Time time;
    Kind kind;
    std::int64_t sequence;
    // A job, or for `node_change` a node.
    std::int32_t subject;

    bool operator>(const Event& other) const {
      return std::tie(time, kind, sequence) > std::tie(other.time, other.kind, other.sequence);
    }
  };
  struct Progress {
    BookingId booking = -1;
    // Its place in the queue, once it has one.
    std::int32_t place = -1;
    // Of its completion event, while it holds nodes.
    std::int64_t completion = -1;
  };

  void push(Time time, Kind kind, std::int32_t subject);
  void handle(const Event& event);
  void on_arrival(JobIndex first);
  void on_cancel(JobIndex job);
  void on_start(JobIndex job);
  void hold(JobIndex job, BookingId booking);
  void note_shifts(std::span<const BookingId> shifted);
  void release_booking(JobIndex job);
  void launch(JobIndex job);
  // Frees its nodes and its room in the calendar.
  void stop(JobIndex job);
  void end(JobIndex job, State state);
  void stop_expired();

  void enqueue(JobIndex job);
  void dequeue(JobIndex job) { queue_.remove(progress_[job].place, demands_[job].nodes); }
  void serve_queue();
  void backfill(JobIndex front);
  bool can_start(WaitQueue::Size size) const;
  void start_from_queue(JobIndex job);

  void plan_failures();
  void plan_change(std::int32_t node);
  void on_node_change(std::int32_t node);
  void interrupt(JobIndex job);
  bool clear_nodes_for(const Demand& demand);
  void retry_starving();

  std::span<const Demand> demands_;
  const Facility& facility_;
  Manager manager_;
  NodePool pool_;
  std::vector<Fate> fates_;
  std::vector<Progress> progress_;
  std::vector<JobIndex> job_of_booking_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::int64_t sequence_ = 0;
  Time now_{};
  std::size_t unended_;
  // Running jobs, by when their limits end.
  std::set<std::pair<Time, JobIndex>> running_;
  std::int32_t reserved_nodes_ = 0;

  WaitQueue queue_;
  std::vector<JobIndex> job_at_place_;
  // No job waits before the first, and none before the second could start at the last pass.
  std::size_t first_waiting_ = 0;
  std::size_t first_untried_ = 0;

  // Only where nodes fail.
  struct NodeState {
    Random random;
    bool up = true;
    JobIndex job = -1;
  };
  std::vector<NodeState> nodes_;
  std::int64_t quiet_changes_ = 0;
  // Reservations whose time has come while too few nodes were up.
  std::vector<JobIndex> starving_;
};

}  // namespace gridcube::reserve
