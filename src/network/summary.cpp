#include "network/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/quantity.hpp"

namespace gridcube::network {

std::string describe_origin(const Origin& origin) {
  if (origin.source.empty()) return "The machine's costs were given, and not calibrated.";
  const std::string text =
      origin.nodes == 0 ? fmt::format("The machine was not measured: it has {}.", origin.source)
                        : fmt::format(
                              "The machine was calibrated on {} node{} with {} ranks, at sizes up "
                              "to {}, from {}.",
                              origin.nodes, origin.nodes == 1 ? "" : "s", origin.ranks,
                              format_bytes(static_cast<double>(origin.bytes)), origin.source);
  return origin.is_altered ? text + " Options have changed it since." : text;
}

void summarise_origin(Record& summary, const Origin& origin, NodeId nodes) {
  std::string text = describe_origin(origin);
  const bool is_measured = origin.nodes > 0;
  const double beyond = is_measured ? nodes / static_cast<double>(origin.nodes) : 0;
  if (beyond > 1) {
    text += fmt::format(" A prediction for {} nodes goes {:.3g} times as far{}.", nodes, beyond,
                        origin.nodes == 1 ? ", over a network that was never measured" : "");
  }
  summary.set("calibration", text)
      .set("calibrated_nodes", is_measured ? Value{origin.nodes} : Value{})
      .set("extrapolation", is_measured ? Value{beyond} : Value{});
}

void summarise_machine(Record& summary, const Job& job) {
  const Platform& platform = job.platform;
  const bool has_own_links = !platform.hosts.empty();
  const bool is_free = (platform.link.is_free() && !has_own_links) || platform.delay == 0;
  const bool is_real = job.clock == Clock::wall && is_free;
  summary.set("delay", platform.delay).set("links", is_real ? "real" : "modelled");
  summary
      .set("library",
           platform.mpi.rules.empty() ? platform.mpi.library : "the machine's own library")
      .set("eager_bytes", platform.mpi.eager_bytes);
  if (is_real) return;
  summary.set("switching", name_of(platform.switching, switching_names));
  if (!has_own_links)
    summary.set("latency_s", to_seconds(platform.link.latency))
        .set("bandwidth_bytes_per_s", platform.link.bytes_per_s);
  if (platform.port.latency > Duration{})
    summary.set("port_latency_s", to_seconds(platform.port.latency));
  summary.set("overhead_s", to_seconds(platform.mpi.overhead));
  if (job.clock == Clock::virtual_time) {
    summarise_origin(summary, platform.origin, job.nodes());
    const std::int64_t measured_cores = platform.origin.nodes > 0 ? platform.node.cores : 0;
    if (measured_cores > 0 && job.ranks_per_node != measured_cores)
      summary.set("calibration",
                  fmt::format("{} The number of ranks on each node was {}, and here is {}.",
                              summary.text("calibration"), measured_cores, job.ranks_per_node));
  }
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
