#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "replay/recorder/operation.hpp"
#include "replay/recorder/request_variables.hpp"
#include "replay/recorder/sites.hpp"
#include "replay/recorder/spool_writer.hpp"
#include "replay/recorder/thread_clock.hpp"

namespace gridcube::replay {

// Turns one rank's calls into events. Its wrappers reach it through a `Call`.
class Recorder {
 public:
  struct Window {
    Communicator communicator;
    bool is_between_fences = false;
  };
  struct File {
    Communicator communicator;
    // The recorder's own, on which the ranks meet before they are timed.
    MPI_Comm meeting = MPI_COMM_NULL;
  };

  explicit Recorder(std::string spool);
  void finish();

  // Gives its position.
  std::int64_t add(Event event);
  // Makes the replay refuse the recording, and name the present call.
  void refuse(const char* why = "");
  void note_groups_by_node() { spool_.header.groups_by_node = true; }
  // As MPI_Pcontrol does.
  void mark(int level);
  // The present call's time so far is forgotten, or else counts as a file's.
  void restart_clock() { clock_.lap(); }
  void count_as_io();

  Communicator& find(MPI_Comm handle);
  // One with the same members, for a call that all of them make.
  Communicator copy(Communicator& parent);
  void duplicate(MPI_Comm parent, MPI_Comm made);
  // All of the parent made it, or else its members alone.
  void derive(MPI_Comm parent, MPI_Comm made, bool by_all_of_parent);
  void forget(MPI_Comm handle) { communicators_.erase(handle); }
  // `peer` is a rank in the communicator.
  static Operation message(Op op, const Communicator& on, int peer, int tag, std::int64_t bytes);

  void begin(Operation& operation);
  // `how` is `wait` or `test`. Gives that event's position, or -1 if there is nothing to wait for.
  std::int64_t end(Operation& operation, const MPI_Status& status, Op how);
  // In the call that began it.
  void end_blocking(Operation& operation, const MPI_Status& status);

  // `request` has just been given its handle.
  void remember(const MPI_Request* request, Operation operation);
  void restart(MPI_Request old_handle, const MPI_Request* request);
  void complete(MPI_Request handle, Variable variable, const MPI_Status& status, Op how);
  // The program frees it. True if the recorder keeps it instead, to learn what it receives.
  bool adopt_or_forget(MPI_Request handle, Variable variable);
  // The program waits on `variable`, which holds `handle`. If a test has completed its request,
  // then that was luck, and this is where a slower network would block.
  void move_test_here(MPI_Request handle, Variable variable);
  // The program has seen that it is complete, and leaves it to a later wait.
  void observe(MPI_Request handle, const MPI_Status& status);

  std::unordered_map<MPI_Win, Window> windows;
  std::unordered_map<MPI_File, File> files;

 private:
  friend class Call;

  // MPI gives one handle to all requests that are complete at once, such as small sends.
  using Requests = std::multimap<std::pair<MPI_Request, Variable>, Operation>;

  struct PassedTest {
    std::int64_t request = 0;
    std::int64_t position = 0;
    std::int64_t serial = 0;
  };

  struct Caller {
    const char* call = "MPI_Init";
    const void* address = nullptr;
    // Looked up by the call's first event.
    std::int32_t site = 0;
  };

  void write(const Event& event, std::int64_t interruptions = 0);
  // False if it matched nothing.
  bool note_match(Operation& receive, const MPI_Status& status);
  Requests::iterator find_request(MPI_Request handle, Variable variable);
  void remember_test(Variable variable, std::int64_t request, std::int64_t position);
  // Whether the program has just polled some request twice with nothing in between.
  bool has_spun() const { return interval_.idle_polls() >= std::ssize(requests_); }
  void settle_adopted();
  void settle_open_receives();

  SpoolWriter spool_;
  Sites sites_;
  Caller first_caller_;
  Caller* caller_ = &first_caller_;
  std::int32_t open_regions_ = 0;

  std::int32_t next_communicator_ = 1;
  std::unordered_map<MPI_Comm, Communicator> communicators_;
  std::unordered_map<std::uint64_t, std::uint64_t> groups_made_;

  std::int64_t next_request_ = 1;
  Requests requests_;
  std::vector<std::pair<MPI_Request, Operation>> adopted_;
  std::size_t adopted_after_settling_ = 0;
  // Those whose variables have had no other request since.
  std::unordered_map<Variable, PassedTest> passed_tests_;
  std::int64_t tests_passed_ = 0;

  // Taken only if threads may call MPI at once.
  std::mutex mutex_;
  bool needs_lock_ = false;
  std::int64_t turn_ = 1;
  bool last_thread_has_left_ = true;
  Interval interval_;
  std::int64_t unwritten_polling_ns_ = 0;
  ThreadClock clock_;
};

}  // namespace gridcube::replay
