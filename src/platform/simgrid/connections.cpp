#include "platform/simgrid/connections.hpp"

#include <algorithm>

#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {
namespace {

bool parse_yes(std::string_view text) {
  return choose(text, std::to_array<std::string_view>({"no", "yes"})) == 1;
}

class ConnectionReader {
 public:
  ConnectionReader(const NamedLinks& named_links, Description& description)
      : named_links_(named_links), description_(description), zones_(description.zones) {}

  void read(Element element, OpenZone& zone) {
    const std::string_view tag = tag_of(element);
    if (tag == "route" || tag == "zoneRoute") read_route(element, zone);
    if (tag == "bypassRoute" || tag == "bypassZoneRoute") {
      const PointId from = point_in(element, "src");
      const PointId to = point_in(element, "dst");
      zones_.add_bypass(zone.point, from, to, read_leg(element, from, to));
    }
    if (tag == "host_link") {
      zone.expect_cluster();
      zone.attach(zones_.member(member_in(element, "id", zone)),
                  {named_links_.link_in(element, "up"), named_links_.link_in(element, "down")});
    }
  }

 private:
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

  Leg read_leg(Element route, PointId from, PointId to) const {
    return {gateway_in(route, "gw_src", from), gateway_in(route, "gw_dst", to),
            named_links_.links_in(route, false)};
  }

  void read_route(Element element, OpenZone& zone) {
    const PointId from = member_in(element, "src", zone);
    const PointId to = member_in(element, "dst", zone);
    if (zone.kind == ZoneKind::none || (zone.kind == ZoneKind::cluster && from != to))
      throw bad_input("its zone's routing takes no routes.\nUse Full, Floyd or Dijkstra.");
    const Leg leg = read_leg(element, from, to);
    list_route(zone, from, to, leg);
    if (from == to) {
      description_.set_loopback(from, in_series(leg.links));
    } else if (attribute(element, "symmetrical", parse_yes, "yes")) {
      list_route(zone, to, from, {leg.end, leg.start, named_links_.links_in(element, true)});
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
      latency_s += to_seconds(description_.links.cost(link).latency);
      bytes_per_s = std::min(bytes_per_s, description_.links.cost(link).bytes_per_s);
    }
    return {from_seconds(latency_s), bytes_per_s};
  }

  const NamedLinks& named_links_;
  Description& description_;
  Zones& zones_;
};

}  // namespace

void OpenZone::expect_cluster() const {
  if (kind != ZoneKind::cluster)
    throw bad_input("its zone's routing is not Cluster.\nPut it in such a zone.");
}

void OpenZone::attach(Member member, const Spoke& spoke) {
  if (member >= std::ssize(spokes)) spokes.resize(member + 1);
  if (spokes[member].up != no_link)
    throw bad_input("that host has its links already.\nRemove one of the two.");
  spokes[member] = spoke;
}

std::unique_ptr<Routing> OpenZone::close() {
  if (kind == ZoneKind::cluster) return star_routing(std::move(spokes), backbone);
  if (kind == ZoneKind::full || kind == ZoneKind::none) return full_routing(std::move(routes));
  if (kind == ZoneKind::floyd) return floyd_routing(std::move(routes));
  return dijkstra_routing(std::move(routes));
}

void read_connection(Element element, OpenZone& zone, const NamedLinks& named_links,
                     Description& description) {
  ConnectionReader(named_links, description).read(element, zone);
}

}  // namespace gridcube::simgrid
