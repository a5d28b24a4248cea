#pragma once

#include <functional>

#include "farm/command_list.hpp"
#include "farm/descriptor.hpp"
#include "farm/ending.hpp"

namespace gridcube::farm {

// What one rank starts and ends, written as it happens. If the farm is cut short, it holds what the
// journal had not yet heard of, and which command was running.
class RankLog {
 public:
  RankLog(const std::filesystem::path& folder, int rank);

  void note_start(const ShellCommand& command, const Ending& so_far);
  // One that is `not_run` was called off.
  void note_end(const Ending& ending);
  // This rank was told to end, so its command is not to blame. Safe in a signal handler.
  void note_interruption() const;

 private:
  AppendedFile file_;
};

// Visits each command that succeeded, and as `killed_its_rank` each whose rank died under it
// without being told to end.
void read_rank_logs(const std::filesystem::path& folder,
                    const std::function<void(const ShellCommand&, const Ending&)>& visit);
void remove_rank_logs(const std::filesystem::path& folder);

}  // namespace gridcube::farm
