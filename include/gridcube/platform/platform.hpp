#pragma once

#include <map>
#include <optional>

#include "gridcube/core/distribution.hpp"
#include "gridcube/platform/calibrated.hpp"
#include "gridcube/platform/topology.hpp"

namespace gridcube {

enum class Switching { store_and_forward, cut_through };
inline constexpr auto switching_names =
    std::to_array<std::string_view>({"store-and-forward", "cut-through"});

struct TimedSize {
  double bytes = 0;
  double seconds = 0;
};

// A program's speed depends on how much of a node's share fits in its caches, and on whether other
// nodes are using the same memory.
struct Rate {
  // Of one node's share.
  double size = 0;
  std::int64_t nodes = 1;
  double operations_per_s = 0;
};

// Between the rates of a lone rank, at a `fullness` of 0, and those of several, at 1. Interpolates
// in the logarithm of the size, and holds the end values beyond the ends.
double speed_at(const std::vector<Rate>& rates, double size, double fullness);

// A node of a machine whose nodes differ.
struct Host {
  std::int32_t cores = 1;
  // Of each core, in operations a second, or 0 for the platform's own speed.
  double speed = 0;
};

// The one description of a machine. A cost that is left as it is here is free.
struct Platform {
  struct Node {
    std::int32_t cores = 1;
    // Between two of its ranks. That bandwidth is also a core's speed of copying.
    Link pair;
    // Shared by all its pairs, and by its computations. It counts bytes copied.
    double memory_bytes_per_s = INFINITY;
    // Of a core that combines two vectors.
    double reduce_bytes_per_s = INFINITY;
    // Each core's share of the caches, and their bandwidth for all the pairs.
    double cache_bytes = 0;
    double cache_bytes_per_s = INFINITY;

    // The share of a rank's traffic that goes to memory, while it works on that many bytes.
    double miss_ratio(double touched_bytes) const;
    // From 0 with one rank on it to 1 with a rank on every core.
    double fullness(std::int64_t ranks) const {
      return ranks >= cores ? 1 : static_cast<double>(ranks - 1) / (cores - 1);
    }
  };

  // A node's network interface.
  struct Port {
    // Added once to every route.
    Duration latency{};
    // Each message holds the first and the last link of its route this much longer.
    Duration gap{};
  };

  struct Mpi {
    // Empty for the default of whatever runs.
    std::string library;
    std::string algorithms;
    // A larger message waits for its receive.
    std::optional<std::int64_t> eager_bytes;
    // Of the processor, for each message that it sends or receives.
    Duration overhead{};
    // Added to that for each receive that is waiting when a message comes.
    Duration matching{};
    // Of the processor, for each block that it packs into a message with others.
    Duration packing{};
    // These come before the named library's own rules.
    std::vector<AlgorithmRule> rules;
    std::vector<SlowdownCurve> slowdowns;
  };

  ChosenTopology topology;
  Node node;
  // By node. If not empty, these stand in for `node.cores` and `speed`.
  std::vector<Host> hosts;
  // Of each core, in operations a second. It is drawn for each node.
  Distribution speed{Distribution::Shape::constant, 1e9};
  std::uint64_t seed = 1;

  // What a link costs, unless the topology gives it another cost.
  Link link;
  // An idle link saves up credit for this many bytes, as one behind a traffic shaper does.
  double burst_bytes = 0;
  Port port;
  // If not empty, how long messages of rising sizes hold such a link, in place of its bandwidth.
  std::vector<TimedSize> curve;
  // Multiplies every link's latency and the time for which it is held.
  double delay = 1;
  // For asking what other links would gain. No machine file has these.
  double latency_factor = 1;
  double bandwidth_factor = 1;
  Switching switching = Switching::store_and_forward;
  Mpi mpi;

  Origin origin;
  // Each program's speeds, and plain MPI's one-way times, by rising size.
  std::map<std::string, std::vector<Rate>> rates;
  std::vector<TimedSize> mpi_times;

  // What a link costs once `delay` has multiplied its times.
  Link delayed(const Link& cost) const;
  Duration delayed(Duration latency) const { return delayed(Link{latency}).latency; }
  double speed_of(NodeId id) const;
  // The mean over the first `nodes`, unless all have one speed.
  std::optional<double> mean_speed(NodeId nodes) const;
  // The fewest among the first `nodes`.
  std::int32_t cores_of_each(NodeId nodes) const;
};

}  // namespace gridcube
