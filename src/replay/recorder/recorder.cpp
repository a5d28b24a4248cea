// A recording's start and end, and its events' times.
#include "replay/recorder/recorder.hpp"

#include <cstdio>
#include <cstring>
#include <numeric>

#include "replay/recorder/call.hpp"

namespace gridcube::replay {
namespace {

SpoolHeader describe_job() {
  SpoolHeader header;
  PMPI_Comm_size(MPI_COMM_WORLD, &header.ranks);
  PMPI_Comm_rank(MPI_COMM_WORLD, &header.rank);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  std::string_view(version.data(), std::strcspn(version.data(), "\n"))
      .copy(header.mpi_library.data(), header.mpi_library.size() - 1);
  return header;
}

}  // namespace

Recorder::Recorder(std::string spool) : spool_(std::move(spool), describe_job()) {
  own_turn = turn_;
  int level = 0;
  PMPI_Query_thread(&level);
  needs_lock_ = level == MPI_THREAD_MULTIPLE;
  std::vector<int> everyone(spool_.header.ranks);
  std::iota(everyone.begin(), everyone.end(), 0);
  communicators_[MPI_COMM_WORLD].world_ranks =
      std::make_shared<const std::vector<int>>(std::move(everyone));
  derive(MPI_COMM_WORLD, MPI_COMM_SELF, false);
  restart_clock();
}

void Recorder::finish() {
  add({});
  settle_open_receives();
  const ThreadClock::Threading threading = clock_.threading();
  spool_.header.computes_in_threads = threading.computes_in_threads;
  spool_.header.threads_shared_cores = threading.shared_cores;
  spool_.finish(sites_.lines());
  // Rank 0 so learns where the others' spools are, and that they are whole.
  const std::uint64_t id = spool_.id();
  std::vector<std::uint64_t> ids(spool_.header.rank == 0 ? spool_.header.ranks : 0);
  PMPI_Gather(&id, 1, MPI_UINT64_T, ids.data(), 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  spool_.append_ids(ids);
}

void Recorder::refuse(const char* why) {
  auto& first = spool_.header.unmodelled;
  if (first[0] == '\0') std::snprintf(first.data(), first.size(), "%s%s", caller_->call, why);
}

void refuse_call(const char* name) {
  const Call call(name, nullptr, CallKind::plain);
  if (call) call->refuse();
}

void Recorder::write(const Event& event, std::int64_t interruptions) {
  clock_.discount_io(spool_.add({event, interruptions}));
}

std::int64_t Recorder::add(Event event) {
  const auto [spent, polling_ns] = interval_.take();
  event.continues_call = caller_->site != 0;
  if (caller_->site == 0) caller_->site = sites_.number_of(caller_->call, caller_->address);
  const auto write_idle = [&](Idle kind, std::int64_t length_ns) {
    Event idle = idle_event(kind, length_ns);
    idle.site = caller_->site;
    if (length_ns > 0) write(idle);
  };
  write_idle(Idle::sleep, spent.sleep_ns);
  write_idle(Idle::file, spent.file_ns);
  write_idle(Idle::crowded_threads, spent.crowded_threads_ns);
  // Only its sum matters, and an event for each short loop would be a waste.
  constexpr std::int64_t least_written_polling_ns = 1'000'000;
  unwritten_polling_ns_ += polling_ns;
  if (unwritten_polling_ns_ >= least_written_polling_ns)
    write_idle(Idle::polling, std::exchange(unwritten_polling_ns_, 0));
  event.cpu_ns = spent.cpu_ns;
  event.site = caller_->site;
  write(event, spent.interruptions);
  return spool_.events() - 1;
}

void Recorder::count_as_io() { interval_.add({.file_ns = clock_.lap().total_ns()}); }

// The standard gives 0 and 1 their meaning, and 2 another. IPM ends a nested region with -1.
void Recorder::mark(int level) {
  if (level > 1) return;
  open_regions_ = level == 0 ? 0 : std::max(open_regions_ + (level > 0 ? 1 : -1), 0);
  add({.op = Op::mark, .tag = open_regions_ > 0 ? 1 : 0});
}

}  // namespace gridcube::replay
