#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "platform/simgrid/cluster_routing.hpp"

namespace gridcube::simgrid {
namespace {

// The hosts, or a row of switches, with its cables to the row above.
struct Tier {
  // Of each switch above.
  std::int64_t children = 1;
  // Of each vertex here, and the cables to each of them.
  std::int64_t parents = 1;
  std::int64_t parallel = 1;
  // `twins` vertices here are above the same `span` hosts.
  std::int64_t twins = 1;
  std::int64_t span = 1;
  Cables limiters;
  Cables cables;

  std::int64_t ports() const { return parents * parallel; }
  std::int64_t vertex_above(Member host, std::int64_t twin) const {
    return host / span * twins + twin;
  }
};

// Destination-mod-k routing: the destination's number picks each port on the way up.
class FatTreeRouting : public Routing {
 public:
  explicit FatTreeRouting(std::vector<Tier> tiers) : tiers_(std::move(tiers)) {}

  bool extend(Route& route, Member from, Member to) const override {
    std::size_t level = 0;
    std::int64_t twin = 0;
    for (; from / tiers_[level].span != to / tiers_[level].span; ++level) {
      const Tier& tier = tiers_[level];
      const std::int64_t here = tier.vertex_above(from, twin);
      const std::int64_t port = to / tier.twins % tier.ports();
      route.cross(tier.limiters.up(here));
      route.cross(tier.cables.up(here * tier.ports() + port));
      twin += port % tier.parents * tier.twins;
    }
    std::int64_t last_port = INT32_MAX;
    for (; level > 0; --level) {
      const Tier& above = tiers_[level];
      const Tier& tier = tiers_[level - 1];
      const std::int64_t child = to / tier.span % tier.children;
      const std::int64_t cable = cable_down(tier, child, last_port, from);
      const std::int64_t below = tier.vertex_above(to, twin % tier.twins);
      route.cross(
          tier.cables.down(below * tier.ports() + cable * tier.parents + twin / tier.twins));
      route.cross(above.limiters.up(above.vertex_above(to, twin)));
      last_port = cable * tier.children + child;
      twin %= tier.twins;
    }
    route.cross(tiers_.front().limiters.up(to));
    return true;
  }

 private:
  // Of parallel cables to a child, SimGrid takes the first whose port is numbered above the one
  // that it left the last switch by. If there is none, the source's number picks one.
  static std::int64_t cable_down(const Tier& tier, std::int64_t child, std::int64_t last_port,
                                 Member source) {
    const std::int64_t next = (last_port - child + tier.children) / tier.children;
    return next < tier.parallel ? next : source % tier.parallel;
  }

  std::vector<Tier> tiers_;
};

Error not_a_fat_tree(std::string_view parameters) {
  return bad_input(
      "{} is not a fat tree.\nGive its levels, and then each level's children, parents and "
      "parallel cables, like 2;4,4;1,2;1,2.",
      quote(parameters));
}

}  // namespace

ShapedCluster wire_fat_tree(std::string_view parameters, const Wiring& wiring) {
  const auto parts = split(parameters, ';');
  if (parts.size() != 4) throw not_a_fat_tree(parameters);
  const std::size_t levels = parse_whole(parts[0], 1, INT32_MAX);
  const auto children = parse_counts(parts[1]);
  const auto parents = parse_counts(parts[2]);
  const auto parallel = parse_counts(parts[3]);
  if (children.size() != levels || parents.size() != levels || parallel.size() != levels)
    throw not_a_fat_tree(parameters);

  std::vector<Tier> tiers(levels + 1);
  for (std::size_t level = 0; level < levels; ++level) {
    Tier& tier = tiers[level];
    tier.children = children[level];
    tier.parents = parents[level];
    tier.parallel = parallel[level];
    tiers[level + 1].twins = checked_product(tier.twins, tier.parents);
    tiers[level + 1].span = checked_product(tier.span, tier.children);
  }
  const std::int64_t hosts = tiers.back().span;
  for (std::size_t level = 0; level <= levels; ++level) {
    Tier& tier = tiers[level];
    const std::int64_t vertices = checked_product(hosts / tier.span, tier.twins);
    tier.limiters = wiring.add_limiters(fmt::format("level_{}", level), vertices);
    if (level == levels) break;
    tier.cables = wiring.add_cables(fmt::format("level_{}_link", level),
                                    checked_product(vertices, tier.ports()));
  }
  return {hosts, std::make_unique<FatTreeRouting>(std::move(tiers))};
}

}  // namespace gridcube::simgrid
