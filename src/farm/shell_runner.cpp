#include "farm/shell_runner.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "gridcube/core/process.hpp"

namespace gridcube::farm {
namespace {

using namespace std::chrono_literals;

// With the launcher's state, a command that uses MPI would take itself for one of our ranks.
bool belongs_to_launcher(std::string_view variable) {
  const auto starts = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(
        prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
  };
  return starts({"OMPI_", "PMIX_", "PMI_", "PRTE_", "HWLOC_COMPONENTS=", "SLURM_STEP", "SLURM_PMI",
                 "SLURM_PROCID=", "SLURM_LOCALID=", "SLURM_MPI_TYPE=", "GRIDCUBE_TASK=",
                 "GRIDCUBE_TRY=", "GRIDCUBE_RANK="}) &&
         !starts({"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_MCA_btl", "OMPI_MCA_oob_tcp_if_"});
}

int open_or_throw(const std::filesystem::path& file, int flags) {
  const int descriptor = open(file.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0)
    throw run_failed("cannot open {}: {}.\nAll ranks must share the journal's folder.",
                     file.string(), std::strerror(errno));
  return descriptor;
}

}  // namespace

std::filesystem::path output_file(const std::filesystem::path& folder, int rank, int stream) {
  return folder / fmt::format("{}.{}", rank, stream == 0 ? "out" : "err");
}

ShellRunner::ShellRunner(const std::filesystem::path& folder, int rank,
                         std::optional<Duration> timeout, int retries)
    : rank_(rank),
      timeout_(timeout),
      retries_(retries),
      no_input_(open_or_throw("/dev/null", O_RDONLY)) {
  for (const int stream : {0, 1})
    outputs_[stream] =
        open_or_throw(output_file(folder, rank, stream), O_WRONLY | O_CREAT | O_APPEND);
  // The first two change with each try.
  environment_ = {"GRIDCUBE_TASK=", "GRIDCUBE_TRY=", fmt::format("GRIDCUBE_RANK={}", rank)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!belongs_to_launcher(*variable)) environment_.emplace_back(*variable);
  }
}

ShellRunner::~ShellRunner() {
  kill_group();
  for (const int descriptor : {outputs_[0], outputs_[1], no_input_}) close(descriptor);
}

pid_t ShellRunner::spawn(const std::string& command, int input, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, outputs_[0], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, outputs_[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  std::vector<char*> variables;
  for (std::string& variable : environment_) variables.push_back(variable.data());
  variables.push_back(nullptr);
  const std::array<const char*, 4> arguments{"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &actions, &attributes,
                                const_cast<char* const*>(arguments.data()), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw run_failed("cannot start a shell: {}.", std::strerror(error));
  return child;
}

void ShellRunner::keep_guard_alive() {
  if (guard_ != 0 && waitpid(guard_, nullptr, WNOHANG) == 0) return;
  // Commands inherit these from this thread, and should find them as in any shell.
  const sched_param priority{};
  sched_setscheduler(0, SCHED_OTHER, &priority);
  prctl(PR_SET_TIMERSLACK, Duration{50us}.count());

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw run_failed("cannot make a pipe: {}.", std::strerror(errno));
  guard_ = spawn("trap '' HUP INT TERM USR1; read -r _; kill -KILL 0", ends[0], 0);
  close(ends[0]);
  close(std::exchange(lifeline_, ends[1]));
}

void ShellRunner::kill_group() {
  if (guard_ == 0) return;
  kill(-guard_, SIGKILL);
  waitpid(std::exchange(guard_, 0), nullptr, 0);
  close(std::exchange(lifeline_, -1));
}

int ShellRunner::await(pid_t child) {
  int status = 0;
  const auto ends_within = [&](Duration limit) {
    for (const Duration start = real_now(); waitpid(child, &status, WNOHANG) == 0;) {
      if (real_now() - start > limit) return false;
      std::this_thread::sleep_for(std::min<Duration>((real_now() - start) / 16, 20ms));
    }
    return true;
  };
  if (!timeout_) {
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
  } else if (!ends_within(*timeout_)) {
    kill(-guard_, SIGTERM);
    const bool ended = ends_within(2s);
    kill(-guard_, SIGKILL);
    if (!ended && kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
    return Ending::timed_out;
  }
  return exit_status(status);
}

Ending ShellRunner::run(std::int64_t id, const std::string& command,
                        const std::stop_token& cancelled) {
  Ending ending{.rank = rank_};
  do {
    environment_[0] = fmt::format("GRIDCUBE_TASK={}", id);
    environment_[1] = fmt::format("GRIDCUBE_TRY={}", ++ending.tries);
    keep_guard_alive();
    for (const int stream : {0, 1})
      ending.output[stream].offset = lseek(outputs_[stream], 0, SEEK_END);
    const Duration started = real_now();
    const pid_t child = spawn(command, no_input_, guard_);
    {
      const std::stop_callback on_cancel(cancelled, [group = guard_] { kill(-group, SIGKILL); });
      ending.status = await(child);
    }
    ending.seconds = to_seconds(real_now() - started);
    if (ending.status == Ending::timed_out) kill_group();
    for (const int stream : {0, 1})
      ending.output[stream].bytes =
          lseek(outputs_[stream], 0, SEEK_END) - ending.output[stream].offset;
  } while (ending.status != 0 && ending.tries <= retries_ && !cancelled.stop_requested());
  return ending;
}

}  // namespace gridcube::farm
