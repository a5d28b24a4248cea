#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/parameters.hpp"
#include "gridcube/platform/simgrid_platform.hpp"
#include "platform/simgrid/description.hpp"
#include "platform/simgrid/zoned_topology.hpp"

namespace gridcube {
namespace simgrid {
namespace {

bool is_zone_element(Element element) { return tag_of(element) == "zone"; }

// Numbers the compute nodes site by site, so that each network's are consecutive.
class Numbering {
 public:
  Numbering(const Document& document, const std::map<Element, Batch>& batches) : batches_(batches) {
    Element top = document.platform();
    if (std::ranges::count_if(top.children(), is_zone_element) == 1) {
      add_site(top, false);
      top = top.find_child(is_zone_element);
    }
    add_site(top, false);
    for (const Element child : top.children()) {
      if (is_zone_element(child)) add_site(child, true);
    }
  }

  NodeOrder order;
  std::vector<Host> hosts;

 private:
  void add_site(Element zone, bool with_inner_zones) {
    order.groups.emplace_back();
    add_networks(zone, with_inner_zones);
    if (order.groups.back().empty()) order.groups.pop_back();
  }

  void add_networks(Element zone, bool with_inner_zones) {
    for (const Element host : zone.children("host")) add_nodes(host);
    end_network();
    for (const Element child : zone.children()) {
      const std::string_view tag = tag_of(child);
      if (tag == "zone" && with_inner_zones) add_networks(child, true);
      if (tag != "cluster" && tag != "cabinet") continue;
      add_nodes(child);
      end_network();
    }
  }

  void add_nodes(Element element) {
    const Batch& batch = batches_.at(element);
    order.points.insert(order.points.end(), batch.points.begin(), batch.points.end());
    hosts.insert(hosts.end(), batch.points.size(), batch.host);
  }

  void end_network() {
    if (hosts.size() > grouped_)
      order.groups.back().push_back(static_cast<std::int32_t>(hosts.size() - grouped_));
    grouped_ = hosts.size();
  }

  const std::map<Element, Batch>& batches_;
  std::size_t grouped_ = 0;
};

}  // namespace
}  // namespace simgrid

Platform read_simgrid_machine(const std::filesystem::path& file) {
  const std::string name = file.string();
  const simgrid::Document document(file);
  simgrid::Description description = simgrid::describe(document);
  simgrid::Numbering numbering(document, description.batches);
  if (numbering.hosts.empty())
    throw bad_input("{} has no host that computes.\nAdd a <cluster> or a <host>.", name);

  const std::shared_ptr<const Topology> topology = std::make_shared<simgrid::ZonedTopology>(
      name, std::move(description.links), std::move(description.zones), std::move(numbering.order));
  const auto make = [topology, name](NodeId nodes) {
    if (nodes > topology->nodes()) {
      throw bad_input("{} has {} compute nodes, but {} are needed.\nUse fewer nodes.", name,
                      topology->nodes(), nodes);
    }
    return std::shared_ptr(topology);
  };
  Platform platform;
  platform.topology = {file.filename().string(), make, topology->nodes(), name};
  platform.hosts = std::move(numbering.hosts);
  platform.node.pair = description.loopback.value_or(Link{});
  if (topology->switches() == 0) {
    const Settings defaults;
    platform.link = {defaults.get(machine_parameter::latency, parse_latency),
                     defaults.get(machine_parameter::bandwidth, parse_bandwidth)};
  }
  platform.switching = Switching::cut_through;
  return platform;
}

}  // namespace gridcube
