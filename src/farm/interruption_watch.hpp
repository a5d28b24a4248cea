#pragma once

#include <array>
#include <csignal>
#include <functional>

namespace gridcube::farm {

// While it lives, INT, TERM and HUP first call `notice` with their sender, and then do what they
// did before. `notice` must be safe in a signal handler. A process has one at a time.
class InterruptionWatch {
 public:
  explicit InterruptionWatch(std::function<void(pid_t)> notice);
  InterruptionWatch(const InterruptionWatch&) = delete;
  InterruptionWatch& operator=(const InterruptionWatch&) = delete;
  ~InterruptionWatch();

 private:
  static void on_signal(int number, siginfo_t* origin, void* context);

  std::function<void(pid_t)> notice_;
  std::array<struct sigaction, NSIG> before_{};
};

}  // namespace gridcube::farm
