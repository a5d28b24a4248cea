#include "runtime/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace gridcube {

// std::atomic's wait has no time-out and does not work between processes.
void Doorbell::ring() {
  ++rings_;
  if (sleepers_.load() != 0) syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

void Doorbell::sleep(std::uint32_t rings_seen, Duration longest) {
  const timespec limit{longest / std::chrono::seconds{1},
                       (longest % std::chrono::seconds{1}).count()};
  ++sleepers_;
  syscall(SYS_futex, &rings_, FUTEX_WAIT, rings_seen, &limit, nullptr, 0);
  --sleepers_;
}

}  // namespace gridcube
