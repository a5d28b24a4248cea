#pragma once

#include <array>

#include "gridcube/network/schedule.hpp"

namespace gridcube::network::algorithms {

// One position's neighbours in a tree over the positions from 0 up to `size`.
struct Family {
  Rank parent = nobody;
  int child_count = 0;
  // As many as the root of a 4-nomial tree can have.
  std::array<Rank, 48> children;

  void adopt(std::int64_t child, Rank size) {
    if (child < size) children[child_count++] = static_cast<Rank>(child);
  }
};

// In these the root is 0.
Family chains(Rank position, Rank size, Rank count);
// Odd positions are under the root's first child, and even ones under its second.
Family binary_tree(Rank position, Rank size);
// The nearest child has the largest subtree, and comes first.
Family binomial_tree(Rank position, Rank size);
// Each subtree is a range that begins with its root. The furthest children come first.
Family knomial_tree(Rank position, Rank size, int radix);
// The length of that range for radix 2.
Rank subtree_size(Rank position, Rank size);

// Each subtree is a range that ends with its root.
Family in_order_binary_tree(Rank position, Rank size);

}  // namespace gridcube::network::algorithms
