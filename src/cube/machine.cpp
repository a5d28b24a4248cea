#include <fmt/ranges.h>

#include <algorithm>

#include "cube/node_actor.hpp"

namespace gridcube::cube {
namespace {

struct Waiter {
  NodeId node;
  Selector selector;
};

struct RankTotals {
  std::int64_t messages;
  Time last_end;
};

std::string describe(const Waiter& waiter) {
  static constexpr auto collectives = std::to_array<std::string_view>(
      {"all_to_all", "scatter", "gather", "reduce or barrier", "broadcast or barrier"});
  const auto [source, tag] = waiter.selector;
  const std::string sender = source == any_source ? "any node" : fmt::format("node {}", source);
  const Tag collective = tag - static_cast<Tag>(Collective::all_to_all);
  std::string what = tag == any_tag ? "any tag" : fmt::format("tag {}", tag);
  if (tag < any_tag && collective >= 0) what = fmt::format("in {}", collectives[collective]);
  return fmt::format("  node {} waits for {} ({})", waiter.node, sender, what);
}

void refuse_deadlock(const std::vector<Waiter>& waiters, NodeId nodes) {
  if (waiters.empty()) return;
  constexpr std::size_t most_named = 8;
  std::vector<std::string> lines;
  for (const Waiter& waiter : std::span(waiters).first(std::min(waiters.size(), most_named))) {
    lines.push_back(describe(waiter));
  }
  throw run_failed("deadlock: {} of {} nodes wait for messages that no node will send.\n{}{}",
                   waiters.size(), nodes, fmt::join(lines, "\n"),
                   waiters.size() > most_named ? "\n  ..." : "");
}

// Consecutive nodes share a rank, and switches are spread over the ranks in the same way.
std::vector<int> place_vertices(const Topology& topology, std::int64_t ranks) {
  std::vector<int> rank_of;
  for (const NodeId count : {topology.nodes(), topology.switches()}) {
    for (NodeId i = 0; i < count; ++i) rank_of.push_back(static_cast<int>(i * ranks / count));
  }
  return rank_of;
}

int ranks_for(const World& world, NodeId nodes, const Machine& machine) {
  if (machine.clock == Clock::virtual_time) {
    return machine.link.latency > Duration{} ? std::min(useful_virtual_ranks(world), nodes) : 1;
  }
  check_ranks(world, nodes);
  return nodes;
}

}  // namespace

void check_ranks(const World& world, NodeId nodes) {
  if (nodes > world.size()) {
    throw wrong_rank_count(world, fmt::format("{0} nodes need {0} ranks on the wall clock", nodes),
                           nodes);
  }
}

Duration Machine::hold(std::int64_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const auto above = std::ranges::lower_bound(curve, size, {}, &TimedSize::bytes);
  if (above == curve.end()) return link.hold(bytes);
  const TimedSize below = above == curve.begin() ? TimedSize{-1, above->seconds} : above[-1];
  return from_seconds(std::lerp(below.seconds, above->seconds,
                                (size - below.bytes) / (above->bytes - below.bytes)));
}

double Machine::speed_of(NodeId node) const {
  if (speed.shape == Distribution::Shape::constant) return speed.first;
  Random random(seed, Stream::speeds, node);
  return speed.draw(random);
}

std::optional<double> Machine::drawn_speed(NodeId nodes) const {
  if (speed.shape == Distribution::Shape::constant) return std::nullopt;
  double total = 0;
  for (NodeId node = 0; node < nodes; ++node) total += speed_of(node);
  return total / nodes;
}

Execution execute(World& world, const Topology& topology, const Machine& machine,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare) {
  Execution execution{.ranks_used = ranks_for(world, topology.nodes(), machine)};
  Stage stage{topology, machine, program};
  Cast cast{.rank_of = place_vertices(topology, execution.ranks_used),
            .lookahead = machine.link.latency};
  std::vector<NodeActor> actors;
  actors.reserve(std::ranges::count(cast.rank_of, world.rank()));
  cast.actors.reserve(topology.vertices());
  for (NodeId id = 0; id < topology.vertices(); ++id) {
    cast.actors.push_back(cast.rank_of[id] == world.rank() ? &actors.emplace_back(stage, id)
                                                           : nullptr);
  }
  world.together([&] {
    for (const NodeActor& actor : actors) {
      if (prepare && actor.id() < topology.nodes()) prepare(actor.id());
    }
  });
  execution.wall = run_actors(world, cast, {machine.clock}).wall;

  std::vector<Waiter> waiters;
  std::size_t links_used = 0;
  for (const NodeActor& actor : actors) {
    if (const auto selector = actor.awaited()) waiters.push_back({actor.id(), *selector});
    links_used += actor.router().links_used();
  }
  waiters = world.gather(std::move(waiters));
  world.together([&] { refuse_deadlock(waiters, topology.nodes()); });

  execution.links.reserve(links_used);
  for (const NodeActor& actor : actors) actor.router().append_loads(actor.id(), execution.links);
  execution.links = world.gather(std::move(execution.links));
  if (topology.switches() > 0) std::ranges::stable_sort(execution.links, {}, &LinkLoad::from);
  for (const RankTotals& totals : world.gather<RankTotals>({{stage.messages, stage.last_end}})) {
    execution.messages += totals.messages;
    execution.time = std::max(execution.time, totals.last_end);
  }
  return execution;
}

}  // namespace gridcube::cube
