#include "farm/rank_log.hpp"

#include <unistd.h>

#include <fstream>
#include <map>

#include "gridcube/core/limits.hpp"

namespace gridcube::farm {
namespace {

namespace fs = std::filesystem;

std::map<int, fs::path> rank_logs_in(const fs::path& folder) {
  std::map<int, fs::path> logs;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    const auto rank = static_cast<int>(std::strtol(entry.path().stem().c_str(), nullptr, 10));
    if (entry.path().filename() == fmt::format("{}.log", rank)) logs[rank] = entry.path();
  }
  return logs;
}

// Both give false for a record that was cut short.
bool read_start(std::istream& log, ShellCommand& command, Ending& ending) {
  std::int64_t length = -1;
  log >> command.id >> command.occurrence >> ending.tries >> ending.output[0].offset >>
      ending.output[1].offset >> length;
  if (log.get() != ' ' || length < 0 || length > limits::command_bytes) return false;
  command.text.resize(length);
  return log.read(command.text.data(), length).get() == '\n';
}

bool read_done(std::istream& log, Ending& ending) {
  return (log >> ending.seconds >> ending.output[0].bytes >> ending.output[1].bytes).get() == '\n';
}

void read_rank_log(int rank, const fs::path& file,
                   const std::function<void(const ShellCommand&, const Ending&)>& visit) {
  std::ifstream log(file, std::ios::binary);
  ShellCommand command;
  Ending ending{.cause = Ending::Cause::exited, .rank = rank};
  bool running = false;
  bool interrupted = false;
  for (std::string kind; log >> kind;) {
    if (kind == "interrupted") {
      interrupted = true;
      continue;
    }
    if (kind == "done" && read_done(log, ending) && running) visit(command, ending);
    running = kind == "start" && read_start(log, command, ending);
  }
  if (!running || interrupted) return;
  ending.cause = Ending::Cause::killed_its_rank;
  ending.status = Ending::killed_status;
  ending.seconds = 0;
  for (const int stream : {0, 1}) {
    std::error_code missing;
    const auto size = static_cast<std::int64_t>(
        fs::file_size(output_file(file.parent_path(), rank, stream), missing));
    ending.output[stream].bytes = std::max<std::int64_t>(size - ending.output[stream].offset, 0);
  }
  visit(command, ending);
}

}  // namespace

RankLog::RankLog(const fs::path& folder, int rank) : file_(folder / fmt::format("{}.log", rank)) {}

void RankLog::note_start(const ShellCommand& command, const Ending& so_far) {
  file_.append(fmt::format("start {} {} {} {} {} {} {}\n", command.id, command.occurrence,
                           so_far.tries, so_far.output[0].offset, so_far.output[1].offset,
                           command.text.size(), command.text));
}

void RankLog::note_end(const Ending& ending) {
  if (ending.cause != Ending::Cause::exited || ending.status != 0) return file_.append("undone\n");
  file_.append(fmt::format("done {} {} {}\n", ending.seconds, ending.output[0].bytes,
                           ending.output[1].bytes));
}

void RankLog::note_interruption() const {
  constexpr std::string_view record = "interrupted\n";
  std::ignore = write(file_.number(), record.data(), record.size());
}

void read_rank_logs(const fs::path& folder,
                    const std::function<void(const ShellCommand&, const Ending&)>& visit) {
  for (const auto& [rank, file] : rank_logs_in(folder)) read_rank_log(rank, file, visit);
}

void remove_rank_logs(const fs::path& folder) {
  for (const auto& [rank, file] : rank_logs_in(folder)) fs::remove(file);
}

}  // namespace gridcube::farm
