#include "runtime/doorbell.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace gridcube {

// std::atomic's wait has no time-out and does not work between processes.
void Doorbell::ring() {
  ++rings_;
  if (sleeping_.load() != 0) syscall(SYS_futex, &rings_, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

void Doorbell::sleep(std::uint32_t rings_seen, Duration longest) {
  const timespec limit{longest / std::chrono::seconds{1},
                       (longest % std::chrono::seconds{1}).count()};
  sleeping_ = 1;
  syscall(SYS_futex, &rings_, FUTEX_WAIT, rings_seen, &limit, nullptr, 0);
  sleeping_ = 0;
}

std::shared_ptr<Doorbell[]> map_doorbells(const std::string& name, int count) {
  const std::size_t bytes = sizeof(Doorbell) * count;
  const int descriptor = shm_open(name.c_str(), O_CREAT | O_RDWR, 0600);
  const bool sized = descriptor >= 0 && ftruncate(descriptor, static_cast<off_t>(bytes)) == 0;
  void* memory =
      sized ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;

  close(descriptor);
  if (memory == MAP_FAILED) return nullptr;
  return {static_cast<Doorbell*>(memory), [bytes](Doorbell* bells) { munmap(bells, bytes); }};
}

void unlink_doorbells(const std::string& name) { shm_unlink(name.c_str()); }

}  // namespace gridcube
