// The calls that start, mark and end a recording.
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "replay/recorder/call.hpp"
#include "runtime/shared_cores.hpp"

using namespace gridcube::replay;

namespace {

#ifdef OPEN_MPI
constexpr bool is_built_with_open_mpi = true;
#else
constexpr bool is_built_with_open_mpi = false;
#endif

gridcube::MpichYield* mpich_yield = nullptr;

long crowded_ranks() {
  const char* ranks = std::getenv(crowded_variable);
  return ranks != nullptr ? std::atol(ranks) : 0;
}

// Another MPI's handles mean nothing to ours, and its first call would crash.
void refuse_another_mpi() {
  const auto check = [](dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
    const std::string_view name = basename(library->dlpi_name);
    if (!name.starts_with("libmpi.") && !name.starts_with("libmpich.") &&
        !name.starts_with("libmpi_gnu") && !name.starts_with("libmpi_intel"))
      return 0;
    void* handle = dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    const bool is_open_mpi = dlsym(handle, "ompi_mpi_comm_world") != nullptr;
    if (is_open_mpi == is_built_with_open_mpi &&
        dlsym(handle, "PMPI_Get_version") == dlsym(RTLD_DEFAULT, "PMPI_Get_version"))
      return 0;
    std::fprintf(stderr,
                 "gridcube: the program uses %s, which is not the MPI that gridcube was built "
                 "with.\nRebuild one of them with the other's MPI.\n",
                 library->dlpi_name);
    _exit(2);
  };
  dl_iterate_phdr(check, nullptr);
}

template <class Init>
int start(Init init) {
  refuse_another_mpi();
  // One of MPI_Init and MPI_Init_thread may call the other.
  if (this_thread.is_in_mpi) return init();
  this_thread.is_in_mpi = true;
  const int own_slack_ns = prctl(PR_GET_TIMERSLACK);
  gridcube::relax_timers(crowded_ranks());
  const int result = init();
  prctl(PR_SET_TIMERSLACK, own_slack_ns);
  if (const char* spool = std::getenv(spool_variable); spool != nullptr && result == MPI_SUCCESS) {
    const std::string path = spool;
    // A child process is not this rank, even if it is an MPI program.
    unsetenv(spool_variable);
    if (crowded_ranks() > 0) mpich_yield = new gridcube::MpichYield;
    active_recorder = new Recorder(path);
  }
  this_thread = {};
  return result;
}

template <class Real>
int finish(const Call& call, Real real) {
  call->finish();
  active_recorder = nullptr;
  delete mpich_yield;
  gridcube::relax_timers(crowded_ranks());
  return real();
}

}  // namespace

GRIDCUBE_DEFINE(MPI_Init, (int* argc, char*** argv)) {
  return start([&] { return GRIDCUBE_NEXT(MPI_Init)(argc, argv); });
}

GRIDCUBE_DEFINE(MPI_Init_thread, (int* argc, char*** argv, int required, int* provided)) {
  return start([&] { return GRIDCUBE_NEXT(MPI_Init_thread)(argc, argv, required, provided); });
}

GRIDCUBE_WRAP(Finalize, (), (), finish(call, real))

GRIDCUBE_WRAP(Pcontrol, (const int level, ...), (level), (call->mark(level), real()))

// The launcher may kill the wrapper before it can say this.
GRIDCUBE_DEFINE(MPI_Abort, (MPI_Comm comm, int errorcode)) {
  if (active_recorder != nullptr) {
    std::fprintf(stderr,
                 "gridcube: the program called MPI_Abort with %d, so no recording is made.\n",
                 errorcode);
  }
  return GRIDCUBE_NEXT(MPI_Abort)(comm, errorcode);
}

// A loop that polls and yields is waiting, though the yield takes as long as some work.
extern "C" [[gnu::visibility("default")]] int sched_yield() noexcept {
  static const auto next = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "sched_yield"));
  this_thread.gave_way = true;
  return next();
}
