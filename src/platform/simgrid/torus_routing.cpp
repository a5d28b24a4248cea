#include "platform/simgrid/cluster_routing.hpp"

namespace gridcube::simgrid {
namespace {

// Routes along one axis after another. Each host owns the cable to its successor on each axis.
class TorusRouting : public Routing {
 public:
  TorusRouting(const std::vector<std::int64_t>& sizes, std::int64_t hosts, const Wiring& wiring)
      : limiters_(wiring.add_limiters("host", hosts)) {
    for (const std::int64_t size : sizes)
      axes_.push_back({size, wiring.add_cables(fmt::format("axis_{}_link", axes_.size()), hosts)});
  }

  bool extend(Route& route, Member from, Member to) const override {
    std::int64_t here = from;
    std::int64_t stride = 1;
    for (const auto& [size, cables] : axes_) {
      std::int64_t place = from / stride % size;
      const std::int64_t goal = to / stride % size;
      const bool forwards = goes_forwards(place, goal, size);
      while (place != goal) {
        const std::int64_t next_place = (place + (forwards ? 1 : size - 1)) % size;
        const std::int64_t next = here + (next_place - place) * stride;
        route.cross(limiters_.up(here));
        route.cross(forwards ? cables.up(here) : cables.down(next));
        here = next;
        place = next_place;
      }
      stride *= size;
    }
    route.cross(limiters_.up(to));
    return true;
  }

 private:
  struct Axis {
    std::int64_t size;
    Cables cables;
  };

  // The shorter way round. Halfway round SimGrid goes forwards, except to 0.
  static bool goes_forwards(std::int64_t place, std::int64_t goal, std::int64_t size) {
    const std::int64_t ahead = (goal - place + size) % size;
    return 2 * ahead < size || (2 * ahead == size && goal != 0);
  }

  Cables limiters_;
  std::vector<Axis> axes_;
};

}  // namespace

ShapedCluster wire_torus(std::string_view parameters, const Wiring& wiring) {
  const std::vector<std::int64_t> sizes = parse_counts(parameters);
  std::int64_t hosts = 1;
  for (const std::int64_t size : sizes) hosts = checked_product(hosts, size);
  return {hosts, std::make_unique<TorusRouting>(sizes, hosts, wiring)};
}

}  // namespace gridcube::simgrid
