#pragma once

#include <algorithm>
#include <bit>

#include "gridcube/platform/topology.hpp"

namespace gridcube::cube {

// A node's place in the cube's spanning tree from node 0, which collectives follow. Its children
// are `id + 1`, `id + 2`, `id + 4` and so on, within its subtree.
struct SpanningTree {
  NodeId id;
  NodeId count;

  // Its subtree is this many nodes from itself on.
  NodeId size() const { return id == 0 ? count : std::min(id & -id, count - id); }
  NodeId parent() const { return id & (id - 1); }
  // The step to the child with the largest subtree, or 0.
  NodeId furthest_child() const {
    return static_cast<NodeId>(std::bit_floor<unsigned>(size() - 1));
  }
};

// An all-to-all pairs `id` with `id ^ step` for the steps from 1 up to this. In a full cube the
// routes of one step share no link.
inline NodeId pairing_steps(NodeId count) {
  return static_cast<NodeId>(std::bit_ceil<unsigned>(count));
}

}  // namespace gridcube::cube
