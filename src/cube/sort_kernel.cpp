#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>

#include "cube/vector_targets.hpp"
#include "gridcube/cube/kernels.hpp"

namespace gridcube::cube {
namespace {

constexpr std::ptrdiff_t key_lanes = 8;
using Keys = Key __attribute__((vector_size(key_lanes * sizeof(Key))));

// One layer of a sorting network: each lane is compared with lane ^ `partner`, and the lane of the
// two that has bit `upper` set keeps the larger key.
template <int partner, int upper, int... lane>
GRIDCUBE_INLINE void compare_lanes(Keys& keys, std::integer_sequence<int, lane...> /*lanes*/) {
  const Keys others = __builtin_shufflevector(keys, keys, (lane ^ partner)...);
  const Keys smaller = keys < others ? keys : others;
  const Keys larger = keys < others ? others : keys;
  keys =
      __builtin_shufflevector(smaller, larger, ((lane & upper) != 0 ? lane + key_lanes : lane)...);
}

template <int... partner>
GRIDCUBE_INLINE void apply_layers(Keys& keys) {
  (compare_lanes<partner, std::bit_floor<unsigned>(partner)>(
       keys, std::make_integer_sequence<int, key_lanes>{}),
   ...);
}

// Batcher's bitonic merge: of two sorted vectors, `low` gets the smaller half and `high` the rest.
GRIDCUBE_INLINE void merge_vectors(Keys& low, Keys& high) {
  const Keys reversed = __builtin_shufflevector(low, low, 7, 6, 5, 4, 3, 2, 1, 0);
  low = reversed < high ? reversed : high;
  high = reversed < high ? high : reversed;
  apply_layers<4, 2, 1>(low);
  apply_layers<4, 2, 1>(high);
}

// A run's last vector is padded with the largest key, and the padding is never stored.
GRIDCUBE_INLINE void load(Keys& keys, const Key* from, std::ptrdiff_t left) {
  if (left >= key_lanes) [[likely]] {
    std::memcpy(&keys, from, sizeof keys);
    return;
  }
  Keys padded = ~Keys{};
  std::memcpy(&padded, from, left * sizeof(Key));
  keys = padded;
}

GRIDCUBE_INLINE void store(const Keys& keys, Key* to, std::ptrdiff_t left) {
  if (left >= key_lanes) [[likely]] {
    std::memcpy(to, &keys, sizeof keys);
  } else if (left > 0) {
    const Keys copy = keys;
    std::memcpy(to, &copy, left * sizeof(Key));
  }
}

GRIDCUBE_VECTORISED void sort_each_vector(const Key* from, Key* to, std::ptrdiff_t count) {
  for (std::ptrdiff_t done = 0; done < count; done += key_lanes) {
    Keys keys;
    load(keys, from + done, count - done);
    apply_layers<1, 3, 1, 7, 2, 1>(keys);
    store(keys, to + done, count - done);
  }
}

// Neither run is empty.
GRIDCUBE_VECTORISED void merge_runs(const Key* one, std::ptrdiff_t one_left, const Key* other,
                                    std::ptrdiff_t other_left, Key* out) {
  std::ptrdiff_t out_left = one_left + other_left;
  Keys low;
  Keys high;
  const auto emit = [&]() __attribute__((always_inline)) {
    merge_vectors(low, high);
    store(low, out, out_left);
    out += key_lanes;
    out_left -= key_lanes;
  };
  load(high, one, one_left);
  one += std::min(one_left, key_lanes);
  one_left -= key_lanes;

  while (one_left >= key_lanes && other_left >= key_lanes) {
    // Which run comes next is a coin toss, so it is settled by arithmetic and not by a branch.
    const bool take_one = *one <= *other;
    const std::ptrdiff_t from_one = static_cast<std::ptrdiff_t>(take_one) * key_lanes;
    load(low, std::array{other, one}[take_one], key_lanes);
    one += from_one;
    one_left -= from_one;
    other += key_lanes - from_one;
    other_left -= key_lanes - from_one;
    emit();
  }
  while (one_left > 0 || other_left > 0) {
    if (one_left <= 0 || (other_left > 0 && *other < *one)) {
      std::swap(one, other);
      std::swap(one_left, other_left);
    }
    load(low, one, one_left);
    one += std::min(one_left, key_lanes);
    one_left -= key_lanes;
    emit();
  }
  store(high, out, out_left);
}

}  // namespace

void merge_keys(std::span<const Key> one, std::span<const Key> other, Key* out) {
  if (one.empty() || other.empty()) {
    std::ranges::copy(one.empty() ? other : one, out);
  } else {
    merge_runs(one.data(), std::ssize(one), other.data(), std::ssize(other), out);
  }
}

void sort_keys(std::vector<Key>& keys) {
  const std::size_t count = keys.size();
  const auto scratch = std::make_unique_for_overwrite<Key[]>(count);
  // The passes go to and fro, and the last must end in `keys`.
  Key* from = keys.data();
  Key* to = scratch.get();
  for (std::size_t width = key_lanes; width < count; width *= 2) std::swap(from, to);
  sort_each_vector(keys.data(), from, std::ssize(keys));

  for (std::size_t width = key_lanes; width < count; width *= 2, std::swap(from, to)) {
    for (std::size_t begin = 0; begin < count; begin += 2 * width) {
      const std::size_t middle = std::min(begin + width, count);
      const std::size_t end = std::min(middle + width, count);
      merge_keys({from + begin, from + middle}, {from + middle, from + end}, to + begin);
    }
  }
}

}  // namespace gridcube::cube
