#include "network/layout.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

namespace gridcube::network {

Layout::Layout(std::span<const std::int32_t> nodes) : ranks_(nodes.size()) {
  absl::flat_hash_map<std::int32_t, std::int32_t> numbers;
  std::vector<Rank> sizes;
  places_.reserve(nodes.size());
  for (const std::int32_t node : nodes) {
    const auto [number, is_new] = numbers.try_emplace(node, sizes.size());
    if (is_new) sizes.push_back(0);
    places_.push_back({number->second, sizes[number->second]++});
  }
  starts_.resize(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), starts_.begin() + 1);
  for (Rank rank = 0; rank < std::ssize(nodes); ++rank) {
    ranks_[starts_[node_of(rank)] + local_rank(rank)] = rank;
  }
  balanced_ = std::ranges::adjacent_find(sizes, std::not_equal_to{}) == sizes.end();
  consecutive_ = std::ranges::is_sorted(ranks_);
}

}  // namespace gridcube::network
