#pragma once

#include <map>

#include "gridcube/platform/switched_topology.hpp"
#include "platform/slurm_file.hpp"

namespace gridcube {

// Slurm's switches, with shortest routes that spread by destination. Slurm does not say how many
// cables join two switches. So a switch gets 1/`taper` as much bandwidth up as the nodes below it
// have, in parallel links that are dealt evenly to its parents.
class SlurmTopology final : public SwitchedTopology {
 public:
  SlurmTopology(const std::vector<SlurmSwitch>& switches, double taper);

  Link link(NodeId here, std::int32_t port, const Link& usual) const override;
  NodeId far_end(NodeId here, std::int32_t port) const override;
  std::string vertex_name(NodeId vertex) const override { return names_[vertex]; }
  std::optional<NodeId> find_node(std::string_view name) const override;
  Metrics metrics() const override;

  // Throws unless links join the first `nodes`. A file may hold several separate fabrics.
  void check_joined(NodeId nodes) const;

 private:
  struct Numbering;

  // All the links to one neighbour.
  struct Trunk {
    NodeId to;
    Uplinks lanes;
    // The parents of its lower end.
    std::int32_t ways_up;
  };

  SlurmTopology(const Numbering& numbering, double taper);

  void lay_trunks(const std::vector<SlurmSwitch>& switches, double taper);
  std::vector<std::int32_t> distances_from(NodeId leaf) const;
  void find_routes();
  Hop switch_hop(NodeId from_switch, const Journey& journey) const override;
  Error unjoined(NodeId source, NodeId destination) const;

  // By vertex.
  std::vector<std::string> names_;
  std::map<std::string, NodeId, std::less<>> nodes_by_name_;
  // By switch, each sorted by neighbour.
  std::vector<std::vector<Trunk>> trunks_;
  // Each distinct set of positions among a switch's trunks that lead equally well to some leaf.
  std::vector<std::vector<std::int32_t>> choices_;
  // By leaf and then by switch, a position in `choices_`.
  std::vector<std::int32_t> routes_;
};

}  // namespace gridcube
