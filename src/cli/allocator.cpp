// The program's own `new`. Large runs are bound by page faults and address translation, and most
// kernels give huge pages only to memory that asks for them.
#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

// The sanitizers bring their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

constexpr std::size_t huge_page = 2 << 20;
constexpr std::size_t small_page = 4 << 10;

// Left to itself the threshold creeps up, and large freed blocks then stay in the process.
[[maybe_unused]] const int fixed_threshold = mallopt(M_MMAP_THRESHOLD, huge_page);
// Without this, each run of a sweep gives its few megabytes back and faults them in again.
[[maybe_unused]] const int kept_when_free = mallopt(M_TRIM_THRESHOLD, 16 * huge_page);

}  // namespace

void* operator new(std::size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  if (bytes >= huge_page) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) % small_page;
    madvise(static_cast<char*>(memory) - offset, bytes + offset, MADV_HUGEPAGE);
  }
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

#endif
