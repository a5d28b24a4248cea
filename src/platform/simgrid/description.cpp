#include "platform/simgrid/description.hpp"

#include "gridcube/core/text.hpp"
#include "platform/simgrid/connections.hpp"
#include "platform/simgrid/hosts.hpp"
#include "platform/simgrid/units.hpp"

namespace gridcube::simgrid {
namespace {

enum class ClusterKind { flat, torus, fat_tree, dragonfly };
constexpr auto cluster_kinds =
    std::to_array<std::string_view>({"flat", "torus", "fat_tree", "dragonfly"});

CableKind read_host_cable(Element cluster) {
  return {attribute(cluster, "lat", parse_time, "0"), attribute(cluster, "bw", parse_bytes_per_s),
          attribute(cluster, "sharing_policy", parse_sharing, "splitduplex")};
}

// A cluster's backbone or loopback, which it has if either of its costs is given.
std::optional<Link> read_optional_link(Element cluster, const char* latency,
                                       const char* bandwidth) {
  Link link{attribute(cluster, latency, parse_time, "0")};
  if (const double given = attribute(cluster, bandwidth, parse_bytes_per_s, "0"); given > 0)
    link.bytes_per_s = given;
  if (link.is_free()) return std::nullopt;
  return link;
}

class Reader {
 public:
  Reader(const Document& document, Description& description)
      : document_(document),
        description_(description),
        links_(description.links),
        zones_(description.zones) {}

  void read_zone(Element element, OpenZone zone) {
    for (const Element child : element.children()) {
      if (tag_of(child) == "zone") {
        read_zone(child, document_.at(child, [&] { return open_zone(child, zone); }));
      } else {
        document_.at(child, [&] { read_part(child, zone); });
      }
    }
    // These name the zone's parts, which may come after them.
    for (const Element child : element.children())
      document_.at(child, [&] { read_connection(child, zone, named_links_, description_); });
    zones_.set_routing(zone.point, zone.close());
  }

 private:
  void read_part(Element element, OpenZone& zone) {
    const std::string_view tag = tag_of(element);
    if (tag == "host") add_hosts(element, zone, 1, [&](auto) { return name_in(element, "id"); });
    if (tag == "router") zones_.add_leaf(zone.point, name_in(element, "id"));
    if (tag == "link") named_links_.read(element);
    if (tag == "cluster") read_cluster(element, zone);
    if (tag == "cabinet") read_cabinet(element, zone);
    if (tag == "backbone") {
      zone.expect_cluster();
      if (zone.backbone != no_link) throw bad_input("its zone has one already.\nRemove one.");
      zone.backbone = named_links_.read(element).first;
    }
  }

  PointId add_zone(Element element, const OpenZone& parent) {
    if (parent.kind == ZoneKind::cluster)
      throw bad_input("a zone whose routing is Cluster cannot hold it.\nMove it out of that zone.");
    return zones_.add_zone(parent.point, name_in(element, "id"));
  }

  OpenZone open_zone(Element element, const OpenZone& parent) {
    return {add_zone(element, parent),
            attribute(element, "routing", one_of<ZoneKind>(zone_kinds), "full")};
  }

  // Gives the first of them. The others follow it.
  PointId add_hosts(Element element, const OpenZone& zone, std::int64_t count,
                    const std::function<std::string(std::int64_t)>& name) {
    Batch& batch = description_.batches[element];
    batch.host = read_host(element);
    cores_ += count * batch.host.cores;
    if (cores_ > limits::nodes)
      throw bad_input("the platform has more than {} cores.\nUse a smaller one.", limits::nodes);
    const bool serves = has_service_role(element);
    const PointId first = zones_.count();
    for (std::int64_t index = 0; index < count; ++index) {
      const PointId point = zones_.add_leaf(zone.point, name(index));
      if (serves || is_named_as_master(zones_.name(point))) continue;
      batch.points.push_back(point);
      if (batch.host.cores > 1) description_.multicore_hosts.insert(point);
    }
    if (batch.host.speed == 0 && !batch.points.empty()) {
      throw bad_input(
          "a speed of 0 computes nothing.\nGive a speed, or the property `role` with the value "
          "`storage`.");
    }
    return first;
  }

  static std::function<std::string(std::int64_t)> numbered_names(std::string prefix,
                                                                 std::vector<std::int32_t> numbers,
                                                                 std::string suffix) {
    return [prefix = std::move(prefix), numbers = std::move(numbers),
            suffix = std::move(suffix)](std::int64_t index) {
      return fmt::format("{}{}{}", prefix, numbers[index], suffix);
    };
  }

