#pragma once

// The definitions of Node's collectives. Include node.hpp.

#include "gridcube/cube/buffers.hpp"
#include "gridcube/cube/node.hpp"

namespace gridcube::cube {

namespace detail {

template <Plain Item>
std::vector<Item> items_in(std::span<const std::byte> bytes) {
  const auto* first = reinterpret_cast<const Item*>(bytes.data());
  return {first, first + bytes.size() / sizeof(Item)};
}

// All nodes must pick the same algorithm, and so cannot go by the length of their own list.
template <Payload T>
inline constexpr std::int64_t agreed_bytes = List<T> ? 0 : sizeof(T);

}  // namespace detail

inline Routine<void> Node::barrier(Place place) {
  co_await collective(Collective::barrier, 0, 1, host, place);
}

template <Payload T>
Routine<T> Node::broadcast(T value, NodeId root, Place place) {
  if constexpr (List<T>) {
    using Item = typename T::value_type;
    detail::ListBuffer<Item> buffer(value, 1, id());
    co_await CollectiveWait{
        {}, *this, Collective::bcast, root, std::ssize(value), sizeof(Item), &buffer, place};
  } else {
    detail::Replace replace;
    detail::ValueBuffer buffer(value, replace, id());
    co_await CollectiveWait{{}, *this, Collective::bcast, root, 1, sizeof(T), &buffer, place};
  }
  co_return value;
}

template <Payload T, class Combine>
Routine<T> Node::reduce(T value, Combine combine, NodeId root, Place place) {
  detail::ValueBuffer buffer(value, combine, id());
  co_await CollectiveWait{{},      *this, Collective::reduce, root, 1, detail::agreed_bytes<T>,
                          &buffer, place};
  co_return value;
}

template <Payload T, class Combine>
Routine<T> Node::allreduce(T value, Combine combine, Place place) {
  detail::ValueBuffer buffer(value, combine, id());
  co_await CollectiveWait{{},      *this, Collective::allreduce, host, 1, detail::agreed_bytes<T>,
                          &buffer, place};
  co_return value;
}

template <Plain Item, class Combine>
Routine<std::vector<Item>> Node::reduce_each(std::vector<Item> items, Combine combine, NodeId root,
                                             Place place) {
  detail::ListBuffer buffer(items, 1, id(), std::move(combine));
  co_await CollectiveWait{{},      *this, Collective::reduce, root, std::ssize(items), sizeof(Item),
                          &buffer, place};
  co_return items;
}

template <Plain Item, class Combine>
Routine<std::vector<Item>> Node::allreduce_each(std::vector<Item> items, Combine combine,
                                                Place place) {
  detail::ListBuffer buffer(items, 1, id(), std::move(combine));
  co_await CollectiveWait{
      {}, *this, Collective::allreduce, host, std::ssize(items), sizeof(Item), &buffer, place};
  co_return items;
}

template <Plain Item, class Combine>
Routine<std::vector<Item>> Node::reduce_scatter(std::vector<Item> items, Combine combine,
                                                Place place) {
  const std::int64_t share = std::ssize(items) / count();
  if (share * count() != std::ssize(items))
    throw run_failed("reduce_scatter cannot share {} items equally among {} nodes", items.size(),
                     count());
  detail::ListBuffer buffer(items, share, id(), std::move(combine));
  co_await CollectiveWait{{},      *this, Collective::reduce_scatter, host, share, sizeof(Item),
                          &buffer, place};
  co_return std::vector<Item>(items.begin() + id() * share, items.begin() + (id() + 1) * share);
}

template <Plain Item>
Routine<std::vector<Item>> Node::gather(std::vector<Item> items, NodeId root, Place place) {
  detail::GatherBuffer buffer(bytes_of(items), id());
  co_await CollectiveWait{
      {}, *this, Collective::gatherv, root, std::ssize(items), sizeof(Item), &buffer, place};
  if (id() != root) co_return std::vector<Item>{};
  co_return detail::items_in<Item>(buffer.read({0, count()}));
}

template <Plain Item>
Routine<std::vector<Item>> Node::allgather(std::vector<Item> items, Place place) {
  const std::int64_t share = std::ssize(items);
  std::vector<Item> all(share * count());
  std::ranges::copy(items, all.begin() + id() * share);
  detail::ListBuffer<Item> buffer(all, share, id());
  co_await CollectiveWait{{},      *this, Collective::allgather, host, share, sizeof(Item),
                          &buffer, place};
  co_return all;
}

template <Plain Item>
Routine<std::vector<Item>> Node::scatter(std::vector<Item> items, NodeId root, Place place) {
  if (count() == 1 && root == host) co_return items;
  detail::ScatterBuffer buffer(bytes_of(items), sizeof(Item), count());
  co_await CollectiveWait{
      {}, *this, Collective::scatter, root, std::ssize(items), sizeof(Item), &buffer, place};
  co_return detail::items_in<Item>(buffer.read({id(), 1}));
}

template <Payload T>
Routine<std::vector<T>> Node::all_to_all(std::vector<T> parts, Place place) {
  if (std::ssize(parts) != count()) {
    throw run_failed("all_to_all has {} parts for {} nodes", parts.size(), count());
  }
  detail::AllToAllBuffer<T> buffer(std::move(parts), id());
  constexpr Collective form = List<T> ? Collective::alltoallv : Collective::alltoall;
  co_await CollectiveWait{{}, *this, form, host, 1, detail::agreed_bytes<T>, &buffer, place};
  co_return std::move(buffer.received);
}

}  // namespace gridcube::cube
