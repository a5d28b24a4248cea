#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gridcube/platform/link.hpp"

namespace gridcube::simgrid {

using LinkId = std::int32_t;
inline constexpr LinkId no_link = -1;

enum class Sharing { shared, split_duplex, fat_pipe };

struct CableKind {
  Duration latency{};
  double bytes_per_s = 0;
  Sharing sharing = Sharing::shared;
};

// A row of like cables. A split-duplex cable is two links, and any other is one for both
// directions. A row that was never added has `no_link` everywhere.
struct Cables {
  LinkId first = no_link;
  bool is_split = false;

  LinkId up(std::int64_t cable) const {
    return first == no_link ? no_link : static_cast<LinkId>(first + (is_split ? 2 * cable : cable));
  }
  LinkId down(std::int64_t cable) const { return up(cable) + (is_split ? 1 : 0); }
};

// Every link of a platform. A row takes the same memory however long it is.
class Links {
 public:
  using NameCable = std::function<std::string(std::int64_t cable)>;
  static constexpr std::int64_t most = 8 * limits::nodes;

  Cables add(std::int64_t cables, const CableKind& kind, NameCable name);

  LinkId count() const { return count_; }
  Link cost(LinkId link) const { return row_of(link).cost; }
  std::string name(LinkId link) const;

 private:
  struct Row {
    Cables cables;
    Link cost;
    NameCable name;
  };

  const Row& row_of(LinkId link) const;

  std::vector<Row> rows_;
  LinkId count_ = 0;
};

}  // namespace gridcube::simgrid
