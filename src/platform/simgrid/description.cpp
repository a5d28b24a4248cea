#include "platform/simgrid/description.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "gridcube/core/text.hpp"
#include "platform/simgrid/cluster_routing.hpp"
#include "platform/simgrid/hosts.hpp"
#include "platform/simgrid/listed_routing.hpp"
#include "platform/simgrid/units.hpp"

namespace gridcube::simgrid {
namespace {

enum class ZoneKind { full, floyd, dijkstra, dijkstra_cache, cluster, none };
constexpr auto zone_kinds = std::to_array<std::string_view>(
    {"full", "floyd", "dijkstra", "dijkstracache", "cluster", "none"});

enum class ClusterKind { flat, torus, fat_tree, dragonfly };
constexpr auto cluster_kinds =
    std::to_array<std::string_view>({"flat", "torus", "fat_tree", "dragonfly"});

enum class Direction { none, up, down };
constexpr auto directions = std::to_array<std::string_view>({"none", "up", "down"});

Sharing parse_sharing(std::string_view text) {
  constexpr auto names = std::to_array<std::string_view>({"shared", "splitduplex", "fatpipe"});
  if (lower_case(text) == "fullduplex") return Sharing::split_duplex;
  return static_cast<Sharing>(choose(text, names));
}

bool parse_yes(std::string_view text) {
  return choose(text, std::to_array<std::string_view>({"no", "yes"})) == 1;
}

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

// A zone whose elements are being read.
struct OpenZone {
  PointId point = Zones::root;
  ZoneKind kind = ZoneKind::full;
  std::vector<ListedRoute> routes;
  absl::flat_hash_set<std::pair<Member, Member>> joined;
  std::vector<Spoke> spokes;
  LinkId backbone = no_link;

  void expect_cluster() const {
    if (kind != ZoneKind::cluster)
      throw bad_input("its zone's routing is not Cluster.\nPut it in such a zone.");
  }

  void attach(Member member, const Spoke& spoke) {
    if (member >= std::ssize(spokes)) spokes.resize(member + 1);
    if (spokes[member].up != no_link) throw bad_input("that host has its links already.");
    spokes[member] = spoke;
  }

  std::unique_ptr<Routing> close() {
    if (kind == ZoneKind::cluster) return star_routing(std::move(spokes), backbone);
    if (kind == ZoneKind::full || kind == ZoneKind::none) return full_routing(std::move(routes));
    if (kind == ZoneKind::floyd) return floyd_routing(std::move(routes));
    return dijkstra_routing(std::move(routes));
  }
};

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
      document_.at(child, [&] { read_connection(child, zone); });
    zones_.set_routing(zone.point, zone.close());
  }

 private:
  void read_part(Element element, OpenZone& zone) {
    const std::string_view tag = tag_of(element);
    if (tag == "host") add_hosts(element, zone, 1, [&](auto) { return name_in(element, "id"); });
    if (tag == "router") zones_.add_leaf(zone.point, name_in(element, "id"));
    if (tag == "link") read_link(element);
    if (tag == "cluster") read_cluster(element, zone);
    if (tag == "cabinet") read_cabinet(element, zone);
    if (tag == "backbone") {
      zone.expect_cluster();
      if (zone.backbone != no_link) throw bad_input("its zone has one already.\nRemove one.");
      zone.backbone = read_link(element).first;
    }
  }

