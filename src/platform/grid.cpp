#include "gridcube/platform/grid.hpp"

#include <algorithm>
#include <numeric>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

void check_pe_count(double pes) {
  if (pes > limits::nodes) {
    throw bad_input("{:.0f} PEs are past the limit of {}.\nUse a smaller grid.", pes,
                    limits::nodes);
  }
}

}  // namespace

Shape parse_shape(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 3) {
    throw bad_input("{} is not a grid.\nWrite CLUSTERS/NETWORKS/PES, like 2/5/25, or `hosts`.",
                    quote(text));
  }
  const auto count = [&](int part) {
    return static_cast<std::int32_t>(parse_whole(parts[part], 1, limits::nodes));
  };
  check_pe_count(1.0 * count(0) * count(1) * count(2));
  return {static_cast<std::size_t>(count(0)), std::vector<std::int32_t>(count(1), count(2))};
}

Grid::Grid(const Shape& shape) {
  for (const auto& cluster : shape) {
    for (const std::int32_t size : cluster) {
      check_pe_count(1.0 * pes() + size);
      network_of_.insert(network_of_.end(), size, groups(Level::network));
      cluster_of_network_.push_back(groups(Level::cluster));
      first_pe_.push_back(pes());
    }
    first_network_.push_back(groups(Level::network));
  }
  speeds.assign(pes(), 1);
}

std::int32_t Grid::groups(Level level) const {
  if (level == Level::pe) return pes();
  if (level == Level::grid) return 1;
  return static_cast<std::int32_t>((level == Level::network ? first_pe_ : first_network_).size()) -
         1;
}

Range Grid::members(Level level, std::int32_t group) const {
  if (level == Level::pe) return {group, group + 1};
  if (level == Level::grid) return {0, pes()};
  const Range networks = level == Level::network ? Range{group, group + 1} : children(level, group);
  return {first_pe_[networks.first], first_pe_[networks.end]};
}

Range Grid::children(Level level, std::int32_t group) const {
  if (level == Level::grid) return {0, groups(Level::cluster)};
  const auto& firsts = level == Level::network ? first_pe_ : first_network_;
  return {firsts[group], firsts[group + 1]};
}

Link Grid::link(Level level) const {
  if (level == Level::pe) return {};
  Link way = links[level];
  for (Level inner = Level::network; inner < level; inner = above(inner)) {
    if (joins_any(inner)) way.bytes_per_s = std::min(way.bytes_per_s, links[inner].bytes_per_s);
  }
  return way;
}

Duration Grid::longest_latency(Level level) const {
  Duration longest{};
  for (; level != Level::pe; level = below(level)) {
    if (joins_any(level)) longest = std::max(longest, links[level].latency);
  }
  return longest;
}

double Grid::total_speed() const { return std::accumulate(speeds.begin(), speeds.end(), 0.0); }

std::string Grid::describe() const {
  const auto widths = [&](Level level) {
    std::int32_t least = INT32_MAX;
    std::int32_t most = 0;
    for (std::int32_t group = 0; group < groups(level); ++group) {
      least = std::min(least, children(level, group).size());
      most = std::max(most, children(level, group).size());
    }
    return least == most ? std::to_string(most) : fmt::format("{}-{}", least, most);
  };
  return fmt::format("{}/{}/{}", widths(Level::grid), widths(Level::cluster),
                     widths(Level::network));
}

}  // namespace gridcube
