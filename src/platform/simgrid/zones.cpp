#include "platform/simgrid/zones.hpp"

#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {

Zones::Zones() : points_{{.zone = 0}}, zones_(1), names_(1) {}

PointId Zones::add_leaf(PointId parent, std::string name) {
  const PointId point = count();
  if (!by_name_.emplace(names_.emplace_back(std::move(name)), point).second) {
    throw bad_input("there is already a host, router or zone named {}.\nRename one of them.",
                    quote(names_.back()));
  }
  const Point above = points_[parent];
  points_.push_back({parent, zones_[above.zone].members++, above.depth + 1});
  return point;
}

PointId Zones::add_zone(PointId parent, std::string name) {
  const PointId point = add_leaf(parent, std::move(name));
  points_[point].zone = static_cast<std::int32_t>(zones_.size());
  zones_.emplace_back();
  return point;
}

void Zones::set_routing(PointId zone, std::unique_ptr<Routing> routing) {
  zones_[points_[zone].zone].routing = std::move(routing);
}

void Zones::add_bypass(PointId zone, PointId from, PointId to, Leg leg) {
  auto& bypasses = zones_[points_[zone].zone].bypasses;
  if (bypasses.contains({from, to})) {
    throw bad_input("there is already a bypass from {} to {}.\nRemove one of them.",
                    quote(name(from)), quote(name(to)));
  }
  bypasses[{from, to}] = std::move(leg);
}

std::optional<PointId> Zones::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return std::nullopt;
  return found->second;
}

bool Zones::is_inside(PointId point, PointId zone) const {
  while (point != root && parent(point) != zone) point = parent(point);
  return point != root;
}

std::pair<PointId, PointId> Zones::branches(PointId from, PointId to) const {
  while (parent(from) != parent(to)) {
    PointId& deeper = points_[from].depth > points_[to].depth ? from : to;
    deeper = parent(deeper);
  }
  return {from, to};
}

const Leg* Zones::find_bypass(PointId zone, PointId from, PointId to) const {
  const auto& bypasses = zone_at(zone).bypasses;
  if (bypasses.empty()) return nullptr;
  if (parent(from) == parent(to)) {
    const auto found = bypasses.find({from, to});
    return found == bypasses.end() ? nullptr : &found->second;
  }
  // The bypass between the innermost zones wins.
  const Leg* best = nullptr;
  std::tuple<int, int, int> best_heights;
  for (PointId source = parent(from); source != zone; source = parent(source)) {
    for (PointId target = parent(to); target != zone; target = parent(target)) {
      const auto found = bypasses.find({source, target});
      if (found == bypasses.end()) continue;
      const int up = points_[from].depth - points_[source].depth;
      const int down = points_[to].depth - points_[target].depth;
      const std::tuple heights{std::max(up, down), std::min(up, down), up};
      if (best != nullptr && best_heights < heights) continue;
      best = &found->second;
      best_heights = heights;
    }
  }
  return best;
}

bool Route::follow(const Leg& leg) {
  if (!go_to(leg.start)) return false;
  links_.insert(links_.end(), leg.links.begin(), leg.links.end());
  here_ = leg.end;
  return true;
}

// A gateway is inside its zone, so each call that this leads to concerns a deeper zone.
bool Route::go_to(PointId leaf) {
  if (here_ == leaf) return true;
  const auto [from, to] = zones_.branches(here_, leaf);
  const PointId zone = zones_.parent(from);
  if (const Leg* bypass = zones_.find_bypass(zone, here_, leaf))
    return follow(*bypass) && go_to(leaf);
  if (!zones_.zone_at(zone).routing->extend(*this, zones_.member(from), zones_.member(to)))
    return false;
  if (to == leaf) here_ = leaf;
  return go_to(leaf);
}

}  // namespace gridcube::simgrid
