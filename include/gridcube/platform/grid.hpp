#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gridcube/platform/link.hpp"

namespace gridcube {

// Counts from 0 across the grid.
using PeId = std::int32_t;

enum class Level : std::int32_t { pe, network, cluster, grid };
inline constexpr auto level_names =
    std::to_array<std::string_view>({"pe", "network", "cluster", "grid"});

inline constexpr std::array group_levels{Level::network, Level::cluster, Level::grid};

constexpr Level above(Level level) { return Level{static_cast<std::int32_t>(level) + 1}; }
constexpr Level below(Level level) { return Level{static_cast<std::int32_t>(level) - 1}; }

// A value for networks, one for clusters and one for the grid.
template <class T>
struct PerLevel {
  std::array<T, group_levels.size()> values{};

  T& operator[](Level level) { return values.at(static_cast<std::size_t>(level) - 1); }
  const T& operator[](Level level) const { return values.at(static_cast<std::size_t>(level) - 1); }
};

// Consecutive PEs, networks or clusters.
struct Range {
  std::int32_t first = 0;
  std::int32_t end = 0;

  std::int32_t size() const { return end - first; }
  bool contains(std::int32_t index) const { return first <= index && index < end; }
};

// For each cluster, the number of PEs in each of its networks.
using Shape = std::vector<std::vector<std::int32_t>>;

// `C/N/E`.
Shape parse_shape(std::string_view text);

// The four-layer tree. The groups of each level are numbered across the grid, as PEs are.
class Grid {
 public:
  // Every speed is 1 and every link is free until they are set.
  explicit Grid(const Shape& shape);

  PeId pes() const { return static_cast<PeId>(network_of_.size()); }
  std::int32_t groups(Level level) const;
  std::int32_t group_of(Level level, PeId pe) const {
    if (level == Level::pe) return pe;
    if (level == Level::network) return network_of_[pe];
    return level == Level::cluster ? cluster_of_network(network_of_[pe]) : 0;
  }
  std::int32_t cluster_of_network(std::int32_t network) const {
    return cluster_of_network_[network];
  }
  Range members(Level level, std::int32_t group) const;
  // Groups of the level below.
  Range children(Level level, std::int32_t group) const;

  // The lowest level with a group that holds both.
  Level common_level(PeId one, PeId other) const {
    if (one == other) return Level::pe;
    if (network_of_[one] == network_of_[other]) return Level::network;
    return group_of(Level::cluster, one) == group_of(Level::cluster, other) ? Level::cluster
                                                                            : Level::grid;
  }
  // Whether that is the common level of any two PEs.
  bool joins_any(Level level) const { return groups(below(level)) > groups(level); }
  // What a shipment can expect if it waits for no other: the latency of the level that it crosses,
  // and the narrowest bandwidth of that level and those inside it.
  Link link(Level level) const;
  Link link(PeId from, PeId to) const { return link(common_level(from, to)); }
  Duration latency(PeId from, PeId to) const {
    return from == to ? Duration{} : links[common_level(from, to)].latency;
  }
  // The slowest link of the level's groups and those inside them that joins two PEs.
  Duration longest_latency(Level level = Level::grid) const;

  double total_speed() const;
  // `C/N/E`, with ranges where the tree is uneven.
  std::string describe() const;

  // Instructions per second, at the start of a run.
  std::vector<double> speeds;
  // A PE's own link, a network's way out and a cluster's, each with the latency of the whole way.
  // In the grid of a `Partition` they are only estimates, since its machine has the real links.
  PerLevel<Link> links;

 private:
  std::vector<std::int32_t> network_of_;
  std::vector<std::int32_t> cluster_of_network_;
  std::vector<std::int32_t> first_pe_{0};
  std::vector<std::int32_t> first_network_{0};
};

}  // namespace gridcube
