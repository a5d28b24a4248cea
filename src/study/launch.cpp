#include "study/launch.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/signals.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"
#include "runtime/launcher.hpp"

namespace gridcube::study {
namespace {

using namespace std::chrono_literals;

// TERM comes first, since a launcher that is killed leaves its ranks running.
void end_group(pid_t group, const HeldSignals& signals) {
  kill(-group, SIGTERM);
  const Duration deadline = real_now() + 10s;
  while (waitpid(-group, nullptr, WNOHANG) >= 0) {
    if (real_now() > deadline) kill(-group, SIGKILL);
    signals.wait(20ms);
  }
}

}  // namespace

std::string launcher_of(const Point& point) {
  std::string launcher = point.launcher;
  if (launcher.empty()) {
    const bool crowded = std::getenv("SLURM_JOB_ID") == nullptr &&
                         point.ranks * point.threads > std::ssize(Site::here().cores);
    launcher = mpirun(crowded) + (crowded ? " --bind-to none" : "");
    if (point.threads > 1 && !crowded)
      launcher += fmt::format(
          " {}{}", is_open_mpi() ? "--map-by slot:PE=" : "--bind-to core:", point.threads);
  }
  return fmt::format("{} -n {}", launcher, point.ranks);
}

std::string describe_timeout(const Point& point) {
  return fmt::format("It was ended at its timeout of {}.",
                     format_seconds(to_seconds(point.timeout.value())));
}

void launch(const Point& point, const std::string& script, const std::filesystem::path& log) {
  const HeldSignals signals{SIGCHLD};
  // So that a launcher whose shell has gone can still be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t shell = start_copy(log, [&] {
    setpgid(0, 0);
    setenv("OMP_NUM_THREADS", std::to_string(point.threads).c_str(), 1);
    return execlp("bash", "bash", "-e", "-o", "pipefail", "-c", script.c_str(), nullptr);
  });
  setpgid(shell, shell);
  const Duration deadline = real_now() + point.timeout.value_or(end_of_time);
  int status = 0;
  while (waitpid(shell, &status, WNOHANG) == 0) {
    const int signal = signals.wait(std::max(deadline - real_now(), Duration{}));
    const bool is_late = signal == 0 && real_now() >= deadline;
    if (!is_late && (signal == 0 || signal == SIGCHLD)) continue;
    end_group(shell, signals);
    throw run_failed("{}", is_late ? describe_timeout(point) : "It was interrupted.");
  }
  if (exit_status(status) != 0) throw run_failed("It exited with status {}.", exit_status(status));
}

}  // namespace gridcube::study
