#include "runtime/worker.hpp"

#include <pthread.h>
#include <sched.h>

#include <ctime>

namespace gridcube {

Worker::~Worker() {
  const std::lock_guard lock(mutex_);
  for (const Job& job : waiting_) job.cancel.request_stop();
}

void Worker::add(Job job) {
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& closing) { serve(closing); });
  }
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(job));
  }
  ++uncollected_;
  added_.notify_one();
}

void Worker::cancel(ActorId owner) {
  const std::lock_guard lock(mutex_);
  for (const Job& job : waiting_) {
    if (job.owner == owner) job.cancel.request_stop();
  }
}

std::vector<Worker::Job> Worker::collect() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  uncollected_ -= ended_.size();
  return std::exchange(ended_, {});
}

void Worker::serve(const std::stop_token& closing) {
  // A batch thread does not take the core on waking, so the loop first sends what it has posted.
  const sched_param priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);

  std::unique_lock lock(mutex_);
  while (added_.wait(lock, closing, [&] { return !waiting_.empty(); })) {
    Job& job = waiting_.front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      if (!job.cancel.stop_requested()) job.run(job.cancel.get_token());
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failure_ = failure;
    ended_.push_back(std::move(job));
    waiting_.pop_front();
    lock.unlock();
    doorbell_.ring();
    lock.lock();
  }
}

void burn_cpu(Duration length, const std::stop_token& cancelled) {
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + Duration{time.tv_nsec};
  };
  for (const Duration end = used() + length; used() < end && !cancelled.stop_requested();) {
  }
}

}  // namespace gridcube
