#pragma once

#include <mpi.h>
#include <sched.h>
#include <sys/prctl.h>

#include <thread>

// What MPI needs where ranks share cores. The recorder links nothing of ours, so this is inline.
namespace gridcube {

// MPI_Init and MPI_Finalize poll with short sleeps. Stretching those lets 250 ranks start on two
// cores in a third of the time; with a core for each rank it would only delay them.
inline void relax_timers(long ranks_here) {
  constexpr long slack_ns = 20'000'000;
  if (ranks_here > 4L * std::thread::hardware_concurrency()) prctl(PR_SET_TIMERSLACK, slack_ns);
}

// Open MPI yields while it waits, but MPICH spins, and each message then takes a time slice. Since
// 4.3 it has a hook in its progress loop, which can yield for it. This must end before
// MPI_Finalize, which waits for the hook to end.
class MpichYield {
 public:
#if MPICH_NUMVERSION >= 40300300
  MpichYield() {
    ++users_;
    PMPIX_Async_start(
        [](MPIX_Async_thing /*unused*/) -> int {
          if (users_ == 0) return MPIX_ASYNC_DONE;
          sched_yield();
          return MPIX_ASYNC_NOPROGRESS;
        },
        nullptr, MPIX_STREAM_NULL);
  }
#else
  MpichYield() { ++users_; }
#endif
  MpichYield(const MpichYield&) = delete;
  MpichYield& operator=(const MpichYield&) = delete;
  ~MpichYield() { --users_; }

 private:
  static inline int users_ = 0;
};

}  // namespace gridcube
