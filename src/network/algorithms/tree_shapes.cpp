#include "network/algorithms/tree_shapes.hpp"

#include "network/algorithms/steps.hpp"

namespace gridcube::network::algorithms {

Family chains(Rank position, Rank size, Rank count) {
  Family family;
  count = std::min(count, size - 1);
  for (Rank index = 0; index < count; ++index) {
    const Blocks chain = even_part({1, size - 1}, count, index);
    const auto end = static_cast<Rank>(chain.first + chain.count);
    if (position == 0) family.adopt(chain.first, size);
    if (position < chain.first || position >= end) continue;
    family.parent = position == chain.first ? 0 : position - 1;
    family.adopt(position + 1, end);
  }
  return family;
}

Family binary_tree(Rank position, Rank size) {
  Family family;
  // A level of this width begins at position width - 1.
  const Rank width = power_of_two_in(position + 1);
  if (position > 0) family.parent = width / 2 - 1 + (position + 1) % (width / 2);
  family.adopt(position + std::int64_t{width}, size);
  family.adopt(position + 2 * std::int64_t{width}, size);
  return family;
}

Family binomial_tree(Rank position, Rank size) {
  Family family;
  if (position > 0) family.parent = position - power_of_two_in(position);
  for (int round = doublings(position + 1); round < doublings(size); ++round) {
    family.adopt(position + (std::int64_t{1} << round), size);
  }
  return family;
}

Family knomial_tree(Rank position, Rank size, int radix) {
  Family family;
  const int digit_bits = doublings(radix);
  const int free_bits =
      position == 0 ? doublings(size) + digit_bits - 1 : std::countr_zero<unsigned>(position);
  std::int64_t stride = std::int64_t{1} << (free_bits - free_bits % digit_bits);
  if (position > 0) family.parent = static_cast<Rank>(position & ~(stride * radix - 1));
  while ((stride >>= digit_bits) > 0) {
    for (int digit = 1; digit < radix; ++digit) family.adopt(position + digit * stride, size);
  }
  return family;
}

Rank subtree_size(Rank position, Rank size) {
  return position == 0 ? size : std::min(position & -position, size - position);
}

Family in_order_binary_tree(Rank position, Rank size) {
  Family family;
  Rank first = 0;
  Rank top = size - 1;
  // Below `top`, the upper subtree begins here.
  const auto middle = [&] { return first + (top - first + 1) / 2; };
  while (top != position) {
    family.parent = top;
    if (position < middle()) {
      top = middle() - 1;
    } else {
      first = middle();
      --top;
    }
  }
  if (middle() < top) family.adopt(top - 1, size);
  if (middle() > first) family.adopt(middle() - 1, size);
  return family;
}

}  // namespace gridcube::network::algorithms
