// The program's own `new`. Large runs are bound by page faults and address translation, and most
// kernels give huge pages only to memory that asks for them.
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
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
// A freed message with a small payload is then not merged with its neighbours, only to be split
// again.
[[maybe_unused]] const int unmerged = mallopt(M_MXFAST, 160);
// So that the heap grows by whole huge pages.
[[maybe_unused]] const int growth = mallopt(M_TOP_PAD, 4 * huge_page);

void ask_for_huge_pages(char* begin, const char* end) {
  begin -= reinterpret_cast<std::uintptr_t>(begin) % small_page;
  madvise(begin, end - begin, MADV_HUGEPAGE);
}

// Small blocks lie below the program break.
void follow_heap() {
  static constinit std::atomic<char*> known_end = nullptr;
  char* const end = static_cast<char*>(sbrk(0));
  char* const before = known_end.load(std::memory_order_relaxed);
  if (end == before) return;
  known_end.store(end, std::memory_order_relaxed);
  if (before != nullptr && end > before) ask_for_huge_pages(before, end);
}

}  // namespace

void* operator new(std::size_t bytes) {
  auto* memory = static_cast<char*>(std::malloc(bytes));
  if (memory == nullptr) throw std::bad_alloc();
  if (bytes >= huge_page) ask_for_huge_pages(memory, memory + bytes);
  follow_heap();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

#endif
