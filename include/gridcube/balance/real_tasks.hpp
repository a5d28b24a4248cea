#pragma once

#include <span>
#include <vector>

#include "gridcube/balance/task.hpp"
#include "gridcube/platform/grid.hpp"
#include "gridcube/runtime/actor.hpp"

namespace gridcube::balance {

// Gives a wall-clock run real tasks, whose lengths are not known. Each rank has one. All its calls
// come from the rank's loop, and only the job runs on another thread.
class RealTasks {
 public:
  // What the tasks need goes with them to another rank.
  virtual void pack(std::span<const Task> tasks, std::vector<std::byte>& cargo) = 0;
  virtual void unpack(std::span<const Task> tasks, std::span<const std::byte> cargo) = 0;

  virtual decltype(Work::job) job_for(const Task& task) = 0;
  // Of the job that has just ended.
  virtual std::span<const std::byte> outcome() const = 0;

  // These three on rank 0 only; the last about once a second.
  virtual void on_finished(std::int32_t task, std::span<const std::byte> outcome) = 0;
  virtual double expected_instructions() const = 0;
  virtual void on_tick() = 0;

 protected:
  ~RealTasks() = default;
};

}  // namespace gridcube::balance
