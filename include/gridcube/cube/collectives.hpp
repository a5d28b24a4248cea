#pragma once

// The definitions of Node's collectives. Include node.hpp.

#include <algorithm>

#include "gridcube/cube/node.hpp"

namespace gridcube::cube {

template <Payload T>
Routine<void> Node::relay(T& value, NodeId from, NodeId to, Collective collective) {
  if (std::min(from, to) < 0 || std::max(from, to) >= count()) {
    throw run_failed("a collective's root is not one of the {} nodes", count());
  }
  if (id() == from) pass(to, value, collective);
  if (id() == to) value = co_await take<T>(from, collective);
}

template <Payload T>
Routine<T> Node::broadcast(T value, NodeId root) {
  if (root != host) co_await relay(value, root, host, Collective::broadcast);
  if (id() != host) value = co_await take<T>(tree().parent(), Collective::broadcast);
  // The largest subtree first, since it has the furthest to go.
  for (NodeId step = tree().furthest_child(); step > 0; step /= 2) {
    pass(id() + step, value, Collective::broadcast);
  }
  co_return value;
}

template <Payload T, class Combine>
Routine<T> Node::reduce(T value, Combine combine, NodeId root) {
  for (NodeId step = 1; step < tree().size(); step *= 2) {
    T theirs = co_await take<T>(id() + step, Collective::reduce);
    value = combine(std::move(value), std::move(theirs));
  }
  if (id() != host) pass(tree().parent(), value, Collective::reduce);
  if (root != host) co_await relay(value, host, root, Collective::reduce);
  co_return value;
}

template <Payload T, class Combine>
Routine<T> Node::allreduce(T value, Combine combine) {
  value = co_await reduce(std::move(value), std::move(combine));
  co_return co_await broadcast(std::move(value));
}

inline Routine<void> Node::barrier() { co_await allreduce(std::byte{}, std::bit_or{}); }

template <Plain Item>
Routine<std::vector<Item>> Node::gather(std::vector<Item> items, NodeId root) {
  for (NodeId step = 1; step < tree().size(); step *= 2) {
    const Packet theirs = co_await take(id() + step, Collective::gather);
    items.insert(items.end(), theirs.view<Item>().begin(), theirs.view<Item>().end());
  }
  if (id() != host) pass(tree().parent(), std::exchange(items, {}), Collective::gather);
  if (root != host) co_await relay(items, host, root, Collective::gather);
  if (id() != root) items = std::vector<Item>{};
  co_return items;
}

template <Plain Item>
Routine<std::vector<Item>> Node::scatter(std::vector<Item> items, NodeId root) {
  if (root != host) co_await relay(items, root, host, Collective::scatter);
  if (count() == 1) co_return items;
  Packet packet;
  if (id() != host) packet = co_await take(tree().parent(), Collective::scatter);

  std::span<const Item> rest = packet ? packet.view<Item>() : items;
  const std::size_t each = rest.size() / tree().size();
  const std::size_t extra = rest.size() % tree().size();
  for (std::size_t step = tree().furthest_child(); step > 0; step /= 2) {
    const std::size_t kept = step * each + std::min(step, extra);
    pass(id() + static_cast<NodeId>(step), rest.subspan(kept), Collective::scatter);
    rest = rest.first(kept);
  }
  co_return std::vector<Item>(rest.begin(), rest.end());
}

template <Payload T>
Routine<std::vector<T>> Node::all_to_all(std::vector<T> parts) {
  if (std::ssize(parts) != count()) {
    throw run_failed("all_to_all has {} parts for {} nodes", parts.size(), count());
  }
  for (NodeId step = 1; step < pairing_steps(count()); ++step) {
    const NodeId partner = id() ^ step;
    if (partner >= count()) continue;
    pass(partner, parts[partner], Collective::all_to_all);
    parts[partner] = co_await take<T>(partner, Collective::all_to_all);
  }
  co_return parts;
}

}  // namespace gridcube::cube
