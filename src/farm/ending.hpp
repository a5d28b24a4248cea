#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <filesystem>

namespace gridcube::farm {

// Part of a rank's output file.
struct Extent {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

// How a try of a command ended.
struct Ending {
  enum class Cause { not_run, exited, timed_out, background_timed_out, killed_its_rank };

  // As in timeout(1).
  static constexpr int timed_out_status = 124;
  // As for a process that got KILL.
  static constexpr int killed_status = 137;

  Cause cause = Cause::not_run;
  int status = 0;
  // With this one.
  int tries = 0;
  int rank = 0;
  double seconds = 0;
  // Standard output, then standard error.
  std::array<Extent, 2> output;
};

inline std::filesystem::path output_file(const std::filesystem::path& folder, int rank,
                                         int stream) {
  return folder / fmt::format("{}.{}", rank, stream == 0 ? "out" : "err");
}

}  // namespace gridcube::farm
