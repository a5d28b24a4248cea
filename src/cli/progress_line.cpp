#include "cli/progress_line.hpp"

#include <unistd.h>

#include <algorithm>

namespace gridcube::cli {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(Duration quiet)
    : is_terminal_(isatty(STDERR_FILENO) != 0), next_(is_terminal_ ? 0s : quiet) {}

ProgressLine::~ProgressLine() {
  if (is_terminal_ && has_shown_) std::fputs("\033[K", stderr);
}

void ProgressLine::show(std::string_view text) {
  const Duration elapsed = real_now() - started_;
  if (elapsed < next_) return;
  next_ = elapsed + (is_terminal_ ? 50ms : std::clamp<Duration>(elapsed / 4, 1s, 5min));
  fmt::print(stderr, "{}{}", text, is_terminal_ ? "\033[K\r" : "\n");
  has_shown_ = true;
}

}  // namespace gridcube::cli
