#pragma once

#include <map>
#include <type_traits>
#include <vector>

namespace gridcube {

// The items that share a key, in the order of first appearance.
template <class Item, class Key>
std::vector<std::vector<Item>> group_by(const std::vector<Item>& items, Key key) {
  std::vector<std::vector<Item>> groups;
  std::map<std::invoke_result_t<Key, const Item&>, std::size_t> positions;
  for (const Item& item : items) {
    const auto [entry, is_new] = positions.try_emplace(key(item), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(item);
  }
  return groups;
}

}  // namespace gridcube
