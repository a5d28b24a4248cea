#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>

namespace gridcube {

// Runs `work` in a copy of this single-threaded process, with its output appended to `log`. The
// copy exits with what `work` returns, and is terminated if this process ends first.
pid_t start_copy(const std::filesystem::path& log, const std::function<int()>& work);

// A shell's convention: 128 plus the signal, if one ended it.
int exit_status(int wait_status);

// Runs a command line in `sh` with no input, and gives its exit status.
int run_shell(const std::string& command, const std::filesystem::path& log);

// The last of a log, as text.
std::string tail_of(const std::filesystem::path& log, std::size_t bytes);

std::filesystem::path own_program();

// A new folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace gridcube
