#include "farm/interruption_watch.hpp"

#include <unistd.h>

#include <atomic>

namespace gridcube::farm {
namespace {

constexpr std::array interruptions{SIGINT, SIGTERM, SIGHUP};
std::atomic<const InterruptionWatch*> present_watch = nullptr;

}  // namespace

InterruptionWatch::InterruptionWatch(std::function<void(pid_t)> notice)
    : notice_(std::move(notice)) {
  present_watch = this;
  for (const int number : interruptions) {
    sigaction(number, nullptr, &before_[number]);
    if (before_[number].sa_handler == SIG_IGN) continue;
    struct sigaction ours = before_[number];
    ours.sa_sigaction = on_signal;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(number, &ours, nullptr);
  }
}

InterruptionWatch::~InterruptionWatch() {
  for (const int number : interruptions) sigaction(number, &before_[number], nullptr);
}

void InterruptionWatch::on_signal(int number, siginfo_t* origin, void* context) {
  const InterruptionWatch& watch = *present_watch;
  // A handler may pass the signal on to another thread.
  if (origin->si_pid != getpid()) watch.notice_(origin->si_pid);
  const struct sigaction& before = watch.before_[number];
  if ((before.sa_flags & SA_SIGINFO) != 0) return before.sa_sigaction(number, origin, context);
  if (before.sa_handler != SIG_DFL) return before.sa_handler(number);
  sigaction(number, &before, nullptr);
  std::raise(number);
}

}  // namespace gridcube::farm
