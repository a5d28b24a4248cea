#include "platform/simgrid/named_links.hpp"

#include <algorithm>

#include "gridcube/core/text.hpp"
#include "platform/simgrid/units.hpp"

namespace gridcube::simgrid {

Sharing parse_sharing(std::string_view text) {
  constexpr auto names = std::to_array<std::string_view>({"shared", "splitduplex", "fatpipe"});
  if (lower_case(text) == "fullduplex") return Sharing::split_duplex;
  return static_cast<Sharing>(choose(text, names));
}

Cables NamedLinks::read(Element element) {
  return add(name_in(element, "id"),
             {attribute(element, "latency", parse_time, "0"),
              attribute(element, "bandwidth", parse_bytes_per_s),
              attribute(element, "sharing_policy", parse_sharing, "shared")});
}

Cables NamedLinks::add(const std::string& name, const CableKind& kind) {
  const Cables cable = links_.add(1, kind, [name](auto) { return name; });
  const auto remember = [&](const std::string& key, Cables cables) {
    if (!by_name_.emplace(key, cables).second)
      throw bad_input("there is already a link named {}.\nRename one of them.", quote(key));
  };
  remember(name, cable);
  if (cable.is_split) {
    remember(name + "_UP", {cable.up(0)});
    remember(name + "_DOWN", {cable.down(0)});
  }
  return cable;
}

LinkId NamedLinks::link_in(Element element, const char* key, Direction direction) const {
  const std::string name = name_in(element, key);
  const auto found = by_name_.find(name);
  if (found == by_name_.end())
    throw bad_input("there is no link named {}.\nDeclare it with <link>.", quote(name));
  const Cables cable = found->second;
  if (cable.is_split && direction == Direction::none) {
    throw bad_input(
        "the link {} is split-duplex.\nGive a direction, or add _UP or _DOWN to its name.",
        quote(name));
  }
  return direction == Direction::down ? cable.down(0) : cable.up(0);
}

std::vector<LinkId> NamedLinks::links_in(Element route, bool backwards) const {
  static constexpr auto directions = std::to_array<std::string_view>({"none", "up", "down"});
  std::vector<LinkId> links;
  for (const Element step : route.children("link_ctn")) {
    auto direction = attribute(step, "direction", one_of<Direction>(directions), "none");
    if (backwards && direction != Direction::none)
      direction = direction == Direction::up ? Direction::down : Direction::up;
    links.push_back(link_in(step, "id", direction));
  }
  if (links.empty()) throw bad_input("it has no links.\nList them with <link_ctn>.");
  if (backwards) std::ranges::reverse(links);
  return links;
}

}  // namespace gridcube::simgrid
