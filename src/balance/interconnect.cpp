#include "balance/interconnect.hpp"

#include <algorithm>
#include <numeric>

namespace gridcube::balance {
namespace {

// Keeps what a router sends, so that the next router can be run at once if it is in the same actor.
// That saves an event for each link, and the root's shipments are most of some runs.
class NextHop final : public Context {
 public:
  explicit NextHop(Time now) : now_(now) {}

  Time now() const override { return now_; }
  void send(ActorId to, Message sent, Duration after) override {
    vertex = to;
    message = std::move(sent);
    delay = after;
  }
  void set_timer(Time /*at*/, Token /*token*/) override { refuse(); }
  void start_work(Work /*work*/, Token /*token*/) override { refuse(); }
  void cancel_work() override { refuse(); }
  void stop(Duration /*notice*/) override { refuse(); }

  NodeId vertex = 0;
  Message message;
  Duration delay{};

 private:
  [[noreturn]] static void refuse() { throw run_failed("a router may only send."); }

  Time now_;
};

std::vector<ActorId> each_its_own(NodeId vertices) {
  std::vector<ActorId> numbers(vertices);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <class OfPes>
std::vector<PeId> first_pes(const OfPes& topology) {
  std::vector<PeId> hosts(topology.vertices());
  for (NodeId vertex = 0; vertex < topology.vertices(); ++vertex)
    hosts[vertex] = topology.first_pe(vertex);
  return hosts;
}

// A node's router is its first PE's. The switches and the unused nodes are dealt out evenly.
std::vector<PeId> hosts_on(const Partition& partition) {
  const std::int64_t nodes = partition.nodes();
  std::vector<PeId> hosts(partition.topology().vertices());
  for (std::int64_t vertex = 0; vertex < std::ssize(hosts); ++vertex) {
    const std::int64_t node =
        vertex < nodes ? vertex : (vertex - nodes) * nodes / (std::ssize(hosts) - nodes);
    hosts[vertex] = partition.first_pe(static_cast<NodeId>(node));
  }
  return hosts;
}

}  // namespace

// One actor may run many routers, so the fabric is made to name vertices and not actors.
Interconnect::Layer::Layer(const Platform& platform, const Topology& topology,
                           std::vector<PeId> host_of_vertex)
    : fabric(platform, topology, each_its_own(topology.vertices())),
      routers(topology.vertices()),
      hosts(std::move(host_of_vertex)) {}

Interconnect::Interconnect(const Scenario& scenario)
    : grid_(scenario.grid), partition_(scenario.partition.get()) {
  if (partition_ != nullptr) {
    memories_.emplace(*partition_);
    between_pes_.emplace(cut_through_, *memories_, first_pes(*memories_));
    between_nodes_.emplace(partition_->platform(), partition_->topology(), hosts_on(*partition_));
    return;
  }
  tree_.emplace(grid_);
  between_pes_.emplace(cut_through_, *tree_, first_pes(*tree_));
  // Ranks that share a group need some time between them. It is kept small, because it lets the
  // group's first PE overtake the others by as much.
  reach_ = never;
  for (const Level level : group_levels) {
    if (grid_.joins_any(level)) reach_ = std::min(reach_, grid_.links[level].latency / 10);
    // Timed alike whatever their size, so that they stay in order.
    constexpr std::int64_t typical_bytes = 128;
    note_delays_[level] = grid_.links[level].transit(typical_bytes);
  }
}

bool Interconnect::crosses_network(PeId from, PeId to) const {
  return partition_ != nullptr && partition_->node_of(from) != partition_->node_of(to);
}

Duration Interconnect::note_delay(PeId from, PeId to, Level level) const {
  if (tree_) return note_delays_[level];
  if (!crosses_network(from, to)) return partition_->platform().node.pair.latency;
  return between_nodes_->fabric.latency(partition_->node_of(from), partition_->node_of(to));
}

Duration Interconnect::lookahead(Level unit) const {
  if (!tree_) return between_nodes_->fabric.lookahead();
  Duration least = never;
  for (const Level level : group_levels) {
    if (level <= unit || !grid_.joins_any(level)) continue;
    least = std::min(least, grid_.links[level].latency - 2 * reach_);
    if (below(level) > unit && tree_->is_limited(level)) least = std::min(least, reach_);
  }
  return least;
}

void Interconnect::ship(Context& context, PeId to, std::int64_t bytes, Message message) {
  Shipment& shipment = message.head<Shipment>();
  const PeId from = shipment.sender;
  const Journey journey = crosses_network(from, to)
                              ? Journey{partition_->node_of(from), partition_->node_of(to)}
                              : Journey{from, to};
  shipment.route = {
      .journey = journey, .receiver = to, .bytes = bytes, .lane = network::Lane::bulk};
  shipment.vertex = journey.source;
  shipment.sent_at = context.now();
  if (tree_) shipment.latency_left = grid_.links[grid_.common_level(from, to)].latency;
  relay(context, from, std::move(message));
}

void Interconnect::relay(Context& context, PeId pe, Message message) {
  Shipment& shipment = message.head<Shipment>();
  const network::Transit& route = shipment.route;
  Layer& layer = crosses_network(shipment.sender, route.receiver) ? *between_nodes_ : *between_pes_;
  NextHop next(context.now());
  next.vertex = shipment.vertex;
  next.message = std::move(message);
  while (!route.has_arrived && next.delay == Duration{} && layer.hosts[next.vertex] == pe)
    layer.routers[next.vertex].forward(next, layer.fabric, next.vertex, std::move(next.message));

  const PeId to = route.has_arrived ? route.receiver : layer.hosts[next.vertex];
  Duration latency = to == pe ? Duration{} : reach_;
  if (route.has_arrived) {
    latency = shipment.latency_left;
    // Real ranks move a task's bytes once, and not on every hop.
    next.message.add_ballast(
        static_cast<std::uint32_t>(std::min(route.bytes, limits::message_bytes)));
  }
  shipment.vertex = next.vertex;
  shipment.latency_left -= latency;
  shipment.transit += next.delay + latency;
  // A real rank that got it late makes up for that as far as it can.
  const Duration delay = shipment.transit - (next.now() - shipment.sent_at);
  context.send(to, std::move(next.message), std::max(delay, Duration{}));
}

}  // namespace gridcube::balance
