#include "replay/recorder/recorder.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <numeric>
#include <string_view>
#include <utility>

#include "gridcube/core/random.hpp"

namespace gridcube::replay {
namespace {

constexpr std::size_t buffered_events = 4096;
// A test may stay a test once this many others have passed after it.
constexpr std::int64_t remembered_tests = 1 << 16;

// Never destroyed, since a program may call MPI from its own exit handlers.
Recorder* active = nullptr;
thread_local bool is_recorded_thread = false;
thread_local int depth = 0;

// Another MPI's handles mean nothing to ours, and its first call would crash.
void refuse_another_mpi() {
  const auto check = [](dl_phdr_info* library, std::size_t /*size*/, void* /*unused*/) {
    const std::string_view name = basename(library->dlpi_name);
    if (!name.starts_with("libmpi.") && !name.starts_with("libmpich") &&
        !name.starts_with("libmpi_gnu") && !name.starts_with("libmpi_intel"))
      return 0;
    void* handle = dlopen(library->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (dlsym(handle, "ompi_mpi_comm_world") != nullptr &&
        dlsym(handle, "PMPI_Get_version") == dlsym(RTLD_DEFAULT, "PMPI_Get_version"))
      return 0;
    std::fprintf(stderr,
                 "gridcube: the program uses %s, which is not the MPI that gridcube was built "
                 "with.\nRebuild one of them with the other's Open MPI.\n",
                 library->dlpi_name);
    _exit(2);
  };
  dl_iterate_phdr(check, nullptr);
}

}  // namespace

std::int64_t bytes_in(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return count * size;
}

void note_unmodelled(const char* call) {
  static std::once_flag first;
  if (active == nullptr || (depth > 1 && is_recorded_thread)) return;
  std::call_once(first, [&] {
    std::snprintf(active->header_.unmodelled.data(), active->header_.unmodelled.size(), "%s", call);
  });
}

Call::Call() {
  if (depth++ > 0 || active == nullptr) return;
  if (!is_recorded_thread) {
    note_unmodelled("MPI from a second thread");
    return;
  }
  recorder_ = active;
  // A loop that does nothing but poll is waiting, and must not be replayed as work.
  constexpr std::int64_t longest_spin_ns = 2000;
  const std::int64_t now_ns = recorder_->clock_.now_ns();
  const std::int64_t cost_ns = recorder_->clock_.has_just_asked() ? recorder_->reading_cost_ns_ : 0;
  const std::int64_t gap_ns = std::max<std::int64_t>(now_ns - recorder_->left_mpi_at_ - cost_ns, 0);
  if (!std::exchange(recorder_->last_call_was_idle_, true) || gap_ns > longest_spin_ns)
    recorder_->unrecorded_cpu_ns_ += gap_ns;
}

Call::~Call() {
  --depth;
  if (recorder_ != nullptr) recorder_->left_mpi_at_ = recorder_->clock_.now_ns();
}

void Recorder::start() {
  const char* spool = std::getenv(spool_variable);
  if (spool == nullptr || active != nullptr) return;
  active = new Recorder;
  is_recorded_thread = true;
  // Exclusive, since a second program under the same wrapper would overwrite the first.
  active->file_ = open(spool, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  active->buffer_.reserve(buffered_events);
  PMPI_Comm_size(MPI_COMM_WORLD, &active->header_.ranks);
  static_assert(MPI_MAX_LIBRARY_VERSION_STRING <= sizeof(SpoolHeader::mpi_library));
  int length = 0;
  PMPI_Get_library_version(active->header_.mpi_library.data(), &length);
  active->write(&active->header_, sizeof(SpoolHeader), 0);
  auto& world = active->communicators_[MPI_COMM_WORLD] = std::make_shared<Communicator>();
  world->world_ranks.resize(active->header_.ranks);
  std::iota(world->world_ranks.begin(), world->world_ranks.end(), 0);
  active->derive(MPI_COMM_WORLD, MPI_COMM_SELF, MPI_COMM_SELF, false);

  std::array<std::int64_t, 31> costs{};
  for (std::int64_t& cost : costs) {
    const std::int64_t before = active->clock_.ask();
    cost = active->clock_.ask() - before;
  }
  std::sort(costs.begin(), costs.end());
  active->reading_cost_ns_ = costs[costs.size() / 2];
  active->left_mpi_at_ = active->clock_.ask();
}

void Recorder::finish() {
  {
    const Call call;
    if (!call) return;
    call->add({});
  }
  Recorder* recorder = std::exchange(active, nullptr);
  recorder->flush();
  recorder->header_.finalized = 1;
  recorder->write(&recorder->header_, sizeof(SpoolHeader), 0);
  close(recorder->file_);
  // Once rank 0's program has ended, every spool is then whole.
  PMPI_Barrier(MPI_COMM_WORLD);
}

void Recorder::write(const void* data, std::size_t bytes, std::int64_t offset) {
  errno = ENOSPC;
  if (file_ < 0 || pwrite(file_, data, bytes, offset) == static_cast<ssize_t>(bytes)) return;
  // The program goes on. Its spool is never marked as whole, so no recording is made.
  std::fprintf(stderr, "gridcube: cannot write %s: %s.\n", std::getenv(spool_variable),
               std::strerror(errno));
  close(std::exchange(file_, -1));
}

void Recorder::flush() {
  write(buffer_.data(), buffer_.size() * sizeof(Event),
        static_cast<std::int64_t>(sizeof(SpoolHeader) + flushed_ * sizeof(Event)));
  flushed_ += std::ssize(buffer_);
  buffer_.clear();
}

std::int64_t Recorder::add(Event event) {
  if (buffer_.size() == buffered_events) flush();
  event.cpu_ns = std::exchange(unrecorded_cpu_ns_, 0);
  last_call_was_idle_ = false;
  buffer_.push_back(event);
  return flushed_ + std::ssize(buffer_) - 1;
}

void Recorder::amend(std::int64_t position, Event event) {
  if (position >= flushed_) {
    event.cpu_ns = buffer_[position - flushed_].cpu_ns;
    buffer_[position - flushed_] = event;
  } else {
    write(&event, offsetof(Event, cpu_ns),
          static_cast<std::int64_t>(sizeof(SpoolHeader) + position * sizeof(Event)));
  }
}

std::shared_ptr<Recorder::Communicator> Recorder::find(MPI_Comm handle) {
  if (const auto found = communicators_.find(handle); found != communicators_.end())
    return found->second;
  note_unmodelled("a communicator of unknown origin");
  return communicators_.at(MPI_COMM_WORLD);
}

void Recorder::derive(MPI_Comm parent, MPI_Comm made, MPI_Comm same_members,
                      bool by_all_of_parent) {
  const auto from = find(parent);
  const std::uint64_t serial = by_all_of_parent ? ++from->children : 0;
  if (made == MPI_COMM_NULL) return;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int size = 0;
  PMPI_Comm_group(same_members, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_size(group, &size);
  auto& child = communicators_[made] = std::make_shared<Communicator>(
      Communicator{next_communicator_++, mix(serial, from->identity), 0, std::vector<int>(size)});
  std::vector<int> own_ranks(size);
  std::iota(own_ranks.begin(), own_ranks.end(), 0);
  PMPI_Group_translate_ranks(group, size, own_ranks.data(), world, child->world_ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);

  for (const int member : child->world_ranks) {
    child->identity = mix(member, child->identity);
    add({.op = Op::part, .peer = member});
  }
  // Its members have all made the same number of such groups.
  if (!by_all_of_parent) child->identity = mix(++groups_made_[child->identity], child->identity);
  add({.op = Op::communicator,
       .communicator = child->number,
       .bytes = static_cast<std::int64_t>(child->identity)});
}

Recorder::Operation Recorder::message(Op op, MPI_Comm handle, int peer, int tag,
                                      std::int64_t bytes) {
  Operation operation{{op, 0, 0, tag, 0, bytes}, find(handle)};
  operation.event.communicator = operation.communicator->number;
  const std::vector<int>& members = operation.communicator->world_ranks;
  if (peer >= 0 && peer < std::ssize(members)) operation.event.peer = members[peer];
  if (peer == MPI_PROC_NULL) operation.event.op = Op::none;
  return operation;
}

void Recorder::matched(Op op, MPI_Comm handle, const MPI_Status& status) {
  add(message(op, handle, status.MPI_SOURCE, status.MPI_TAG, 0).event);
}

void Recorder::begin(Operation& operation) {
  operation.event.request = next_request_++;
  operation.position = add(operation.event.op == Op::receive ? Event{} : operation.event);
}

std::int64_t Recorder::end(Operation& operation, const MPI_Status& status, Op how) {
  const std::int64_t position = std::exchange(operation.position, -1);
  if (position < 0) return -1;
  if (operation.event.op == Op::receive) {
    int cancelled = 0;
    PMPI_Test_cancelled(&status, &cancelled);
    const std::vector<int>& members = operation.communicator->world_ranks;
    if (cancelled != 0 || status.MPI_SOURCE < 0 || status.MPI_SOURCE >= std::ssize(members))
      return -1;
    Event match = operation.event;
    match.peer = members[status.MPI_SOURCE];
    match.tag = status.MPI_TAG;
    amend(position, match);
  }
  return add({.op = how, .request = operation.event.request});
}

// The program may have copied the handle to another variable.
Recorder::Requests::iterator Recorder::find_request(MPI_Request handle, Variable variable) {
  const std::pair key{handle, variable};
  auto found = requests_.lower_bound(key);
  if (found != requests_.end() && found->first == key) return found;
  found = requests_.lower_bound({handle, 0});
  return found != requests_.end() && found->first.first == handle ? found : requests_.end();
}

void Recorder::remember(const MPI_Request* request, Operation operation) {
  passed_tests_.erase(variable_at(request));
  requests_.emplace(std::pair(*request, variable_at(request)), std::move(operation));
}

void Recorder::restart(MPI_Request old_handle, const MPI_Request* request) {
  const auto found = find_request(old_handle, variable_at(request));
  if (found == requests_.end()) return;
  Operation operation = std::move(requests_.extract(found).mapped());
  begin(operation);
  remember(request, std::move(operation));
}

void Recorder::complete(MPI_Request handle, Variable variable, const MPI_Status& status, Op how) {
  const auto found = find_request(handle, variable);
  if (found == requests_.end() || found->second.position < 0) return;
  Operation& operation = found->second;
  passed_tests_.erase(variable);
  const std::int64_t position = end(operation, status, how);
  if (how == Op::test && position >= 0) remember_test(variable, operation.event.request, position);
  if (!operation.persistent) requests_.erase(found);
}

void Recorder::forget(MPI_Request handle, Variable variable) {
  passed_tests_.erase(variable);
  if (const auto found = find_request(handle, variable); found != requests_.end())
    requests_.erase(found);
}

void Recorder::remember_test(Variable variable, std::int64_t request, std::int64_t position) {
  passed_tests_[variable] = {request, position, ++tests_passed_};
  if (std::ssize(passed_tests_) < 2 * remembered_tests) return;
  std::erase_if(passed_tests_, [&](const auto& entry) {
    return entry.second.serial <= tests_passed_ - remembered_tests;
  });
}

void Recorder::move_test_here(MPI_Request handle, Variable variable) {
  if (passed_tests_.empty()) return;
  const auto test = passed_tests_.extract(variable);
  if (!test) return;
  if (handle != MPI_REQUEST_NULL) {
    // Only the same persistent request, not started again, can still be the one that was tested.
    const auto held = find_request(handle, variable);
    if (held == requests_.end() || held->second.event.request != test.mapped().request) return;
  }
  amend(test.mapped().position, {});
  add({.op = Op::wait, .request = test.mapped().request});
}

}  // namespace gridcube::replay

using gridcube::replay::Recorder;

GRIDCUBE_WRAP(Init, int* argc, char*** argv) {
  gridcube::replay::refuse_another_mpi();
  const int status = GRIDCUBE_REAL(Init)(argc, argv);
  Recorder::start();
  return status;
}

GRIDCUBE_WRAP(Init_thread, int* argc, char*** argv, int required, int* provided) {
  gridcube::replay::refuse_another_mpi();
  const int status = GRIDCUBE_REAL(Init_thread)(argc, argv, required, provided);
  Recorder::start();
  return status;
}

GRIDCUBE_WRAP(Finalize, void) {
  Recorder::finish();
  return GRIDCUBE_REAL(Finalize)();
}

// The launcher may kill the wrapper before it can say this.
GRIDCUBE_WRAP(Abort, MPI_Comm comm, int errorcode) {
  std::fprintf(stderr, "gridcube: the program called MPI_Abort with %d, so no recording is made.\n",
               errorcode);
  return GRIDCUBE_REAL(Abort)(comm, errorcode);
}
