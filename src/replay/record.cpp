#include "gridcube/replay/record.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <random>
#include <thread>

#include "core/digest.hpp"
#include "core/file_watch.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/world.hpp"
#include "replay/pack.hpp"
#include "replay/recordings.hpp"
#include "runtime/launcher.hpp"

namespace gridcube::replay {
namespace {

namespace fs = std::filesystem;

std::string value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// The same on every rank of one launch. Launches differ in it, if their launcher names them.
std::string launch_key(const fs::path& file) {
  return digest_of(file.string() + value_of("PMIX_NAMESPACE") + value_of("SLURM_JOB_ID") +
                   value_of("SLURM_STEP_ID"));
}

std::uint64_t random_id() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

// It lies beside this library, both when built and when installed.
fs::path recorder_library() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&launch_key), &own);
  fs::path library = fs::absolute(own.dli_fname).parent_path() / "libgridcube-record.so";
  if (!fs::exists(library) || library.string().find_first_of(": ") != std::string::npos) {
    throw run_failed("cannot preload {}.\nInstall it under a path with no blank or colon.",
                     library.string());
  }
  return library;
}

// OpenMP's threads spin while they wait for each other, which on shared cores would be taken for
// work.
bool may_crowd_threads() {
  const int threads = std::atoi(value_of("OMP_NUM_THREADS").c_str());
  const auto own_cores = static_cast<int>(Site::here().cores.size());
  return launcher_ranks_here() * (threads > 0 ? threads : own_cores) >
         static_cast<int>(std::thread::hardware_concurrency());
}

struct Ending {
  int status = 0;
  // The launcher or the user ended it, and so knows.
  bool was_told_to = false;
};

Ending run_preloaded(std::span<const std::string> command, const fs::path& spool) {
  const char* others = std::getenv("LD_PRELOAD");
  const std::string preload =
      recorder_library().string() + (others != nullptr ? fmt::format(":{}", others) : "");
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const bool is_crowded = launcher_crowds_cores();
  const pid_t child = fork();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    setenv("LD_PRELOAD", preload.c_str(), 1);
    setenv(spool_variable, spool.c_str(), 1);
    if (is_crowded) {
      setenv(crowded_variable, std::to_string(launcher_ranks_here()).c_str(), 1);
      tune_for_one_host();
    }
    if (may_crowd_threads()) setenv("OMP_WAIT_POLICY", "passive", 0);
    execvp(arguments[0], arguments.data());
    _exit(127);
  }
  // Launchers signal the whole process group, so only the signals that end it need passing on.
  Ending ending;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    int signal = 0;
    sigwait(&awaited, &signal);
    if (signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
      ending.was_told_to = kill(child, signal) == 0;
  }
  ending.status = exit_status(status);
  return ending;
}

Record describe_command(std::span<const std::string> command, const FileWatch& watch) {
  std::string line;
  for (const std::string& word : command) line += (line.empty() ? "" : " ") + shell_quote(word);
  return Record{}
      .set("program", fs::path(command[0]).filename().string())
      .set("command_line", line)
      .set("digest_command", digest_of_contents(watch.inputs()))
      .set("omp_num_threads", value_of("OMP_NUM_THREADS"))
      .set("version", GRIDCUBE_VERSION);
}

void refuse_misuse(const SpoolHeader& header) {
  // Under another MPI's launcher, each copy of a program runs as a job of its own.
  if (const int launched = launcher_ranks().value_or(header.ranks); launched != header.ranks)
    throw run_failed(
        "{} ranks were launched, but the program saw {}, so no recording is made.\nBuild it with "
        "the MPI that launches it, or give srun the --mpi that it needs.",
        launched, header.ranks);
  if (header.has_second_program)
    throw bad_input(
        "the command ran more than one MPI program, so no recording is made.\nRecord each by "
        "itself.");
}

std::string why_unrecorded(const std::string& program, const SpoolHeader& header, int status) {
  if (status == 127 && header.ranks == 0)
    return fmt::format("{} could not be started", quote(program));
  if (header.ranks == 0)
    return fmt::format("{} never called MPI_Init through a shared MPI library", quote(program));
  return fmt::format(
      "rank {} {} before MPI_Finalize", header.rank,
      status > 128 && status - 128 < NSIG
          ? fmt::format("died of signal {} ({})", status - 128, strsignal(status - 128))
          : fmt::format("exited with {}", status));
}

}  // namespace

int record(std::span<const std::string> command, fs::path file, bool replace) {
  const bool is_named = !file.empty();
  const std::uint64_t id = random_id();
  const fs::path folder =
      fs::absolute(is_named ? file : "record").parent_path() /
      fmt::format(".gridcube-{}.spool", launch_key(is_named ? file.string() : command[0]));
  file = fs::absolute(is_named ? file : fs::path(fmt::format("record-{:08x}.h5", id >> 32)));
  // Only to learn at once whether it can be written.
  std::ignore = PendingFile(file, replace);
  const fs::path spool = spool_path(folder, id);
  std::error_code ignored;
  fs::create_directory(folder, ignored);

  const bool is_first = launcher_rank() == 0;
  FileWatch watch([&] { return is_first ? files_named_by(command) : FileNames{}; });
  const Ending ending = run_preloaded(command, spool);
  const SpoolHeader header = read_spool_header(spool);
  // Rank 0 may have packed and removed every spool by now. If it could not, it says so.
  if (!is_first && header.ranks == 0) return ending.status;
  if (!header.is_finalized) {
    fs::remove_all(folder, ignored);
    if (!ending.was_told_to)
      fmt::print(stderr, "gridcube: {}, so no recording is made.\n",
                 why_unrecorded(command[0], header, ending.status));
    return ending.status != 0 ? ending.status : 1;
  }
  if (!is_first || header.rank != 0) {
    // A failing status makes the launcher kill rank 0, which must first finish the recording.
    for (int waited = 0; ending.status != 0 && waited < 6000 && fs::exists(spool, ignored);
         ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds{100});
    return ending.status;
  }
  Record about;
  try {
    refuse_misuse(header);
    watch.after_launch();
    RecordingWriter writer(file, replace);
    about = pack(spool, describe_command(command, watch), writer);
  } catch (...) {
    fs::remove_all(folder, ignored);
    throw;
  }
  fs::remove(folder, ignored);
  if (!is_named) fmt::print(stderr, "gridcube: the recording is {}\n", file.string());
  if (const auto why = why_refused(about))
    fmt::print(stderr, "gridcube: a replay of this recording will be refused: {}.\n", *why);
  return ending.status;
}

}  // namespace gridcube::replay
