#pragma once

#include <absl/container/flat_hash_set.h>

#include "platform/simgrid/cluster_routing.hpp"
#include "platform/simgrid/description.hpp"
#include "platform/simgrid/listed_routing.hpp"
#include "platform/simgrid/named_links.hpp"

namespace gridcube::simgrid {

enum class ZoneKind { full, floyd, dijkstra, dijkstra_cache, cluster, none };
inline constexpr auto zone_kinds = std::to_array<std::string_view>(
    {"full", "floyd", "dijkstra", "dijkstracache", "cluster", "none"});

// A zone whose elements are being read.
struct OpenZone {
  PointId point = Zones::root;
  ZoneKind kind = ZoneKind::full;
  std::vector<ListedRoute> routes;
  absl::flat_hash_set<std::pair<Member, Member>> joined;
  std::vector<Spoke> spokes;
  LinkId backbone = no_link;

  void expect_cluster() const;
  void attach(Member member, const Spoke& spoke);
  std::unique_ptr<Routing> close();
};

// Reads a route, a bypass or a <host_link>, and passes over any other element.
void read_connection(Element element, OpenZone& zone, const NamedLinks& named_links,
                     Description& description);

}  // namespace gridcube::simgrid