  void read_connection(Element element, OpenZone& zone) {
    const std::string_view tag = tag_of(element);
    if (tag == "route" || tag == "zoneRoute") read_route(element, zone);
    if (tag == "bypassRoute" || tag == "bypassZoneRoute") {
      const PointId from = point_in(element, "src");
      const PointId to = point_in(element, "dst");
      zones_.add_bypass(zone.point, from, to, read_leg(element, from, to));
    }
    if (tag == "host_link") {
      zone.expect_cluster();
      zone.attach(
          zones_.member(member_in(element, "id", zone)),
          {link_in(element, "up", Direction::none), link_in(element, "down", Direction::none)});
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
      if (batch.host.cores > 1) multicore_hosts_.insert(point);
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
      set_loopback(first, *loopback);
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
      backbone =
          add_named_link(wiring.cluster + "_backbone", {link->latency, link->bytes_per_s, sharing});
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

  // A machine has one cost for messages inside a node, and a node of one core has no such messages.
  void set_loopback(PointId host, const Link& loopback) {
    if (!multicore_hosts_.contains(host)) return;
    if (description_.loopback.value_or(loopback) != loopback) {
      throw bad_input(
          "hosts of several cores whose loopbacks differ are not modelled.\nGive them the same "
          "one.");
    }
    description_.loopback = loopback;
  }

  Cables read_link(Element element) {
    return add_named_link(name_in(element, "id"),
                          {attribute(element, "latency", parse_time, "0"),
                           attribute(element, "bandwidth", parse_bytes_per_s),
                           attribute(element, "sharing_policy", parse_sharing, "shared")});
  }

  Cables add_named_link(const std::string& name, const CableKind& kind) {
    const Cables cable = links_.add(1, kind, [name](auto) { return name; });
    const auto remember = [&](const std::string& key, Cables cables) {
      if (!named_links_.emplace(key, cables).second)
        throw bad_input("there is already a link named {}.\nRename one of them.", quote(key));
    };
    remember(name, cable);
    if (cable.is_split) {
      remember(name + "_UP", {cable.up(0)});
      remember(name + "_DOWN", {cable.down(0)});
    }
    return cable;
  }

  LinkId link_in(Element element, const char* key, Direction direction) const {
    const std::string name = name_in(element, key);
    const auto found = named_links_.find(name);
    if (found == named_links_.end())
      throw bad_input("there is no link named {}.\nDeclare it with <link>.", quote(name));
    const Cables cable = found->second;
    if (cable.is_split && direction == Direction::none) {
      throw bad_input(
          "the link {} is split-duplex.\nGive a direction, or add _UP or _DOWN to its name.",
          quote(name));
    }
    return direction == Direction::down ? cable.down(0) : cable.up(0);
  }

  PointId point_in(Element element, const char* key) const {
    return attribute(element, key, [&](std::string_view name) {
      if (const auto point = zones_.find(name)) return *point;
      throw bad_input("there is no host, router or zone named {}.", quote(name));
    });
  }

  PointId member_in(Element element, const char* key, const OpenZone& zone) const {
    const PointId point = point_in(element, key);
    if (zones_.parent(point) != zone.point) {
      throw bad_input("{} is not directly inside this zone.\nJoin zones with <zoneRoute>.",
                      quote(zones_.name(point)));
    }
    return point;
  }

  PointId gateway_in(Element element, const char* key, PointId end) const {
    if (!zones_.is_zone(end)) return end;
    const PointId gateway = point_in(element, key);
    if (zones_.is_zone(gateway) || !zones_.is_inside(gateway, end)) {
      throw bad_input("the gateway {} is not a host or router inside {}.\nName one that is.",
                      quote(zones_.name(gateway)), quote(zones_.name(end)));
    }
    return gateway;
  }

  std::vector<LinkId> links_in(Element route, bool backwards) const {
    std::vector<LinkId> links;
    for (const Element step : route.children("link_ctn")) {
      auto direction = attribute(step, "direction", one_of<Direction>(directions), "none");
      if (backwards && direction != Direction::none)
        direction = direction == Direction::up ? Direction::down : Direction::up;
      links.push_back(link_in(step, "id", direction));
    }
    if (links.empty()) throw bad_input("it has no links.\nList them with <link_ctn>.");
    if (backwards) std::ranges::reverse(links);
    return links;
  }

  Leg read_leg(Element route, PointId from, PointId to) const {
    return {gateway_in(route, "gw_src", from), gateway_in(route, "gw_dst", to),
            links_in(route, false)};
  }

  void read_route(Element element, OpenZone& zone) {
    const PointId from = member_in(element, "src", zone);
    const PointId to = member_in(element, "dst", zone);
    if (zone.kind == ZoneKind::none || (zone.kind == ZoneKind::cluster && from != to))
      throw bad_input("its zone's routing takes no routes.\nUse Full, Floyd or Dijkstra.");
    const Leg leg = read_leg(element, from, to);
    list_route(zone, from, to, leg);
    if (from == to) {
      set_loopback(from, in_series(leg.links));
    } else if (attribute(element, "symmetrical", parse_yes, "yes")) {
      list_route(zone, to, from, {leg.end, leg.start, links_in(element, true)});
    }
  }

  void list_route(OpenZone& zone, PointId from, PointId to, Leg leg) const {
    if (!zone.joined.emplace(zones_.member(from), zones_.member(to)).second) {
      throw bad_input(
          "there is already a route from {} to {}.\nRemove one, or give both symmetrical=\"NO\".",
          quote(zones_.name(from)), quote(zones_.name(to)));
    }
    zone.routes.push_back({zones_.member(from), zones_.member(to), std::move(leg)});
  }

  Link in_series(const std::vector<LinkId>& links) const {
    double latency_s = 0;
    double bytes_per_s = INFINITY;
    for (const LinkId link : links) {
      latency_s += to_seconds(links_.cost(link).latency);
      bytes_per_s = std::min(bytes_per_s, links_.cost(link).bytes_per_s);
    }
    return {from_seconds(latency_s), bytes_per_s};
  }

  const Document& document_;
  Description& description_;
  Links& links_;
  Zones& zones_;
  absl::flat_hash_map<std::string, Cables> named_links_;
  absl::flat_hash_set<PointId> multicore_hosts_;
  std::int64_t cores_ = 0;
};

}  // namespace

Description describe(const Document& document) {
  Description description;
  Reader(document, description).read_zone(document.platform(), {});
  return description;
}

}  // namespace gridcube::simgrid
