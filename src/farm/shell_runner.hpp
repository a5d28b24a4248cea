#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "gridcube/core/time.hpp"

namespace gridcube::farm {

// Part of a rank's output file.
struct Extent {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

// How a command's last try ended.
struct Ending {
  // As in timeout(1).
  static constexpr int timed_out = 124;

  int status = 0;
  int tries = 0;
  int rank = 0;
  double seconds = 0;
  // Standard output, then standard error.
  std::array<Extent, 2> output;
};

std::filesystem::path output_file(const std::filesystem::path& folder, int rank, int stream);

// Runs one rank's commands in turn. They append to the rank's two output files, and share a process
// group whose leader kills the group once this process is gone, even by `kill -9`.
class ShellRunner {
 public:
  ShellRunner(const std::filesystem::path& folder, int rank, std::optional<Duration> timeout,
              int retries);
  ShellRunner(const ShellRunner&) = delete;
  ShellRunner& operator=(const ShellRunner&) = delete;
  ~ShellRunner();

  Ending run(std::int64_t id, const std::string& command, const std::stop_token& cancelled);

 private:
  pid_t spawn(const std::string& command, int input, pid_t group);
  void keep_guard_alive();
  void kill_group();
  int await(pid_t child);

  int rank_;
  std::optional<Duration> timeout_;
  int retries_;
  std::array<int, 2> outputs_{-1, -1};
  int no_input_ = -1;
  std::vector<std::string> environment_;
  pid_t guard_ = 0;
  int lifeline_ = -1;
};

}  // namespace gridcube::farm
