#pragma once

#include "platform/simgrid/zones.hpp"

// The routings of clusters, whose routes follow from their shape.
namespace gridcube::simgrid {

// How a member hangs on the centre of a star. A router has no links, and is at the centre.
struct Spoke {
  LinkId up = no_link;
  LinkId down = no_link;
  LinkId limiter = no_link;
};

// `spokes` is by member, and may end early.
std::unique_ptr<Routing> star_routing(std::vector<Spoke> spokes, LinkId backbone);

// What the links of a torus, a fat tree or a dragonfly are made of.
struct Wiring {
  Links& links;
  std::string cluster;
  CableKind cable;
  // Of all that enters and leaves one host or switch; 0 for no limit.
  double limiter_bytes_per_s = 0;

  // Named for the cluster, `kind` and their number. Each is `width` cables side by side.
  Cables add_cables(std::string_view kind, std::int64_t count, std::int64_t width = 1) const;
  Cables add_limiters(std::string_view kind, std::int64_t count) const;
};

struct ShapedCluster {
  std::int64_t hosts = 0;
  std::unique_ptr<Routing> routing;
};

// Each takes a cluster's `topo_parameters`.
ShapedCluster wire_torus(std::string_view parameters, const Wiring& wiring);
ShapedCluster wire_fat_tree(std::string_view parameters, const Wiring& wiring);
ShapedCluster wire_dragonfly(std::string_view parameters, const Wiring& wiring);

// Positive whole numbers, between commas.
std::vector<std::int64_t> parse_counts(std::string_view text);
// Of two counts of hosts, switches or cables. Throws if it is more than a platform may have.
std::int64_t checked_product(std::int64_t one, std::int64_t other);

}  // namespace gridcube::simgrid