  void read_cabinet(Element element, OpenZone& zone) {
    zone.expect_cluster();
    const auto numbers = read_radical(element);
    const std::string prefix = name_in(element, "prefix", "");
    const std::string suffix = name_in(element, "suffix", "");
    const std::int64_t count = std::ssize(numbers);
    const PointId first = add_hosts(element, zone, count, numbered_names(prefix, numbers, suffix));
    const Cables cables = links_.add(count, read_host_cable(element),
                                     numbered_names("link_" + prefix, numbers, suffix));
    for (Member index = 0; index < count; ++index)
      zone.attach(zones_.member(first + index), {cables.up(index), cables.down(index)});
  }

  void read_cluster(Element element, const OpenZone& parent) {
    OpenZone zone{add_zone(element, parent), ZoneKind::cluster};
    const auto numbers = read_radical(element);
    const Wiring wiring{links_, name_in(element, "id"), read_host_cable(element),
                        attribute(element, "limiter_link", parse_bytes_per_s, "0")};
    const auto kind = attribute(element, "topology", one_of<ClusterKind>(cluster_kinds), "flat");
    ShapedCluster cluster = kind == ClusterKind::flat ? wire_star(element, numbers, wiring)
                                                      : wire_shape(element, kind, wiring);
    if (cluster.hosts > std::ssize(numbers)) {
      throw bad_input("its topology has {} hosts, but its radical names {}.\nMake them agree.",
                      cluster.hosts, numbers.size());
    }
    zones_.set_routing(zone.point, std::move(cluster.routing));

    const std::string prefix = name_in(element, "prefix", "");
    const std::string suffix = name_in(element, "suffix", "");
    const PointId first =
        add_hosts(element, zone, cluster.hosts, numbered_names(prefix, numbers, suffix));
    if (const auto loopback = read_optional_link(element, "loopback_lat", "loopback_bw"))
      description_.set_loopback(first, *loopback);
    if (kind != ClusterKind::flat) return;
    std::string router = name_in(element, "router_id", "");
    if (router.empty()) router = fmt::format("{}{}_router{}", prefix, wiring.cluster, suffix);
    zones_.add_leaf(zone.point, router);
  }

  ShapedCluster wire_star(Element element, const std::vector<std::int32_t>& numbers,
                          const Wiring& wiring) {
    const std::int64_t hosts = std::ssize(numbers);
    const std::string stem = wiring.cluster + "_link_";
    const Cables cables = links_.add(hosts, wiring.cable, numbered_names(stem, numbers, ""));
    Cables limiters;
    if (wiring.limiter_bytes_per_s > 0) {
      limiters = links_.add(hosts, {.bytes_per_s = wiring.limiter_bytes_per_s},
                            numbered_names(stem, numbers, "_limiter"));
    }
    Cables backbone;
    if (const auto link = read_optional_link(element, "bb_lat", "bb_bw")) {
      const Sharing sharing = attribute(element, "bb_sharing_policy", parse_sharing, "shared");
      if (sharing == Sharing::split_duplex)
        throw bad_input("a backbone has no directions.\nMake it SHARED or FATPIPE.");
      backbone = named_links_.add(wiring.cluster + "_backbone",
                                  {link->latency, link->bytes_per_s, sharing});
    }
    std::vector<Spoke> spokes(hosts);
    for (std::int64_t host = 0; host < hosts; ++host)
      spokes[host] = {cables.up(host), cables.down(host), limiters.up(host)};
    return {hosts, star_routing(std::move(spokes), backbone.first)};
  }

  static ShapedCluster wire_shape(Element element, ClusterKind kind, const Wiring& wiring) {
    return attribute(element, "topo_parameters", [&](std::string_view parameters) {
      if (kind == ClusterKind::torus) return wire_torus(parameters, wiring);
      if (kind == ClusterKind::fat_tree) return wire_fat_tree(parameters, wiring);
      return wire_dragonfly(parameters, wiring);
    });
  }

  const Document& document_;
  Description& description_;
  Links& links_;
  Zones& zones_;
  NamedLinks named_links_{links_};
  std::int64_t cores_ = 0;
};

}  // namespace

// A machine has one cost for messages inside a node, and a node of one core has no such messages.
void Description::set_loopback(PointId host, const Link& link) {
  if (!multicore_hosts.contains(host)) return;
  if (loopback.value_or(link) != link) {
    throw bad_input(
        "hosts of several cores whose loopbacks differ are not modelled.\nGive them the same "
        "one.");
  }
  loopback = link;
}

Description describe(const Document& document) {
  Description description;
  Reader(document, description).read_zone(document.platform(), {});
  return description;
}

}  // namespace gridcube::simgrid
