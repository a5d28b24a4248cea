#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "farm/descriptor.hpp"

namespace gridcube::farm {

// The processes of one command after another: a shell and all that it starts. This process adopts
// those that outlive the shell, and so can tell when the last has ended. A guard within the group
// kills it once this process is gone, even by `kill -9`.
class ProcessGroup {
 public:
  ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  void start(const std::string& line, std::span<const std::string> environment, int out, int err);

  void await_shell();
  // These two do not wait.
  std::optional<int> shell_status();
  // Processes that have started a session of their own do not count.
  bool has_ended();

  void signal(int number);
  // These two are safe on any thread and in a signal handler.
  void kill_at_once() const;
  bool includes(pid_t process) const;

 private:
  void keep_guard_alive();
  // Gives whether this process still has children.
  bool reap(int options);
  std::vector<pid_t> groups_of_children() const;

  Descriptor no_input_;
  Descriptor lifeline_;
  pid_t guard_ = 0;
  std::atomic<pid_t> group_ = 0;
  std::atomic<pid_t> shell_ = 0;
  std::optional<int> status_;
};

}  // namespace gridcube::farm
