#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "cli/arguments.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/stop_request.hpp"

namespace gridcube::cli {
namespace {

volatile std::sig_atomic_t speaks_for_all = 0;

void on_interrupt(int signal) {
  const std::string_view text = PendingFile::discard_draft()
                                    ? "\ngridcube: interrupted; no result file was written.\n"
                                    : "\ngridcube: interrupted.\n";
  if (speaks_for_all != 0) std::ignore = write(STDERR_FILENO, text.data(), text.size());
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
    std::vector commands{balance_command(),  paper_command(),    bench_command(),
                         route_command(),    topology_command(), calibrate_command(),
                         schedule_command(), record_command(),   replay_command(),
                         farm_command(),     output_command(),   study_command(),
                         report_command(),   ranks_command(),    export_command()};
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
