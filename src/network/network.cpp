#include "network/network.hpp"

#include <algorithm>
#include <numeric>

#include "network/endpoint.hpp"

namespace gridcube::network {
namespace {

std::vector<ActorId> actors_of_vertices(const Job& job) {
  if (job.nodes() > job.topology.nodes())
    throw bad_input(
        "{} ranks need {} nodes, but the machine has {}.\nPut more on each with --ranks-per-node.",
        job.ranks, job.nodes(), job.topology.nodes());
  std::vector<ActorId> actors(job.topology.vertices());
  for (NodeId node = 0; node < job.nodes(); ++node) actors[node] = node * job.ranks_per_node;
  std::iota(actors.begin() + job.nodes(), actors.end(), job.ranks);
  return actors;
}

int processes_for(const World& world, const Job& job, Duration lookahead) {
  if (job.clock == Clock::virtual_time)
    return lookahead > Duration{} ? std::min(useful_virtual_ranks(world), job.nodes()) : 1;
  if (job.ranks > world.size())
    throw wrong_rank_count(
        world, fmt::format("{0} nodes need {0} ranks on the wall clock", job.ranks), job.ranks);
  return job.ranks;
}

bool shares_memory(const Platform::Node& node) {
  return std::isfinite(std::min(node.memory_bytes_per_s, node.cache_bytes_per_s));
}

struct Totals {
  Duration time;
  std::int64_t messages;
  std::int64_t network_messages;
  std::int64_t network_bytes;
};

}  // namespace

Network::Network(World& world, const Job& job)
    : world_(world),
      job_(job),
      library_(job.platform.mpi),
      eager_bytes_(job.platform.mpi.eager_bytes.value_or(INT64_MAX)),
      prices_messages_(!library_.slowdowns().empty() || shares_memory(job.platform.node)),
      fabric_(job.platform, job.topology, actors_of_vertices(job)),
      routers_(job.topology.vertices()) {
  place_actors();
  if (job.profiling != Profiling::off)
    profiler_ = std::make_unique<Profiler>(job_, first_own_, own_);
  const Platform::Node& node = job.platform.node;
  if (node.pair.is_free() && !shares_memory(node)) return;
  memory_free_at_.resize(job.nodes());
  copies_.resize(job.ranks);
}

// A node's ranks share a process, so that the lookahead is a link's latency and not the memory's.
void Network::place_actors() {
  cast_.lookahead = fabric_.lookahead();
  const std::int64_t processes = execution_.ranks_used =
      processes_for(world_, job_, cast_.lookahead);
  const NodeId nodes = job_.nodes();
  const NodeId others = job_.topology.vertices() - nodes;
  std::vector<int>& process_of = cast_.rank_of;
  process_of.resize(job_.ranks + others);
  if (processes > 1) {
    for (Rank rank = 0; rank < job_.ranks; ++rank)
      process_of[rank] = static_cast<int>(node_of(rank) * processes / nodes);
    for (NodeId other = 0; other < others; ++other)
      process_of[job_.ranks + other] = static_cast<int>(other % processes);
    // A leaf switch goes with its nodes.
    for (NodeId node = 0; node < nodes && others > 0; ++node) {
      const NodeId next = job_.topology.hop(node, {node, (node + 1) % nodes}).to;
      if (next >= nodes && next < nodes + others)
        process_of[job_.ranks + next - nodes] = process_of[node * job_.ranks_per_node];
    }
  }
  const auto [first, end] =
      std::equal_range(process_of.begin(), process_of.begin() + job_.ranks, world_.rank());
  first_own_ = static_cast<Rank>(first - process_of.begin());
  own_ = static_cast<Rank>(end - first);
  cast_.actors.resize(process_of.size());
  for (std::size_t actor = job_.ranks; actor < process_of.size(); ++actor) {
    if (process_of[actor] == world_.rank()) cast_.actors[actor] = this;
  }
}

Layout Network::layout_of(std::span<const Rank> members) const {
  std::vector<NodeId> nodes;
  nodes.reserve(members.size());
  for (const Rank member : members) nodes.push_back(node_of(member));
  return Layout(nodes);
}

void Network::on_message(Context& /*context*/, Message message) {
  const NodeId vertex = message.envelope().to - job_.ranks + job_.nodes();
  forward(vertex, std::move(message));
}

// They were measured on full nodes, and come largely from the ranks getting in each other's way.
std::optional<Slowdown> Network::slowdown_of(const CollectiveCall& call) const {
  if (library_.slowdowns().empty()) return std::nullopt;
  const double fullness = job_.platform.node.fullness(std::min(job_.ranks_per_node, job_.ranks));
  const auto full = library_.slowdowns().of(call, library_.chosen_algorithm(call));
  if (!full || fullness == 0) return std::nullopt;
  return blend({}, *full, fullness);
}

void Network::price(const Outgoing& outgoing, Transit& transit) const {
  const Slowdown slowdown =
      outgoing.slowdown ? *outgoing.slowdown : library_.slowdowns().of_send(outgoing.bytes);
  if (transit.journey.source != transit.journey.destination)
    return void(transit.slowdown = slowdown.between_nodes);
  transit.slowdown = slowdown.within_node;
  const std::int64_t touched =
      outgoing.part_of != nullptr ? touched_bytes(*outgoing.part_of) : 2 * outgoing.bytes;
  const Platform::Node& node = job_.platform.node;
  const double missed = node.miss_ratio(static_cast<double>(touched));
  const auto bytes = static_cast<double>(outgoing.bytes);
  transit.lag = from_seconds(bytes * (1 - missed) * slowdown.within_node / node.cache_bytes_per_s +
                             bytes * missed * slowdown.in_memory / node.memory_bytes_per_s);
}

Time Network::copy_within(NodeId node, Rank sender, Message message) {
  Transit& transit = message.head<Transit>();
  transit.has_arrived = true;
  const ActorId receiver = transit.receiver;
  const Time now = context_->now();
  const Platform::Node& costs = job_.platform.node;
  Time end = now;
  if (!copies_.empty() && transit.lane != Lane::notice) {
    const double bytes = static_cast<double>(transit.bytes) * transit.slowdown;
    // The sender's copies take turns, and all the node's share its caches and memory.
    Time& core = copies_[sender].free_at;
    core = std::max(now, core) + from_seconds(bytes / costs.pair.bytes_per_s);
    Time& memory = memory_free_at_[node];
    memory = std::max(now, memory) + transit.lag;
    end = std::max(core, memory);
  }
  Time arrives = end + slowed(costs.pair.latency, transit.slowdown);
  if (!copies_.empty() && transit.lane != Lane::bulk) {
    arrives = std::max(arrives, copies_[sender].ordered_until);
    copies_[sender].ordered_until = arrives;
  }
  context_->send(receiver, std::move(message), arrives - now);
  return end;
}

Duration Network::latency(NodeId from, NodeId to) const {
  return from == to ? job_.platform.node.pair.latency : fabric_.latency(from, to);
}

void Network::refuse_deadlock() const {
  constexpr std::size_t most_named = 8;
  std::vector<char> lines;
  std::int64_t waiting = 0;
  for (Rank rank = first_own_; rank < first_own_ + own_; ++rank) {
    const auto& endpoint = static_cast<const Endpoint&>(*cast_.actors[rank]);
    if (endpoint.has_ended() || ++waiting > static_cast<std::int64_t>(most_named)) continue;
    fmt::format_to(std::back_inserter(lines), "\n  {}", endpoint.describe_wait());
  }
  const std::vector<std::int64_t> counts = world_.gather(std::vector{waiting});
  lines = world_.gather(std::move(lines));
  world_.together([&] {
    const std::int64_t all = std::accumulate(counts.begin(), counts.end(), std::int64_t{});
    if (all == 0) return;
    std::size_t named = 0;
    const auto end = std::ranges::find_if(
        lines, [&](char letter) { return letter == '\n' && ++named > most_named; });
    throw run_failed("deadlock: {} of {} {} wait for what no other will do.{}{}", all, job_.ranks,
                     job_.ranks_per_node == 1 ? "nodes" : "ranks", std::string(lines.begin(), end),
                     all > static_cast<std::int64_t>(most_named) ? "\n  ..." : "");
  });
}

std::vector<LinkLoad> Network::link_loads() const {
  std::size_t used = 0;
  for (const Router& router : routers_) used += router.links_used();
  std::vector<LinkLoad> loads;
  loads.reserve(used);
  for (NodeId vertex = 0; vertex < std::ssize(routers_); ++vertex)
    routers_[vertex].append_loads(vertex, loads);
  loads = world_.gather(std::move(loads));
  if (!std::ranges::is_sorted(loads, {}, &LinkLoad::from))
    std::ranges::stable_sort(loads, {}, &LinkLoad::from);
  return loads;
}

Execution Network::run() {
  Execution all{.wall = run_actors(world_, cast_, {job_.clock}).wall,
                .ranks_used = execution_.ranks_used};
  refuse_deadlock();
  all.links = link_loads();
  if (profiler_) all.profile = std::make_shared<const Profile>(profiler_->finish(world_));
  const Execution& own = execution_;
  for (const Totals& totals :
       world_.gather<Totals>({{own.time, own.messages, own.network_messages, own.network_bytes}})) {
    all.time = std::max(all.time, totals.time);
    all.messages += totals.messages;
    all.network_messages += totals.network_messages;
    all.network_bytes += totals.network_bytes;
  }
  return all;
}

}  // namespace gridcube::network
