#pragma once

#include <array>
#include <optional>
#include <string>

#include "gridcube/network/schedule.hpp"
#include "gridcube/platform/platform.hpp"
#include "network/algorithms/stages.hpp"
#include "network/layout.hpp"
#include "network/slowdowns.hpp"

namespace gridcube::network {

namespace algorithms {
struct Rules;
}

// The algorithm for one call. It is small, since each of a million ranks may hold one, and does not
// refer to its library.
class Schedule {
 public:
  // Nothing past the last. A step may have neither a send nor a receive.
  std::optional<Step> step(const CollectiveCall& call, std::int64_t index) const;

 private:
  friend class Library;

  struct Part {
    algorithms::Stage stage;
    algorithms::Algorithm algorithm{};
    bool skips_empty = false;
    std::uint16_t segment_kib = 0;
  };

  // At most two collectives of two levels each, or three stages of which one is two.
  std::array<Part, 4> parts_;
  std::uint8_t part_count_ = 0;
};

// The rules by which an MPI library picks each collective's algorithm.
class Library {
 public:
  // `overrides` is like `allreduce=ring+bcast=binomial`, or empty. `bcast=pipeline:8KiB` also sets
  // the size of a segment.
  Library(std::string_view name, std::string_view overrides);
  // With what a calibration found. It refers to `mpi`, and is the paper's if that names none.
  explicit Library(const Platform::Mpi& mpi);

  const std::string& name() const { return name_; }
  // Every rank of a call gets the same algorithm.
  Schedule choose(const CollectiveCall& call) const;
  // Like `rabenseifner`: what really runs, after any fallback. `none` if nothing is sent.
  std::string algorithm_name(const CollectiveCall& call) const;
  // Of a call that sends something. One that a calibration found is given before any fallback.
  algorithms::Algorithm chosen_algorithm(const CollectiveCall& call) const;

  const Slowdowns& slowdowns() const { return slowdowns_; }

 private:
  struct FoundRule {
    Collective collective;
    std::int64_t from_bytes;
    algorithms::Choice choice;
  };

  std::optional<algorithms::Choice> found_choice(const CollectiveCall& call) const;
  bool returns_at_once(const CollectiveCall& call) const;
  algorithms::Choice choice_for(const CollectiveCall& call, algorithms::Stage stage) const;
  void append(const CollectiveCall& call, algorithms::Stage stage, Schedule& schedule) const;

  const algorithms::Rules* rules_;
  std::string name_;
  // By collective.
  std::array<std::optional<algorithms::Choice>, collective_names.size()> overrides_;
  // By rising size.
  std::vector<FoundRule> found_rules_;
  Slowdowns slowdowns_{{}};
};

inline constexpr std::string_view paper_library = "hypercube";
inline constexpr std::string_view usual_library = "openmpi-4.1";

// The table for the text of MPI_Get_library_version, if there is one.
std::optional<std::string> library_of_version(std::string_view version);

}  // namespace gridcube::network
