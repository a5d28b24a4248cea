#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "cli/arguments.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/stop_request.hpp"

namespace gridcube::cli {
namespace {

volatile std::sig_atomic_t speaks_for_all = 0;
volatile std::sig_atomic_t waits_for_root = 0;

void say(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

// It waits for no run to notice, since a launcher kills its ranks a second after it warns them.
void on_interrupt(int signal) {
  // The main thread holds these signals back while it writes.
  if (gettid() != getpid()) return void(tgkill(getpid(), getpid(), signal));
  const PendingFile::Interrupted file = PendingFile::on_interrupt();
  if (speaks_for_all != 0) {
    say("\ngridcube: interrupted");
    if (file.had_draft)
      say(file.kept_as != nullptr ? "; the runs that had ended are in "
                                  : "; no result file was written");
    if (file.kept_as != nullptr) say(file.kept_as);
    say(".\n");
  }
  // The first rank to end has the others killed, and rank 0 may still be saving.
  if (waits_for_root != 0) sleep(1);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int report(const Error& error) {
  if (speaks_for_all != 0) fmt::print(stderr, "gridcube: {}\n", error.what());
  // The launcher answers the other ranks' exit with a signal.
  speaks_for_all = 0;
  return error.fault() == Fault::bad_input ? 2 : 1;
}

int run(World& world, std::span<char*> arguments) try {
  Invocation invocation{world};
  world.together([&] {
    load_plugins(arguments);
    std::vector commands{balance_command(),  paper_command(),      bench_command(),
                         route_command(),    topology_command(),   calibrate_command(),
                         validate_command(), schedule_command(),   record_command(),
                         replay_command(),   farm_command(),       output_command(),
                         study_command(),    report_command(),     ranks_command(),
                         export_command(),   extrapolate_command()};
    for (Command& command : reserve_commands()) commands.push_back(std::move(command));

    if (const Command* command = parse_arguments(commands, arguments, invocation))
      command->run(invocation);
  });
  return invocation.status;
} catch (...) {
  // Before the world ends: once any rank has exited, the launcher kills the rest.
  return report(current_error());
}

}  // namespace
}  // namespace gridcube::cli

int main(int argc, char** argv) try {
  using namespace gridcube;
  cli::speaks_for_all = launcher_rank() == 0 ? 1 : 0;
  cli::waits_for_root = launcher_rank() == 0 ? 0 : 1;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, cli::on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // Slurm's warning. Without SA_RESTART, so that it also ends a wait.
  struct sigaction warning {};
  warning.sa_handler = [](int /*signal*/) { request_stop(); };
  sigaction(SIGUSR1, &warning, nullptr);
  World world(argc < 2 || argv[1] != cli::record_name);
  return cli::run(world, std::span(argv, argc));
} catch (...) {
  return gridcube::cli::report(gridcube::current_error());
}
