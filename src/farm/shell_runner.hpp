#pragma once

#include <stop_token>

#include "farm/interruption_watch.hpp"
#include "farm/output_capture.hpp"
#include "farm/process_group.hpp"
#include "farm/rank_log.hpp"

namespace gridcube::farm {

// Runs one rank's commands in turn. A command has ended when all that it started has ended.
class ShellRunner {
 public:
  ShellRunner(const std::filesystem::path& folder, int rank, std::optional<Duration> timeout);

  // A command that is cancelled or interrupted is killed, and counts as `not_run`.
  Ending run(const ShellCommand& command, int try_number, const std::stop_token& cancelled);

 private:
  void start(const ShellCommand& command, Ending& ending);
  bool ends_within(std::optional<Duration> limit, std::int64_t id);
  void kill_all();
  void call_off();

  int rank_;
  std::optional<Duration> timeout_;
  // The farm's own variables come last.
  std::vector<std::string> environment_;
  OutputCapture output_;
  RankLog log_;
  ProcessGroup processes_;
  std::atomic<bool> called_off_ = false;
  InterruptionWatch watch_;
};

}  // namespace gridcube::farm
