#include "runtime/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace gridcube {
namespace {

std::string name_for(unsigned key) { return fmt::format("/gridcube-{:08x}", key); }

}  // namespace

std::shared_ptr<void> map_shared_memory(unsigned key, std::size_t bytes) {
  const int descriptor = shm_open(name_for(key).c_str(), O_CREAT | O_RDWR, 0600);
  if (descriptor < 0) return nullptr;
  // Its pages are claimed now, since a write that found /dev/shm full would kill the process.
  const bool sized = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) == 0;
  void* memory =
      sized ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (memory == MAP_FAILED) return nullptr;
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

void unlink_shared_memory(unsigned key) { shm_unlink(name_for(key).c_str()); }

Error no_shared_memory() {
  return run_failed("cannot share memory between ranks.\nCheck /dev/shm on every host.");
}

}  // namespace gridcube
