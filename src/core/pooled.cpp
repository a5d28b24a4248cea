#include "gridcube/core/pooled.hpp"

#include <array>
#include <boost/pool/pool.hpp>
#include <new>
#include <optional>

namespace gridcube {
namespace {

constexpr std::size_t pool_step_bytes = alignof(std::max_align_t);
constexpr std::size_t most_pooled_bytes = 1024;

struct SizeClass {
  std::optional<boost::pool<>> pool;
  std::size_t in_use = 0;
  std::size_t most_in_use = 0;
};

std::size_t steps_for(std::size_t bytes) { return (bytes + pool_step_bytes - 1) / pool_step_bytes; }

thread_local std::array<SizeClass, most_pooled_bytes / pool_step_bytes + 1> size_classes;

}  // namespace

// NOLINTNEXTLINE(misc-new-delete-overloads)
void* Pooled::operator new(std::size_t bytes) {
  if (bytes > most_pooled_bytes) return ::operator new(bytes);
  SizeClass& size = size_classes[steps_for(bytes)];
  constexpr std::size_t first_block = 32;
  constexpr std::size_t largest_block = 1024;
  if (!size.pool) size.pool.emplace(steps_for(bytes) * pool_step_bytes, first_block, largest_block);
  void* const memory = size.pool->malloc();
  if (memory == nullptr) throw std::bad_alloc();
  size.most_in_use = std::max(size.most_in_use, ++size.in_use);
  return memory;
}

void Pooled::operator delete(void* memory, std::size_t bytes) noexcept {
  if (bytes > most_pooled_bytes) return ::operator delete(memory);
  SizeClass& size = size_classes[steps_for(bytes)];
  size.pool->free(memory);  // NOLINT(bugprone-unchecked-optional-access): `new` has made it.
  // What comes after a large run, or after one of its phases, can then use the room.
  constexpr std::size_t most_kept = 1024;
  if (--size.in_use > 0 || size.most_in_use <= most_kept) return;
  size.pool.reset();
  size.most_in_use = 0;
}

}  // namespace gridcube
