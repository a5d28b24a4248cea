#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <memory>
#include <optional>

#include "platform/simgrid/links.hpp"

namespace gridcube::simgrid {

// A host, a router or a zone.
using PointId = std::int32_t;
// A point's position among those directly inside its zone, in the file's order.
using Member = std::int32_t;

// A route that the file spells out, between two hosts or routers. Between zones, those are
// gateways.
struct Leg {
  PointId start = 0;
  PointId end = 0;
  std::vector<LinkId> links;
};

class Route;

// How one zone joins its members.
class Routing {
 public:
  virtual ~Routing() = default;
  // False if there is no way between the two, which differ.
  virtual bool extend(Route& route, Member from, Member to) const = 0;
};

// The tree of zones, with the hosts and routers as its leaves.
class Zones {
 public:
  // The <platform> itself.
  static constexpr PointId root = 0;

  Zones();

  // Both throw if the name is taken.
  PointId add_leaf(PointId parent, std::string name);
  PointId add_zone(PointId parent, std::string name);
  void set_routing(PointId zone, std::unique_ptr<Routing> routing);
  // A way between two zones anywhere inside `zone`, or two of its leaves, that overrides its
  // routing.
  void add_bypass(PointId zone, PointId from, PointId to, Leg leg);

  std::optional<PointId> find(std::string_view name) const;
  const std::string& name(PointId point) const { return names_[point]; }
  PointId count() const { return static_cast<PointId>(points_.size()); }
  PointId parent(PointId point) const { return points_[point].parent; }
  Member member(PointId point) const { return points_[point].member; }
  bool is_zone(PointId point) const { return points_[point].zone >= 0; }
  bool is_inside(PointId point, PointId zone) const;

 private:
  friend class Route;

  struct Point {
    PointId parent = 0;
    Member member = 0;
    std::int32_t depth = 0;
    // Its place in `zones_`, if it is one.
    std::int32_t zone = -1;
  };

  struct Zone {
    Member members = 0;
    std::unique_ptr<Routing> routing;
    absl::flat_hash_map<std::pair<PointId, PointId>, Leg> bypasses;
  };

  // The two members of one zone that are, or hold, two different leaves.
  std::pair<PointId, PointId> branches(PointId from, PointId to) const;
  const Leg* find_bypass(PointId zone, PointId from, PointId to) const;
  const Zone& zone_at(PointId point) const { return zones_[points_[point].zone]; }

  std::vector<Point> points_;
  std::vector<Zone> zones_;
  // A deque does not move its strings, to which `by_name_` points.
  std::deque<std::string> names_;
  absl::flat_hash_map<std::string_view, PointId> by_name_;
};

// A route as it grows from a host, link by link.
class Route {
 public:
  Route(const Zones& zones, PointId start, std::vector<LinkId>& links)
      : zones_(zones), here_(start), links_(links) {}

  // Passes over `no_link`.
  void cross(LinkId link) {
    if (link != no_link) links_.push_back(link);
  }
  // These two are false if there is no way. `follow` first goes to the leg's start.
  bool follow(const Leg& leg);
  bool go_to(PointId leaf);

 private:
  const Zones& zones_;
  PointId here_;
  std::vector<LinkId>& links_;
};

}  // namespace gridcube::simgrid
