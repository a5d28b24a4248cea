#pragma once

#include <absl/container/flat_hash_map.h>

#include "platform/simgrid/document.hpp"
#include "platform/simgrid/links.hpp"

namespace gridcube::simgrid {

Sharing parse_sharing(std::string_view text);

enum class Direction { none, up, down };

// The links that a file can refer to by name.
class NamedLinks {
 public:
  explicit NamedLinks(Links& links) : links_(links) {}

  // A <link> or a <backbone>.
  Cables read(Element element);
  Cables add(const std::string& name, const CableKind& kind);

  // The link that the attribute `key` names.
  LinkId link_in(Element element, const char* key, Direction direction = Direction::none) const;
  // A route's <link_ctn>s, or those of the way back.
  std::vector<LinkId> links_in(Element route, bool backwards) const;

 private:
  Links& links_;
  absl::flat_hash_map<std::string, Cables> by_name_;
};

}  // namespace gridcube::simgrid
