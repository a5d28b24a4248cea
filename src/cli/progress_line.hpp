#pragma once

#include <string_view>

#include "gridcube/core/time.hpp"

namespace gridcube::cli {

// On standard error. A terminal gets one line that is rewritten, and a pipe or a log gets whole
// lines, ever more rarely.
class ProgressLine {
 public:
  // A log gets no line in the first `quiet` of real time.
  explicit ProgressLine(Duration quiet);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::string_view text);

 private:
  bool is_terminal_;
  bool has_shown_ = false;
  Duration started_ = real_now();
  Duration next_;
};

}  // namespace gridcube::cli
