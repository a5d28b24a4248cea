#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gridcube/network/schedule.hpp"

namespace gridcube::network {

class Layout {
 public:
  // By rank.
  explicit Layout(std::span<const std::int32_t> nodes);
};

// The algorithm for one call. It is small, since each of a million ranks may hold one.
class Schedule {
 public:
  // Nothing past the last. Steps are asked for in order, from 0.
  std::optional<Step> step(const CollectiveCall& call, std::int64_t index) const;
};

// The rules by which an MPI library picks each collective's algorithm.
class Library {
 public:
  // `overrides` is like `allreduce=ring+bcast=binomial`, or empty.
  Library(std::string_view name, std::string_view overrides);

  const std::string& name() const { return name_; }
  // Every rank of a call gets the same algorithm.
  Schedule choose(const CollectiveCall& call) const;
  // Like `rabenseifner`: what really runs, after any fallback.
  std::string algorithm_name(const CollectiveCall& call) const;

 private:
  std::string name_;
};

inline constexpr std::string_view paper_library = "hypercube";
inline constexpr std::string_view usual_library = "openmpi-4.1";

// The table for the text of MPI_Get_library_version, if there is one.
std::optional<std::string> library_of_version(std::string_view version);

}  // namespace gridcube::network
