#pragma once

#include "replay/recorder/recorder.hpp"
// After mpi.h, whose version it reads.
#include "replay/recorder/interpose.hpp"

namespace gridcube::replay {

// Never destroyed, since a program may call MPI from its own exit handlers.
inline Recorder* active_recorder = nullptr;

struct ThreadState {
  bool may_leave_untimed(const void* site) const {
    constexpr int most_in_a_row = 255;
    return site == untimed_site && untimed_polls < most_in_a_row && !is_in_mpi;
  }

  // Instead of a `Call`. One follows only if the poll finds something.
  template <class Real>
  int poll_untimed(Real real) {
    ++untimed_polls;
    is_in_mpi = true;
    const int result = real();
    is_in_mpi = false;
    return result;
  }

  bool is_in_mpi = false;
  // These are since its last `Call`.
  bool gave_way = false;
  int untimed_polls = 0;
  const void* untimed_site = nullptr;
};
inline thread_local ThreadState this_thread;
// Equals the recorder's while this thread is the last that made a call. An address would not do,
// since a new thread may get that of one that has ended.
inline thread_local std::int64_t own_turn = 0;

// Lasts for one wrapper, and keeps the time inside MPI out of the recording. It is false in calls
// that MPI makes itself, and when nothing is being recorded.
class Call {
 public:
  Call(const char* name, const void* return_address, CallKind kind)
      : caller_{name, return_address} {
    if (this_thread.is_in_mpi || active_recorder == nullptr) return;
    recorder_ = active_recorder;
    this_thread.is_in_mpi = true;
    lock();
    const bool is_same_thread = recorder_->turn_ == own_turn;
    recorder_->last_thread_has_left_ = false;
    recorder_->interval_.enter(is_same_thread ? recorder_->clock_.lap() : take_over(), kind,
                               return_address, this_thread.gave_way, this_thread.untimed_polls);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() {
    if (recorder_ == nullptr) return;
    const bool is_in_working_loop = recorder_->interval_.leave(recorder_->clock_.lap());
    recorder_->last_thread_has_left_ = true;
    this_thread = {.untimed_site = is_in_working_loop ? caller_.address : nullptr};
    if (recorder_->needs_lock_) recorder_->mutex_.unlock();
  }

  explicit operator bool() const { return recorder_ != nullptr; }
  Recorder* operator->() const { return recorder_; }

  // Other threads may make calls while `real` runs.
  template <class Real>
  int unlocked(Real real) const {
    if (!recorder_->needs_lock_) return real();
    recorder_->mutex_.unlock();
    const int result = real();
    lock();
    if (recorder_->turn_ == own_turn) return result;
    const bool was_computing = recorder_->last_thread_has_left_;
    const Lap meanwhile = take_over();
    if (was_computing) recorder_->interval_.add(meanwhile);
    recorder_->last_thread_has_left_ = false;
    return result;
  }

  // Gives `result`. What a call that failed has sent or received is not known.
  int checked(int result) const {
    if (result != MPI_SUCCESS) recorder_->refuse(" that failed");
    return result;
  }

  // `real` does `operation`, and then `status` has a receive's match, or `request` its handle.
  template <class Real>
  int perform(Form form, Operation operation, Real real, const MPI_Request* request,
              const MPI_Status* status = nullptr) const {
    operation.is_persistent = form == Form::persistent;
    if (!operation.is_persistent) recorder_->begin(operation);
    const int result = checked(real());
    if (form == Form::blocking) {
      recorder_->end_blocking(operation, status != nullptr ? *status : MPI_Status{});
    } else {
      recorder_->remember(request, std::move(operation));
    }
    return result;
  }

  // Making a communicator, a window or a file takes its members about as long as a barrier.
  static Operation barrier(const Communicator& on) { return {{Op::barrier, on.number}}; }

 private:
  void lock() const {
    if (recorder_->needs_lock_) recorder_->mutex_.lock();
    recorder_->caller_ = &caller_;
  }

  Lap take_over() const {
    own_turn = ++recorder_->turn_;
    recorder_->spool_.header.calls_from_threads = true;
    return recorder_->clock_.take_over();
  }

  Recorder* recorder_ = nullptr;
  mutable Recorder::Caller caller_;
};

// The recorder needs a status also where the program ignores it.
class KeptStatus {
 public:
  explicit KeptStatus(MPI_Status*& given) {
    if (given == MPI_STATUS_IGNORE) given = &own_;
  }

 private:
  MPI_Status own_{};
};

}  // namespace gridcube::replay
