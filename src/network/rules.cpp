#include "network/rules.hpp"

#include <fmt/ranges.h>

#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"
#include "network/layout.hpp"

namespace gridcube::network::algorithms {
namespace {

Choice hypercube_choice(const Call& call) {
  using enum Collective;
  using enum Algorithm;
  switch (call.collective) {
    case allreduce:
      return {reduce_bcast};
    case scan:
      return {dissemination};
    case scatterv:
      return {linear_nb};
    case allgather:
    case allgatherv:
      return {gather_bcast};
    case alltoall:
    case alltoallv:
      return {xor_pairwise};
    case reduce_scatter:
    case reduce_scatter_block:
      return {reduce_then_scatter};
    default:
      return {spanning_tree};
  }
}

// Open MPI 4.0 fits straight lines to where one algorithm overtakes another.
Choice openmpi_40_bcast(const Call& call) {
  using enum Algorithm;
  const auto bytes = static_cast<double>(call.bytes());
  if (bytes < 2048 || call.count <= 1) return {binomial};
  if (bytes < 370'728) return {split_binary, {1 * KiB}};
  if (call.ranks < 1.6134e-6 * bytes + 2.1102) return {pipeline, {128 * KiB}};
  if (call.ranks < 13) return {split_binary, {8 * KiB}};
  if (call.ranks < 2.3679e-6 * bytes + 1.1787) return {pipeline, {64 * KiB}};
  if (call.ranks < 3.2118e-6 * bytes + 8.7936) return {pipeline, {16 * KiB}};
  return {pipeline, {8 * KiB}};
}

Choice openmpi_40_reduce(const Call& call) {
  using enum Algorithm;
  const double kib = static_cast<double>(call.bytes()) / KiB;
  if (call.ranks < 8 && kib < 0.5) return {linear};
  if ((call.ranks < 8 && kib < 20) || kib < 2 || call.count <= 1) return {binomial};
  if (call.ranks > 0.6016 * kib + 1.3496) return {binomial, {1 * KiB}};
  if (call.ranks > 0.041 * kib + 9.7128) return {pipeline, {1 * KiB}};
  if (call.ranks > 0.0422 * kib + 1.1614) return {binary, {32 * KiB}};
  if (call.ranks > 0.0033 * kib + 1.6761) return {pipeline, {32 * KiB}};
  return {pipeline, {64 * KiB}};
}

Choice openmpi_40_allreduce(const Call& call) {
  using enum Algorithm;
  if (call.bytes() < 10'000) return {recursive_doubling};
  if (call.count <= call.ranks) return {reduce_bcast};
  if (call.bytes() <= std::int64_t{call.ranks} * MiB) return {ring};
  return {segmented_ring, {1 * MiB}};
}

Choice openmpi_40_gather(const Call& call) {
  using enum Algorithm;
  if (call.bytes() > 92'160) return {linear_sync, {32 * KiB}};
  if (call.bytes() > 6000) return {linear_sync, {1 * KiB}};
  return {call.ranks > 60 || (call.ranks > 10 && call.bytes() < 1024) ? binomial : linear};
}

Choice openmpi_40_allgather(const Call& call) {
  using enum Algorithm;
  if (call.ranks == 2) return {two_proc};
  if (call.ranks * call.bytes() >= 50'000) return {neighbor};
  return {call.collective == Collective::allgather ? recursive_doubling : bruck};
}

Choice openmpi_40_alltoall(const Call& call) {
  using enum Algorithm;
  if (call.ranks == 2) return {two_proc};
  if (call.bytes() < 200 && call.ranks > 12) return {bruck};
  return {call.bytes() < 3000 ? linear : pairwise};
}

Choice openmpi_40_reduce_scatter(const Call& call) {
  const auto total = static_cast<double>(call.ranks * call.bytes());
  const bool halves = total <= 12 * KiB || (total <= 256 * KiB && is_power_of_two(call.ranks)) ||
                      call.ranks >= 0.0012 * total + 8;
  return {halves ? Algorithm::recursive_halving : Algorithm::ring};
}

Choice openmpi_40_choice(const Call& call) {
  using enum Collective;
  using enum Algorithm;
  switch (call.collective) {
    case barrier:
      if (call.ranks == 2) return {two_proc};
      return {is_power_of_two(call.ranks) ? recursive_doubling : bruck};
    case bcast:
      return openmpi_40_bcast(call);
    case reduce:
      return openmpi_40_reduce(call);
    case allreduce:
      return openmpi_40_allreduce(call);
    case gather:
      return openmpi_40_gather(call);
    case scatter:
      return {call.ranks > 10 && call.bytes() < 300 ? binomial : linear};
    case allgather:
    case allgatherv:
      return openmpi_40_allgather(call);
    case alltoall:
      return openmpi_40_alltoall(call);
    case alltoallv:
      return {pairwise};
    case reduce_scatter:
      return openmpi_40_reduce_scatter(call);
    case reduce_scatter_block:
      return {reduce_then_scatter};
    default:
      return {linear};
  }
}

// Open MPI 5's `han` component.
bool han_takes(const Call& call) {
  using enum Collective;
  switch (call.collective) {
    case barrier:
    case allreduce:
      return true;
    case bcast:
    case reduce:
    case gather:
    case scatter:
    case allgather:
      return call.layout->is_balanced();
    default:
      return false;
  }
}

// Between nodes, `han` builds reductions from the non-blocking reduce and bcast, which have rules
// of their own.
Choice han_leaders_choice(const Call& call, Collective whole) {
  using enum Collective;
  using enum Algorithm;
  switch (call.collective) {
    case allreduce:
      return {reduce_bcast};
    case bcast:
      if (whole != allreduce) return tuned_choice(call);
      return {call.ranks <= 4 ? linear : binomial};
    case reduce:
      return {call.ranks > 2 && call.count >= power_of_two_in(call.ranks) ? rabenseifner
                                                                          : binomial};
    default:
      return tuned_choice(call);
  }
}

Choice mpich_bcast(const Call& call) {
  using enum Algorithm;
  // MPICH cuts the vector anywhere, and we only between items.
  if (call.ranks < 8 || call.bytes() <= 12 * KiB || call.count < call.ranks) {
    return {in_order_binomial};
  }
  const bool doubles = call.bytes() <= 512 * KiB && is_power_of_two(call.ranks);
  return {doubles ? scatter_allgather : scatter_allgather_ring};
}

Choice mpich_allgather(const Call& call) {
  using enum Algorithm;
  const std::int64_t total = call.ranks * call.bytes();
  if (is_power_of_two(call.ranks)) return {total < 512 * KiB ? recursive_doubling : ring};
  return {total < 80 * KiB ? bruck : ring};
}

Choice mpich_alltoall(const Call& call) {
  using enum Algorithm;
  if (call.bytes() <= 256 && call.ranks >= 8) return {bruck};
  if (call.bytes() <= 32 * KiB) return {scattered};
  return {is_power_of_two(call.ranks) ? xor_pairwise : pairwise};
}

Choice mpich_choice(const Call& call) {
  using enum Collective;
  using enum Algorithm;
  const bool divides = call.count >= power_of_two_in(call.ranks);
  switch (call.collective) {
    case barrier:
    case scan:
      return {dissemination};
    case bcast:
      return mpich_bcast(call);
    case reduce:
      return {call.bytes() > 2 * KiB && divides ? rabenseifner : binomial};
    case allreduce:
      return {call.bytes() > 8 && divides ? rabenseifner : recursive_doubling};
    case gather:
    case scatter:
      return {binomial};
    case gatherv:
      return {linear};
    case scatterv:
      return {linear_nb};
    case allgather:
    case allgatherv:
      return mpich_allgather(call);
    case alltoall:
      return mpich_alltoall(call);
    case alltoallv:
      return {scattered};
    default:
      return {call.ranks * call.bytes() < 512 * KiB ? recursive_halving : pairwise};
  }
}

// MPICH's `ch4` device.
bool ch4_takes(const Call& call) {
  using enum Collective;
  if (call.collective == bcast) {
    return call.ranks < 8 || call.bytes() < 12 * KiB ||
           (call.bytes() < 512 * KiB && is_power_of_two(call.ranks));
  }
  return call.collective == barrier || call.collective == reduce || call.collective == allreduce;
}

constexpr auto libraries = std::to_array<Rules>({
    {.name = "hypercube", .flat = hypercube_choice, .skips_empty_calls = false},
    {.name = "mpich",
     .flat = mpich_choice,
     .takes_two_levels = ch4_takes,
     .skips_empty_blocks = true},
    {.name = "openmpi-4.0", .flat = openmpi_40_choice},
    {.name = "openmpi-4.1", .flat = tuned_choice},
    {.name = "openmpi-4.1.6", .flat = tuned_choice, .skips_empty_blocks = true},
    {.name = "openmpi-5",
     .flat = tuned_choice,
     .takes_two_levels = han_takes,
     .among_leaders = han_leaders_choice,
     .skips_empty_blocks = true},
});

}  // namespace

const Rules& rules_named(std::string_view name) {
  const auto* found = std::ranges::find(libraries, lower_case(trim(name)), &Rules::name);
  if (found != libraries.end()) return *found;
  std::vector<std::string_view> names;
  for (const Rules& rules : libraries) names.push_back(rules.name);
  throw bad_input("there are no rules for the library {}.\nChoose from {}.", quote(name),
                  fmt::join(names, ", "));
}

}  // namespace gridcube::network::algorithms
