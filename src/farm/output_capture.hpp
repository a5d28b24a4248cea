#pragma once

#include "farm/descriptor.hpp"
#include "farm/ending.hpp"
#include "gridcube/core/time.hpp"

namespace gridcube::farm {

// Gives each command two pipes of its own, and copies them to the end of the rank's two files. A
// command that had the files themselves could truncate them, by opening /dev/stdout.
class OutputCapture {
 public:
  OutputCapture(const std::filesystem::path& folder, int rank);

  // The ends for the command to write to.
  std::array<Descriptor, 2> begin();
  // Whether any process can still write.
  bool is_open() const { return pipes_[0].is_open() || pipes_[1].is_open(); }
  // Waits up to `patience` for output or its end. Gives whether either came.
  bool copy(Duration patience);
  // Of what has come since `begin`.
  std::array<Extent, 2> extents() const;

 private:
  std::array<AppendedFile, 2> files_;
  std::array<Descriptor, 2> pipes_;
  std::array<std::int64_t, 2> starts_{};
  std::string block_;
};

}  // namespace gridcube::farm
