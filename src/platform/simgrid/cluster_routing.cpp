#include "platform/simgrid/cluster_routing.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {
namespace {

class StarRouting : public Routing {
 public:
  StarRouting(std::vector<Spoke> spokes, LinkId backbone)
      : spokes_(std::move(spokes)), backbone_(backbone) {}

  bool extend(Route& route, Member from, Member to) const override {
    const Spoke source = spoke_of(from);
    const Spoke target = spoke_of(to);
    const LinkId backbone = source.up == no_link && target.down == no_link ? no_link : backbone_;
    // A link that both ends name is crossed once.
    route.cross(source.limiter);
    route.cross(source.up);
    if (backbone != source.up) route.cross(backbone);
    if (target.down != source.up && target.down != backbone) route.cross(target.down);
    route.cross(target.limiter);
    return true;
  }

 private:
  Spoke spoke_of(Member member) const {
    return member < std::ssize(spokes_) ? spokes_[member] : Spoke{};
  }

  std::vector<Spoke> spokes_;
  LinkId backbone_;
};

Links::NameCable numbered(std::string_view cluster, std::string_view kind) {
  return [stem = fmt::format("{}_{}_", cluster, kind)](std::int64_t cable) {
    return stem + std::to_string(cable);
  };
}

}  // namespace

std::unique_ptr<Routing> star_routing(std::vector<Spoke> spokes, LinkId backbone) {
  return std::make_unique<StarRouting>(std::move(spokes), backbone);
}

Cables Wiring::add_cables(std::string_view kind, std::int64_t count, std::int64_t width) const {
  CableKind bundle = cable;
  bundle.bytes_per_s *= static_cast<double>(width);
  return links.add(count, bundle, numbered(cluster, kind));
}

Cables Wiring::add_limiters(std::string_view kind, std::int64_t count) const {
  if (limiter_bytes_per_s == 0) return {};
  return links.add(count, {.bytes_per_s = limiter_bytes_per_s},
                   numbered(cluster, fmt::format("{}_limiter", kind)));
}

std::vector<std::int64_t> parse_counts(std::string_view text) {
  constexpr std::size_t longest = 64;
  const auto pieces = split(text, ',');
  if (pieces.size() > longest)
    throw bad_input("{} has more than {} numbers.\nUse fewer.", quote(text), longest);
  std::vector<std::int64_t> counts;
  counts.reserve(pieces.size());
  for (const std::string_view piece : pieces)
    counts.push_back(parse_whole(piece, 1, limits::nodes));
  return counts;
}

std::int64_t checked_product(std::int64_t one, std::int64_t other) {
  if (one > 0 && other > Links::most / one)
    throw bad_input("the platform has more than {} links.\nUse a smaller one.", Links::most);
  return one * other;
}

}  // namespace gridcube::simgrid
