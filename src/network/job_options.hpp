#pragma once

#include "gridcube/network/job.hpp"
#include "gridcube/runtime/sweep.hpp"
#include "network/library.hpp"

// What `bench` and `replay` read alike, beyond the machine itself.
namespace gridcube::network {

inline constexpr std::int64_t usual_eager_bytes = 4096;

// The option, or else the cores that every node has.
std::int32_t read_ranks_per_node(const Settings& point, const Platform& platform);

// Gives the platform this library unless it has one, and checks its algorithms. A real library has
// an eager limit.
void settle_library(Platform& platform, std::string_view fallback);

// In the order in which a sweep varies them.
std::vector<const Parameter*> with_machine_parameters(Parameters before, Parameters after);

// The defaults that a machine or platform file stands in for.
void add_replaced_defaults(Unused& unused, const Settings& point);

// Of ranks that fill their nodes in order.
Layout layout_in_order(Rank ranks, std::int32_t ranks_per_node);

// So that a default and the same value given make one fingerprint.
void record_job(Record& provenance, const Job& job);

}  // namespace gridcube::network
