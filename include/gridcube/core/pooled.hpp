#pragma once

#include <cstddef>

namespace gridcube {

// A base for what every node of a large run makes and ends many times, on the thread that made it.
// The heap would merge each freed one with its neighbours, which are never in the cache.
struct Pooled {
  // NOLINTNEXTLINE(misc-new-delete-overloads): it looks only for a `delete` without a size.
  static void* operator new(std::size_t bytes);
  static void operator delete(void* memory, std::size_t bytes) noexcept;
};

}  // namespace gridcube
