#include "gridcube/core/text.hpp"
#include "platform/simgrid/cluster_routing.hpp"

namespace gridcube::simgrid {
namespace {

// Sets of routers, with a cable between every two of a set.
class Cliques {
 public:
  Cliques(const Wiring& wiring, std::string_view kind, std::int64_t sets, std::int64_t size,
          std::int64_t width)
      : pairs_(size * (size - 1) / 2),
        cables_(wiring.add_cables(kind, checked_product(sets, pairs_), width)) {}

  LinkId link(std::int64_t set, std::int64_t from, std::int64_t to) const {
    const auto [low, high] = std::minmax(from, to);
    const std::int64_t cable = set * pairs_ + high * (high - 1) / 2 + low;
    return from < to ? cables_.up(cable) : cables_.down(cable);
  }

 private:
  std::int64_t pairs_;
  Cables cables_;
};

struct DragonflyShape {
  // How many there are in the next larger unit, and the cables between each two.
  struct Level {
    std::int64_t count;
    std::int64_t width;
  };

  Level groups;
  Level chassis;
  Level blades;
  std::int64_t hosts_per_blade;

  std::int64_t all_chassis() const { return checked_product(groups.count, chassis.count); }
  std::int64_t routers() const { return checked_product(all_chassis(), blades.count); }
  std::int64_t hosts() const { return checked_product(routers(), hosts_per_blade); }
};

// Minimal routing on a Cray XC. Each blade has a router. Green links join the blades of a chassis,
// and black ones the like blades of a group. Blade N of a group's first chassis has the blue link
// to group N.
class DragonflyRouting : public Routing {
 public:
  DragonflyRouting(const DragonflyShape& shape, const Wiring& wiring)
      : shape_(shape),
        host_limiters_(wiring.add_limiters("host", shape.hosts())),
        router_limiters_(wiring.add_limiters("router", shape.routers())),
        local_(wiring.add_cables("local_link", shape.hosts())),
        green_(wiring, "green_link", shape.all_chassis(), shape.blades.count, shape.blades.width),
        black_(wiring, "black_link", shape.groups.count * shape.blades.count, shape.chassis.count,
               shape.chassis.width),
        blue_(wiring, "blue_link", 1, shape.groups.count, shape.groups.width) {}

  bool extend(Route& route, Member from, Member to) const override {
    Place here = place_of(from);
    const Place goal = place_of(to);
    route.cross(host_limiters_.up(from));
    route.cross(local_.up(from));
    if (here.group != goal.group) {
      if (here.blade != goal.group) go_to_blade(route, here, goal.group);
      if (here.chassis != 0) go_to_chassis(route, here, 0);
      route.cross(blue_.link(0, here.group, goal.group));
      route.cross(limiter_at(here));
      here = {goal.group, 0, here.group};
    }
    if (here.blade != goal.blade) {
      go_to_blade(route, here, goal.blade);
      // SimGrid goes on from the first chassis, whichever one this green link was in.
      here.chassis = 0;
    }
    if (here.chassis != goal.chassis) go_to_chassis(route, here, goal.chassis);
    route.cross(limiter_at(goal));
    route.cross(local_.down(to));
    route.cross(host_limiters_.up(to));
    return true;
  }

 private:
  struct Place {
    std::int64_t group;
    std::int64_t chassis;
    std::int64_t blade;
  };

  Place place_of(Member host) const {
    const std::int64_t router = host / shape_.hosts_per_blade;
    const std::int64_t chassis = router / shape_.blades.count;
    return {chassis / shape_.chassis.count, chassis % shape_.chassis.count,
            router % shape_.blades.count};
  }

  std::int64_t chassis_number(const Place& place) const {
    return place.group * shape_.chassis.count + place.chassis;
  }

  LinkId limiter_at(const Place& place) const {
    return router_limiters_.up(chassis_number(place) * shape_.blades.count + place.blade);
  }

  void go_to_blade(Route& route, Place& here, std::int64_t blade) const {
    route.cross(limiter_at(here));
    route.cross(green_.link(chassis_number(here), here.blade, blade));
    here.blade = blade;
  }

  void go_to_chassis(Route& route, Place& here, std::int64_t chassis) const {
    route.cross(limiter_at(here));
    route.cross(black_.link(here.group * shape_.blades.count + here.blade, here.chassis, chassis));
    here.chassis = chassis;
  }

  DragonflyShape shape_;
  Cables host_limiters_;
  Cables router_limiters_;
  Cables local_;
  Cliques green_;
  Cliques black_;
  Cliques blue_;
};

DragonflyShape parse_dragonfly(std::string_view parameters) {
  const auto parts = split(parameters, ';');
  const auto counts = [&](std::size_t part, std::size_t expected) {
    if (parts.size() == 4) {
      if (auto found = parse_counts(parts[part]); found.size() == expected) return found;
    }
    throw bad_input(
        "{} is not a dragonfly.\nGive its groups, chassis and blades, each with the cables between "
        "two, and then the hosts of a blade, like 3,4;4,3;5,1;2.",
        quote(parameters));
  };
  const auto level = [&](std::size_t part) {
    const auto pair = counts(part, 2);
    return DragonflyShape::Level{pair[0], pair[1]};
  };
  return {level(0), level(1), level(2), counts(3, 1).front()};
}

}  // namespace

ShapedCluster wire_dragonfly(std::string_view parameters, const Wiring& wiring) {
  const DragonflyShape shape = parse_dragonfly(parameters);
  if (shape.groups.count > shape.blades.count) {
    throw bad_input(
        "a dragonfly reaches each group through a blade of its own, but this one has {} groups and "
        "{} blades in a chassis.\nUse fewer groups, or more blades.",
        shape.groups.count, shape.blades.count);
  }
  return {shape.hosts(), std::make_unique<DragonflyRouting>(shape, wiring)};
}

}  // namespace gridcube::simgrid
