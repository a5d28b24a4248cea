#include "platform/simgrid/links.hpp"

#include <algorithm>

namespace gridcube::simgrid {

Cables Links::add(std::int64_t cables, const CableKind& kind, NameCable name) {
  const Cables added{count_, kind.sharing == Sharing::split_duplex};
  const std::int64_t total = count_ + cables * (added.is_split ? 2 : 1);
  if (total > most)
    throw bad_input("the platform has more than {} links.\nUse a smaller one.", most);
  if (kind.bytes_per_s < limits::least_bytes_per_s) {
    throw bad_input("a link of {:g} bytes a second carries nothing.\nGive it at least {:g}Bps.",
                    kind.bytes_per_s, limits::least_bytes_per_s);
  }
  rows_.push_back({added,
                   {kind.latency, kind.bytes_per_s, kind.sharing != Sharing::fat_pipe},
                   std::move(name)});
  count_ = static_cast<LinkId>(total);
  return added;
}

std::string Links::name(LinkId link) const {
  const Row& row = row_of(link);
  const LinkId offset = link - row.cables.first;
  if (!row.cables.is_split) return row.name(offset);
  return row.name(offset / 2) + (offset % 2 == 0 ? "_UP" : "_DOWN");
}

const Links::Row& Links::row_of(LinkId link) const {
  const auto first_link = [](const Row& row) { return row.cables.first; };
  return *std::prev(std::ranges::upper_bound(rows_, link, {}, first_link));
}

}  // namespace gridcube::simgrid
