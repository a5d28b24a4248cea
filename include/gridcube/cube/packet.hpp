#pragma once

#include <span>
#include <vector>

#include "gridcube/network/header.hpp"

namespace gridcube::cube {

using network::any_source;
using network::any_tag;
using network::Tag;

// A payload is one plain value, or a vector or span of them.
template <class T>
struct ListTraits : std::false_type {};
template <class Item>
struct ListTraits<std::vector<Item>> : std::true_type {};
template <class Item, std::size_t extent>
struct ListTraits<std::span<Item, extent>> : std::true_type {};

template <class T>
concept List = ListTraits<T>::value && Plain<std::remove_const_t<typename T::value_type>>;
template <class T>
concept Payload = List<T> ||(Plain<T> && !ListTraits<T>::value);

template <Payload T>
std::span<const std::byte> bytes_of(const T& payload) {
  if constexpr (List<T>) {
    return std::as_bytes(std::span(payload));
  } else {
    return std::as_bytes(std::span(&payload, 1));
  }
}

// A message between nodes.
class Packet {
 public:
  Packet() = default;
  explicit Packet(Message message) : message_(std::move(message)) {}

  explicit operator bool() const { return static_cast<bool>(message_); }
  NodeId source() const { return header().channel.source; }
  Tag tag() const { return header().channel.tag; }
  // The steps of the route that it really took.
  int hops() const { return header().transit.journey.hops; }
  std::span<const std::byte> bytes() const { return network::payload_of(message_); }

  // The payload in place, for as long as the packet lives.
  template <Plain Item>
  std::span<const Item> view() const {
    if (bytes().size() % sizeof(Item) != 0) refuse_size(sizeof(Item));
    return message_.items<network::Header, Item>().first(network::payload_of(message_).size() /
                                                         sizeof(Item));
  }

  // A copy of the payload.
  template <Payload T>
  T as() const {
    if constexpr (List<T>) {
      static_assert(!std::is_trivially_copyable_v<T>,
                    "a span would outlive the packet: use view()");
      const auto items = view<typename T::value_type>();
      return T(items.begin(), items.end());
    } else {
      if (bytes().size() != sizeof(T)) refuse_size(sizeof(T));
      return view<T>().front();
    }
  }

 private:
  const network::Header& header() const { return message_.head<network::Header>(); }

  [[noreturn]] void refuse_size(std::size_t expected) const {
    throw run_failed("the {} bytes from node {} do not fit the received type of {} bytes",
                     bytes().size(), source(), expected);
  }

  Message message_;
};

}  // namespace gridcube::cube
