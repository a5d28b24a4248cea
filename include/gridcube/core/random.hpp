#pragma once

#include <cstdint>
#include <utility>

namespace gridcube {

// Output `index` of SplitMix64 seeded with `seed`. Having no state, it gives the same data however
// the indices are divided among nodes or ranks.
constexpr std::uint64_t mix(std::uint64_t index, std::uint64_t seed = 1) {
  std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// Each use of chance has a stream of its own, so that changing one leaves the others as they were.
enum class Stream { speeds, sizes, bytes, arrivals, homes, estimates, failures, actor, test };

// A seeded generator of 16 bytes, small enough for every actor to have one.
class Random {
 public:
  using result_type = std::uint64_t;

  Random(std::uint64_t seed, Stream stream, std::uint64_t member = 0)
      : seed_(mix(member, mix(static_cast<std::uint64_t>(stream), seed))) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return mix(drawn_++, seed_); }

  // In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }

  // In [0, count). The bias is below count / 2^64.
  template <class Integer>
  Integer below(Integer count) {
    return static_cast<Integer>((*this)() % static_cast<std::uint64_t>(count));
  }

  // Not std::shuffle, whose order differs between libraries.
  template <class Items>
  void shuffle(Items& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace gridcube
