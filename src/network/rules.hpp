#pragma once

#include "network/algorithms/catalogue.hpp"

// Each library's rules for picking an algorithm.
namespace gridcube::network::algorithms {

struct Rules {
  std::string_view name;
  // For ranks that are all alike: those of one level, or of a library that knows no levels.
  Choice (*flat)(const Call& call);
  // Whether it would run a call on two levels. Null if it never does.
  bool (*takes_two_levels)(const Call& call) = nullptr;
  // Null if the leaders of nodes follow the flat rules. Their call is a stage of `whole`.
  Choice (*among_leaders)(const Call& call, Collective whole) = nullptr;
  // A call without any bytes returns at once.
  bool skips_empty_calls = true;
  bool skips_empty_blocks = false;
};

// Throws if there is no such library.
const Rules& rules_named(std::string_view name);

// Open MPI's since 4.1.
Choice tuned_choice(const Call& call);

inline constexpr std::int32_t KiB = 1 << 10;
inline constexpr std::int32_t MiB = 1 << 20;

}  // namespace gridcube::network::algorithms
