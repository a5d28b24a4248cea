#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "replay/event.hpp"
#include "replay/recorder/interpose.hpp"
#include "replay/recorder/request_variables.hpp"
#include "replay/recorder/thread_clock.hpp"

namespace gridcube::replay {

// Appends one rank's events to its spool file, through a buffer of fixed size.
class Recorder {
 public:
  struct Communicator {
    std::int32_t number = 0;
    // The same on all its members, with no message between them.
    std::uint64_t identity = 0;
    std::uint64_t children = 0;
    std::vector<int> world_ranks;
  };

  // What a request does each time that it is started.
  struct Operation {
    Event event;
    std::shared_ptr<Communicator> communicator;
    bool persistent = false;
    // While it is active. A receive's event is filled in only once its match is known.
    std::int64_t position = -1;
  };

  static void start();
  static void finish();

  std::int64_t add(Event event);
  std::shared_ptr<Communicator> find(MPI_Comm handle);
  // A new communicator, made by a collective call on `parent`, or else by its members alone.
  void derive(MPI_Comm parent, MPI_Comm made, MPI_Comm same_members, bool by_all_of_parent);
  void forget(MPI_Comm handle) { communicators_.erase(handle); }

  // `peer` is a rank in the communicator.
  Operation message(Op op, MPI_Comm handle, int peer, int tag, std::int64_t bytes);
  // A receive or probe that has returned.
  void matched(Op op, MPI_Comm handle, const MPI_Status& status);
  void begin(Operation& operation);
  // `how` is `wait` or `test`. Gives that event's position, or -1 if there is nothing to wait for.
  std::int64_t end(Operation& operation, const MPI_Status& status, Op how);

  // `request` has just been given its handle.
  void remember(const MPI_Request* request, Operation operation);
  void restart(MPI_Request old_handle, const MPI_Request* request);
  void complete(MPI_Request handle, Variable variable, const MPI_Status& status, Op how);
  void forget(MPI_Request handle, Variable variable);
  // The program waits on `variable`, which holds `handle`. If a test has completed its request,
  // then that was luck, and this is where a slower network would block.
  void move_test_here(MPI_Request handle, Variable variable);

 private:
  friend class Call;
  friend void note_unmodelled(const char* call);

  // Open MPI gives one handle to all requests that are complete at once, such as small sends.
  using Requests = std::multimap<std::pair<MPI_Request, Variable>, Operation>;

  struct PassedTest {
    std::int64_t request = 0;
    std::int64_t position = 0;
    std::int64_t serial = 0;
  };

  void write(const void* data, std::size_t bytes, std::int64_t offset);
  void flush();
  // Replaces an earlier event, but for its CPU time.
  void amend(std::int64_t position, Event event);
  Requests::iterator find_request(MPI_Request handle, Variable variable);
  void remember_test(Variable variable, std::int64_t request, std::int64_t position);

  int file_ = -1;
  SpoolHeader header_;
  std::vector<Event> buffer_;
  std::int64_t flushed_ = 0;
  std::int64_t next_request_ = 1;
  std::int32_t next_communicator_ = 1;
  std::unordered_map<MPI_Comm, std::shared_ptr<Communicator>> communicators_;
  Requests requests_;
  // Those whose variables have had no other request since.
  std::unordered_map<Variable, PassedTest> passed_tests_;
  std::int64_t tests_passed_ = 0;
  std::unordered_map<std::uint64_t, std::uint64_t> groups_made_;

  ThreadClock clock_;
  std::int64_t left_mpi_at_ = 0;
  std::int64_t unrecorded_cpu_ns_ = 0;
  std::int64_t reading_cost_ns_ = 0;
  bool last_call_was_idle_ = false;
};

// Lasts for one wrapper, and keeps the time inside MPI out of the recording. It is false in calls
// that MPI makes itself, and when nothing is being recorded.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  explicit operator bool() const { return recorder_ != nullptr; }
  Recorder* operator->() const { return recorder_; }

 private:
  Recorder* recorder_ = nullptr;
};

std::int64_t bytes_in(int count, MPI_Datatype type);

}  // namespace gridcube::replay
