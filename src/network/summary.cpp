#include "network/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/quantity.hpp"

namespace gridcube::network {

void summarise_machine(Record& summary, const Job& job) {
  const Platform& platform = job.platform;
  const bool has_own_links = !platform.hosts.empty();
  const bool is_free = (platform.link.is_free() && !has_own_links) || platform.delay == 0;
  const bool is_real = job.clock == Clock::wall && is_free;
  summary.set("delay", platform.delay).set("links", is_real ? "real" : "modelled");
  summary.set("library", platform.mpi.library).set("eager_bytes", platform.mpi.eager_bytes);
  if (is_real) return;
  summary.set("switching", name_of(platform.switching, switching_names));
  if (!has_own_links)
    summary.set("latency_s", to_seconds(platform.link.latency))
        .set("bandwidth_bytes_per_s", platform.link.bytes_per_s);
  summary.set("overhead_s", to_seconds(platform.mpi.overhead));
  if (job.ranks_per_node == 1) return;
  summary.set("node_latency_s", to_seconds(platform.node.pair.latency))
      .set("node_bandwidth_bytes_per_s", platform.node.pair.bytes_per_s)
      .set("memory_bandwidth_bytes_per_s", platform.node.memory_bytes_per_s);
}

void summarise_traffic(Record& summary, const Topology& topology, const Execution& execution) {
  std::int64_t hops = 0;
  std::int64_t busiest = 0;
  for (const LinkLoad& link : execution.links) {
    hops += link.messages;
    busiest = std::max(busiest, link.messages);
  }
  std::vector<LinkLoad> fullest(std::min<std::size_t>(execution.links.size(), 3));
  std::partial_sort_copy(execution.links.begin(), execution.links.end(), fullest.begin(),
                         fullest.end(), [](const LinkLoad& one, const LinkLoad& other) {
                           return std::tie(other.bytes, one.from, one.port) <
                                  std::tie(one.bytes, other.from, other.port);
                         });
  Texts names;
  for (const LinkLoad& link : fullest)
    names.push_back(fmt::format("{} ({})", topology.link_name(link.from, link.port),
                                format_bytes(static_cast<double>(link.bytes))));
  summary.set("messages", execution.messages)
      .set("network_messages", execution.network_messages)
      .set("network_bytes", execution.network_bytes)
      .set("hops", hops)
      .set("max_link_messages", busiest)
      .set("busiest_links", fmt::format("{}", fmt::join(names, ", ")));
}

Table link_table(const Topology& topology, const Execution& execution) {
  Table table{"links", {}};
  table.columns.push_back(column_of("from", "", execution.links, &LinkLoad::from));
  table.columns.push_back(column_of("to", "", execution.links, [&](const LinkLoad& link) {
    return topology.far_end(link.from, link.port);
  }));
  table.columns.push_back(column_of("messages", "", execution.links, &LinkLoad::messages));
  table.columns.push_back(column_of("bytes", "B", execution.links, &LinkLoad::bytes));
  return table;
}

}  // namespace gridcube::network
