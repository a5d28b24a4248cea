#pragma once

#include "balance/protocol.hpp"
#include "network/router.hpp"
#include "platform/grid_topology.hpp"

namespace gridcube::balance {

// The links between PEs. Each router is run by one member's actor, whether or not that member has
// failed, so what a link does never depends on which rank holds it.
class Interconnect {
 public:
  explicit Interconnect(const Scenario& scenario);

  // Of a message that carries no tasks, between two different PEs that `level` joins.
  Duration note_delay(PeId from, PeId to, Level level) const;

  // Starts a `Shipment` of that many bytes from its sender to another PE.
  void ship(Context& context, PeId to, std::int64_t bytes, Message message);
  // For a shipment that has come to this PE only to cross a link that it runs.
  void relay(Context& context, PeId pe, Message message);

  // No message between two groups of this level is quicker. Of `Level::pe` on a machine, that is
  // between two nodes.
  Duration lookahead(Level unit) const;

 private:
  // A topology with its routers.
  struct Layer {
    Layer(const Platform& platform, const Topology& topology, std::vector<PeId> host_of_vertex);

    network::Fabric fabric;
    std::vector<network::Router> routers;
    std::vector<PeId> hosts;
  };

  bool crosses_network(PeId from, PeId to) const;

  const Grid& grid_;
  const Partition* partition_;

  // The grid's tree, or on a machine the insides of its nodes.
  Platform cut_through_{.switching = Switching::cut_through};
  std::optional<GridTopology> tree_;
  std::optional<MemoryTopology> memories_;
  std::optional<Layer> between_pes_;
  // Only on a machine.
  std::optional<Layer> between_nodes_;

  // Only on a tree. The part of a level's latency in which a shipment reaches another PE's router.
  Duration reach_{};
  PerLevel<Duration> note_delays_;
};

}  // namespace gridcube::balance
