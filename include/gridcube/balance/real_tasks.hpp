#pragma once

#include <span>
#include <vector>

#include "gridcube/balance/task.hpp"
#include "gridcube/platform/grid.hpp"
#include "gridcube/runtime/actor.hpp"

namespace gridcube::balance {

// Gives a wall-clock run real tasks, whose lengths are not known. Each rank has one. All its calls
// come from the rank's loop, and only the job runs on another thread.
//
// The policy places each task once. One that comes back unfinished is held on rank 0 and offered to
// single PEs, which take it only if they are idle.
class RealTasks {
 public:
  struct Offer {
    std::int32_t task;
    PeId pe;
  };
  struct Orders {
    std::vector<Offer> offers;
    // So many held tasks are not to count as work that keeps the PEs busy.
    std::size_t parked = 0;
    // Submit no more tasks, and call `halt` on every rank.
    bool halt = false;
  };

  // What the tasks need goes with them to another rank.
  virtual void pack(std::span<const Task> tasks, std::vector<std::byte>& cargo) = 0;
  virtual void unpack(std::span<const Task> tasks, std::span<const std::byte> cargo) = 0;

  virtual decltype(Work::job) job_for(const Task& task, bool offered) = 0;
  // Of the job that has just ended. Never empty.
  virtual std::span<const std::byte> outcome() const = 0;
  virtual void halt() = 0;

  // The rest on rank 0 only. Gives whether the task is finished; if not, it is now held. An empty
  // outcome means that an offer found the PE busy.
  virtual bool on_returned(std::int32_t task, PeId pe, std::span<const std::byte> outcome) = 0;
  // `unfinished` tasks have been submitted, the held ones among them.
  virtual Orders take_orders(std::size_t unfinished) = 0;
  virtual double expected_instructions() const = 0;
  // About once a second.
  virtual void on_tick() = 0;

 protected:
  ~RealTasks() = default;
};

}  // namespace gridcube::balance
