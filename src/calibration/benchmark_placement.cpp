#include "calibration/benchmark_placement.hpp"

#include <algorithm>
#include <bit>

#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"

namespace gridcube::calibration {
namespace {

std::int32_t required_ranks_per_node(const BenchmarkTable& table, const BenchmarkFiles& given) {
  if (given.ranks_per_node) return *given.ranks_per_node;
  throw bad_input(
      "{}: {} does not print how many of its ranks shared a node.\nSay so with --ranks-per-node.",
      table.place, table.name);
}

PlacedTable place_imb_table(const BenchmarkTable& table, std::int32_t ranks,
                            FilePlacement placement, const BenchmarkFiles& given) {
  if (ranks == 2) {
    const bool apart = placement == FilePlacement::between_nodes ||
                       (placement == FilePlacement::usual && given.ranks_per_node == 1);
    return {{table.call, 2, apart ? 1 : 2}};
  }
  const Point point{table.call, ranks, std::min(ranks, required_ranks_per_node(table, given))};
  if (placement == FilePlacement::within_node && point.nodes() > 1) {
    throw bad_input(
        "{}: {} ranks do not fit within a node of {}.\nLeave the file out of --within-node, or "
        "correct --ranks-per-node.",
        table.place, ranks, point.ranks_per_node);
  }
  // IMB itself doubles the ranks until it has all of them.
  if (ranks % point.ranks_per_node == 0 || std::has_single_bit(static_cast<unsigned>(ranks)))
    return {point};
  return {point, fmt::format("A run on {} ranks does not fill its nodes of {}; check "
                             "--ranks-per-node, and that the files are of one machine.",
                             ranks, point.ranks_per_node)};
}

PlacedTable place_osu_pairs(const BenchmarkTable& table, std::int32_t ranks,
                            FilePlacement placement, const BenchmarkFiles& given) {
  if (placement == FilePlacement::within_node) return {{table.call, ranks, ranks}};
  const std::int32_t pairs = ranks / 2;
  const Point point{table.call, ranks, std::min(pairs, given.ranks_per_node.value_or(pairs))};
  if (point.nodes() == 2) return {point};
  return {point, fmt::format("The {} pairs at {} are taken to fill {} nodes, since "
                             "--ranks-per-node is {}.",
                             pairs, table.place, point.nodes(), point.ranks_per_node)};
}

PlacedTable place_osu_collective(const BenchmarkTable& table, FilePlacement placement,
                                 const BenchmarkFiles& given) {
  const std::int32_t ranks_per_node = required_ranks_per_node(table, given);
  const bool within = placement == FilePlacement::within_node;
  const std::int64_t nodes = within ? 1 : given.nodes.value_or(2);
  const std::int64_t ranks = nodes * ranks_per_node;
  if (ranks < 2 || ranks > limits::nodes) {
    throw bad_input(
        "{}: {} needs from 2 to {} ranks, and {} on each of {} nodes are {}.\nCorrect --nodes or "
        "--ranks-per-node.",
        table.place, table.name, limits::nodes, ranks_per_node, nodes, ranks);
  }
  const Point point{table.call, static_cast<std::int32_t>(ranks), ranks_per_node};
  if (within || given.nodes) return {point};
  return {point, fmt::format("OSU's collectives do not print their ranks, and are taken to have "
                             "had {} on 2 nodes; give --nodes if that is wrong.",
                             ranks)};
}

}  // namespace

PlacedTable place_table(const BenchmarkTable& table, FilePlacement placement,
                        const BenchmarkFiles& given) {
  if (!table.ranks) return place_osu_collective(table, placement, given);
  if (table.suite == BenchmarkSuite::osu)
    return place_osu_pairs(table, *table.ranks, placement, given);
  return place_imb_table(table, *table.ranks, placement, given);
}

}  // namespace gridcube::calibration
