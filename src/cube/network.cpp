#include "cube/network.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/cube/parameters.hpp"

namespace gridcube::cube {

Network read_network(const Settings& point) {
  return {{point.get(parameter::latency, parse_latency),
           point.get(parameter::bandwidth, parse_bandwidth)},
          {},
          point.get(parameter::delay, parse_non_negative),
          point.get(parameter::switching, one_of<Switching>(switching_names))};
}

void Network::use_measured(const std::vector<TimedSize>& times, const Settings& point) {
  const double latency_s = times.front().seconds;
  if (!point.has(parameter::latency)) link.latency = from_seconds(latency_s);
  if (point.has(parameter::bandwidth)) return;
  link.bytes_per_s = times.back().bytes / times.back().seconds;
  for (const TimedSize& time : times)
    curve.push_back({time.bytes, std::max(time.seconds - latency_s, 0.0)});
}

Machine Network::machine(Clock clock, Distribution speed, std::uint64_t seed) const {
  if (to_seconds(link.latency) * delay > limits::delay_seconds)
    throw bad_input("--delay {} makes the latency over {:g} s.\nUse a smaller one.", delay,
                    limits::delay_seconds);
  Machine machine{
      clock,     {from_seconds(to_seconds(link.latency) * delay), link.bytes_per_s / delay},
      switching, speed,
      seed,      curve};
  for (TimedSize& time : machine.curve) time.seconds *= delay;
  return machine;
}

void Network::summarise(Record& summary, Clock clock) const {
  const bool real = clock == Clock::wall && (link.is_free() || delay == 0);
  summary.set("delay", delay).set("links", real ? "real" : "modelled");
  if (real) return;
  summary.set("switching", name_of(switching, switching_names))
      .set("latency_s", to_seconds(link.latency))
      .set("bandwidth_bytes_per_s", link.bytes_per_s);
}

void summarise_links(Record& summary, const Execution& execution) {
  std::int64_t hops = 0;
  std::int64_t busiest = 0;
  for (const LinkLoad& link : execution.links) {
    hops += link.messages;
    busiest = std::max(busiest, link.messages);
  }
  std::vector<LinkLoad> fullest(std::min<std::size_t>(execution.links.size(), 3));
  std::partial_sort_copy(execution.links.begin(), execution.links.end(), fullest.begin(),
                         fullest.end(), [](const LinkLoad& one, const LinkLoad& other) {
                           return std::tie(other.bytes, one.from, one.to) <
                                  std::tie(one.bytes, other.from, other.to);
                         });
  Texts names;
  for (const LinkLoad& link : fullest)
    names.push_back(fmt::format("{} to {} ({})", link.from, link.to,
                                format_bytes(static_cast<double>(link.bytes))));
  summary.set("messages", execution.messages)
      .set("hops", hops)
      .set("max_link_messages", busiest)
      .set("busiest_links", fmt::format("{}", fmt::join(names, ", ")));
}

Table link_table(const Execution& execution) {
  Table table{"links", {}};
  table.columns.push_back(column_of("from", "", execution.links, &LinkLoad::from));
  table.columns.push_back(column_of("to", "", execution.links, &LinkLoad::to));
  table.columns.push_back(column_of("messages", "", execution.links, &LinkLoad::messages));
  table.columns.push_back(column_of("bytes", "B", execution.links, &LinkLoad::bytes));
  return table;
}

}  // namespace gridcube::cube
