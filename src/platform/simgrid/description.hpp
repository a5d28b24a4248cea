#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>

#include "gridcube/platform/platform.hpp"
#include "platform/simgrid/document.hpp"
#include "platform/simgrid/zones.hpp"

namespace gridcube::simgrid {

// The compute nodes of one <host>, <cluster> or <cabinet>. They are alike.
struct Batch {
  Host host;
  std::vector<PointId> points;
};

// What a platform file says.
struct Description {
  Links links;
  Zones zones;
  std::map<Element, Batch> batches;
  absl::flat_hash_set<PointId> multicore_hosts;
  // Between two cores of a host, if the file says.
  std::optional<Link> loopback;

  void set_loopback(PointId host, const Link& link);
};

Description describe(const Document& document);

}  // namespace gridcube::simgrid
