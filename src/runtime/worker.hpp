#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "gridcube/runtime/actor.hpp"
#include "runtime/doorbell.hpp"

namespace gridcube {

// Runs jobs in turn on a thread of its own, so that the rank's loop keeps answering.
class Worker {
 public:
  struct Job {
    ActorId owner;
    Token token;
    decltype(Work::job) run;
    std::stop_source cancel{};
  };

  // `doorbell` rings when a job ends.
  explicit Worker(Doorbell& doorbell) : doorbell_(doorbell) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void add(Job job);
  void cancel(ActorId owner);
  // True until every job has been collected.
  bool busy() const { return uncollected_ > 0; }
  // The jobs that have ended. Rethrows what one threw.
  std::vector<Job> collect();

 private:
  void serve(const std::stop_token& closing);

  Doorbell& doorbell_;
  std::size_t uncollected_ = 0;
  std::mutex mutex_;
  std::condition_variable_any added_;
  // The first is running.
  std::deque<Job> waiting_;
  std::vector<Job> ended_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

// Keeps the calling thread busy for that much of its own CPU time.
void burn_cpu(Duration length, const std::stop_token& cancelled);

}  // namespace gridcube
