#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/database.hpp"
#include "farm/command_list.hpp"
#include "farm/shell_runner.hpp"

namespace gridcube::farm {

inline constexpr DatabaseFormat journal_format{"journal", 0x4743464a, 1};

// Beside the journal: the ranks' output, the lock, and the measured durations.
std::filesystem::path output_folder(const std::filesystem::path& journal);

// What has ended, kept by rank 0 alone. A thread commits in batches, so that no rank waits for the
// disk.
class Journal {
 public:
  // Throws if another farm is using it, or made it in another working folder.
  explicit Journal(const std::filesystem::path& file);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // For each command that is recorded as done, the seconds that it took. Ids follow the list as it
  // is now.
  std::vector<std::optional<double>> find_done(const std::vector<ShellCommand>& commands);

  // `command` outlives the journal.
  void add(const ShellCommand& command, const Ending& ending);
  // Throws if a commit has failed.
  void check();
  void close();

 private:
  void commit_in_batches(const std::stop_token& closing);

  int lock_ = -1;
  std::optional<Database> database_;
  std::mutex mutex_;
  std::condition_variable_any closed_;
  std::vector<std::pair<const ShellCommand*, Ending>> uncommitted_;
  std::exception_ptr failure_;
  std::jthread writer_;
};

}  // namespace gridcube::farm
