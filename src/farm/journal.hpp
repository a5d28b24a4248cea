#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/database.hpp"
#include "farm/command_list.hpp"
#include "farm/descriptor.hpp"
#include "farm/ending.hpp"

namespace gridcube::farm {

inline constexpr DatabaseFormat journal_format{"journal", 0x4743464a, 2};
// The status of a command that was running when its rank died, and has not been failed for it.
inline constexpr int cut_short_status = -1;

// Beside the journal: the ranks' output and logs, the lock, and the measured durations.
std::filesystem::path output_folder(const std::filesystem::path& journal);

// What earlier runs made of a command.
struct Past {
  // If it succeeded.
  std::optional<double> seconds;
  // How often in a row its rank has died under it, and under how many commands ranks died then.
  int crashes = 0;
  int suspects = 0;
};

// What has ended, kept by rank 0 alone. A thread commits in batches, so that no rank waits for the
// disk.
class Journal {
 public:
  // Throws if another farm is using it, or made it in another working folder.
  explicit Journal(const std::filesystem::path& file);

  // Makes this the list that the journal's ids and output belong to, and gives each command's past.
  std::vector<Past> take_up(const CommandList& list);
  // It keeps its count of crashes.
  void fail_for_crashes(const ShellCommand& command);

  // `command` outlives the journal.
  void add(const ShellCommand& command, const Ending& ending);
  // Throws if a commit has failed.
  void check();
  // Once no rank is running commands.
  void close();

 private:
  void recover_from_rank_logs();
  void commit_in_batches(const std::stop_token& closing);

  std::filesystem::path folder_;
  Descriptor lock_;
  Database database_;
  std::mutex mutex_;
  std::condition_variable_any closed_;
  std::vector<std::pair<const ShellCommand*, Ending>> uncommitted_;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace gridcube::farm
