#include "gridcube/replay/record.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "core/file_watch.hpp"
#include "core/line_reader.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/world.hpp"
#include "replay/event_codec.hpp"

namespace gridcube::replay {
namespace {

namespace fs = std::filesystem;

// The same on every rank of one launch.
std::string job_key() {
  const char* job = std::getenv("PMIX_NAMESPACE");
  return fmt::format("{:08x}", checksum_of(job != nullptr ? job : std::to_string(getpid())));
}

// It lies beside this library, both when built and when installed.
fs::path recorder_library() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&job_key), &own);
  fs::path library = fs::absolute(own.dli_fname).parent_path() / "libgridcube-record.so";
  if (!fs::exists(library) || library.string().find_first_of(": ") != std::string::npos) {
    throw run_failed("cannot preload {}.\nInstall it under a path with no blank or colon.",
                     library.string());
  }
  return library;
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
  const pid_t child = fork();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    setenv("LD_PRELOAD", preload.c_str(), 1);
    setenv(spool_variable, spool.c_str(), 1);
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

SpoolHeader read_header(std::istream& spool) {
  SpoolHeader header;
  spool.read(reinterpret_cast<char*>(&header), sizeof header);
  header.unmodelled.back() = '\0';
  header.mpi_library.back() = '\0';
  return header;
}

void pack(const fs::path& folder, int ranks, std::span<const std::string> command,
          const std::string& digest, const fs::path& file, bool replace) {
  StreamWriter writer(file, replace);
  std::string unmodelled;
  std::string mpi_library;
  std::int64_t count = 0;
  std::vector<Event> events(1 << 15);
  std::vector<std::uint8_t> bytes;
  for (int rank = 0; rank < ranks; ++rank) {
    std::ifstream spool(folder / std::to_string(rank), std::ios::binary);
    const SpoolHeader header = read_header(spool);
    if (header.finalized == 0)
      throw run_failed(
          "rank {}'s events did not reach {}.\nAll ranks must be recorded, and share that folder.",
          rank, folder.string());
    if (unmodelled.empty() && header.unmodelled[0] != '\0')
      unmodelled = fmt::format("{} on rank {}", header.unmodelled.data(), rank);
    if (rank == 0) mpi_library = header.mpi_library.data();
    writer.start_stream();
    while (const std::size_t read = spool
                                        .read(reinterpret_cast<char*>(events.data()),
                                              std::ssize(events) * std::streamsize{sizeof(Event)})
                                        .gcount() /
                                    sizeof(Event)) {
      bytes.clear();
      for (const Event& event : std::span(events).first(read)) encode(event, bytes);
      writer.append(bytes);
      count += static_cast<std::int64_t>(read);
    }
  }
  std::string line;
  for (const std::string& word : command) line += (line.empty() ? "" : " ") + shell_quote(word);
  writer.publish(Record{}
                     .set("ranks", ranks)
                     .set("events", count)
                     .set("program", fs::path(command[0]).filename().string())
                     .set("command_line", line)
                     .set("digest_command", digest)
                     .set("unmodelled", unmodelled)
                     .set("mpi_library", mpi_library)
                     .set("version", GRIDCUBE_VERSION));
}

// Under another Open MPI's launcher, each copy of a program runs as a job of its own.
void refuse_unjoined(int ranks) {
  const char* launched = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (launched == nullptr || std::atoi(launched) == ranks) return;
  throw run_failed(
      "{} ranks were launched, but the program saw {}, so no recording is made.\nBuild it with the "
      "Open MPI that launches it.",
      launched, ranks);
}

std::string why_unrecorded(const std::string& program, const SpoolHeader& header, int status) {
  if (status == 127 && header.ranks == 0)
    return fmt::format("{} could not be started", quote(program));
  if (header.ranks == 0)
    return fmt::format("{} never called MPI_Init through a shared Open MPI library",
                       quote(program));
  return fmt::format(
      "rank {} {} before MPI_Finalize", launcher_rank(),
      status > 128 && status - 128 < NSIG
          ? fmt::format("died of signal {} ({})", status - 128, strsignal(status - 128))
          : fmt::format("exited with {}", status));
}

}  // namespace

int record(std::span<const std::string> command, fs::path file, bool replace) {
  const int rank = launcher_rank();
  const bool named = !file.empty();
  file = fs::absolute(named ? file : fs::path(fmt::format("record-{}.h5", job_key())));
  // Only to learn at once whether it can be written.
  std::ignore = PendingFile(file, replace);
  const fs::path folder = file.parent_path() / fmt::format(".gridcube-{}.spool", job_key());
  const fs::path spool = folder / std::to_string(rank);
  std::error_code ignored;
  fs::create_directory(folder, ignored);
  fs::remove(spool, ignored);

  FileWatch watch([&] { return rank == 0 ? files_named_by(command) : FileNames{}; });
  const Ending ending = run_preloaded(command, spool);
  std::ifstream own(spool, std::ios::binary);
  // Rank 0 may have packed and removed every spool by now. If it could not, it says so.
  if (rank != 0 && !own) return ending.status;
  const SpoolHeader header = read_header(own);
  if (header.finalized == 0) {
    fs::remove_all(folder, ignored);
    const bool speaks = !ending.was_told_to && (header.ranks > 0 || rank == 0);
    if (speaks)
      fmt::print(stderr, "gridcube: {}, so no recording is made.\n",
                 why_unrecorded(command[0], header, ending.status));
    return ending.status != 0 ? ending.status : 1;
  }
  if (rank != 0) {
    // A failing status makes the launcher kill rank 0, which must first finish the recording.
    for (int waited = 0; ending.status != 0 && waited < 6000 && fs::exists(folder, ignored);
         ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds{100});
    return ending.status;
  }
  try {
    refuse_unjoined(header.ranks);
    watch.after_launch();
    pack(folder, header.ranks, command, digest_of_contents(watch.inputs()), file, replace);
  } catch (...) {
    fs::remove_all(folder, ignored);
    throw;
  }
  fs::remove_all(folder, ignored);
  if (!named) fmt::print(stderr, "gridcube: the recording is {}\n", file.string());
  return ending.status;
}

}  // namespace gridcube::replay
