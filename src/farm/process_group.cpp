#include "farm/process_group.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include "gridcube/core/error.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/time.hpp"

namespace gridcube::farm {
namespace {

// `streams` become its standard input, output and error. Group 0 is a new one.
pid_t spawn_bash(const std::string& line, std::span<const std::string> environment,
                 std::array<int, 3> streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {0, 1, 2})
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  std::vector<const char*> variables;
  for (const std::string& variable : environment) variables.push_back(variable.c_str());
  variables.push_back(nullptr);
  // Without --norc it reads ~/.bashrc on ranks that were started through ssh, and on no others.
  const std::array<const char*, 6> arguments{"bash", "--norc", "-c", "--", line.c_str(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/bash", &actions, &attributes,
                                const_cast<char* const*>(arguments.data()),
                                const_cast<char* const*>(variables.data()));
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw run_failed("cannot start /bin/bash: {}.", std::strerror(error));
  return child;
}

}  // namespace

ProcessGroup::ProcessGroup() : no_input_(open("/dev/null", O_RDWR | O_CLOEXEC)) {}

ProcessGroup::~ProcessGroup() {
  if (group_ != 0) signal(SIGKILL);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void ProcessGroup::keep_guard_alive() {
  pollfd line{lifeline_.number(), 0, 0};
  // A KILL that ended the last command may be ending the guard too.
  if (lifeline_.is_open() && status_ != 128 + SIGKILL && poll(&line, 1, 0) == 0) return;
  // Commands inherit these from this thread, and should find them as in any shell.
  const sched_param priority{};
  sched_setscheduler(0, SCHED_OTHER, &priority);
  prctl(PR_SET_TIMERSLACK, Duration{std::chrono::microseconds{50}}.count());

  // The guard is left an orphan, so that having no children means that a command is over.
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  Pipe lifeline;
  const Pipe answer;
  group_ =
      spawn_bash("trap '' HUP INT TERM USR1; { read -r _; kill -KILL 0; } <&0 & echo $!", {},
                 {lifeline.read_end.number(), answer.write_end.number(), no_input_.number()}, 0);
  int status = 0;
  while (waitpid(group_, &status, 0) < 0 && errno == EINTR) {
  }
  std::array<char, 32> digits{};
  if (status != 0 || read(answer.read_end.number(), digits.data(), digits.size() - 1) <= 0)
    throw run_failed("cannot start the process that guards a rank's commands.");
  guard_ = static_cast<pid_t>(std::strtol(digits.data(), nullptr, 10));
  lifeline_ = std::move(lifeline.write_end);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void ProcessGroup::start(const std::string& line, std::span<const std::string> environment, int out,
                         int err) {
  keep_guard_alive();
  status_.reset();
  shell_ = spawn_bash(line, environment, {no_input_.number(), out, err}, group_);
}

bool ProcessGroup::reap(int options) {
  for (int status = 0;;) {
    const pid_t child = waitpid(-1, &status, options);
    if (child <= 0) return child == 0 || errno == EINTR;
    if (child != shell_) continue;
    status_ = exit_status(status);
    shell_ = 0;
    options = WNOHANG;
  }
}

void ProcessGroup::await_shell() {
  while (!status_ && reap(0)) {
  }
}

std::optional<int> ProcessGroup::shell_status() {
  if (!status_) reap(WNOHANG);
  return status_;
}

bool ProcessGroup::has_ended() {
  return !reap(WNOHANG) || (status_ && groups_of_children().empty());
}

// Programs such as `timeout` and `mpirun` make groups of their own.
std::vector<pid_t> ProcessGroup::groups_of_children() const {
  std::vector<pid_t> groups;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (process == 0 || process == guard_ || getsid(process) != getsid(0)) continue;
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    std::istringstream after_name(line.substr(line.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    if (after_name >> state >> parent >> group && parent == getpid() && group != getpgrp())
      groups.push_back(group);
  }
  return groups;
}

void ProcessGroup::signal(int number) {
  for (const pid_t group : groups_of_children()) {
    if (group != group_) kill(-group, number);
  }
  kill(-group_, number);
  if (number == SIGKILL) lifeline_ = Descriptor();
}

void ProcessGroup::kill_at_once() const {
  for (const pid_t group : {group_.load(), shell_.load()}) {
    if (group != 0) kill(-group, SIGKILL);
  }
}

bool ProcessGroup::includes(pid_t process) const { return getpgid(process) == group_; }

}  // namespace gridcube::farm
