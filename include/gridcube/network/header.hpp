#pragma once

#include <compare>

#include "gridcube/network/schedule.hpp"
#include "gridcube/network/transit.hpp"

namespace gridcube::network {

// A program's own tags are 0 or more. Those below `any_tag` are collectives', which no wildcard
// matches.
using Tag = std::int32_t;

inline constexpr Rank any_source = -1;
inline constexpr Tag any_tag = -1;

// What a receive matches a message by. Messages of one channel stay in order.
struct Channel {
  // Its communicator's identity.
  std::int64_t context = 0;
  Rank source = any_source;
  Tag tag = any_tag;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer.
  auto operator<=>(const Channel&) const = default;
};

class Request;

// The head of every message between ranks. Its items are the payload, if it has one.
struct Header {
  static constexpr int kind = 0;

  Transit transit;
  Channel channel;
  // From then on it waited for the network, and no longer for a rank.
  Time since{};
  // Of a bcast or scatter, for the ranks that only learn it from their first message.
  std::int64_t whole_count = 0;
  // These travel with a rendezvous, and mean something only to the rank that they came from.
  Request* send = nullptr;
  Request* receive = nullptr;
  std::int64_t receive_number = 0;
};

inline std::span<const std::byte> payload_of(const Message& message) {
  const Transit& transit = message.head<Transit>();
  const std::span items = message.items<Header, const std::byte>();
  return items.first(items.size() - (transit.is_stamped ? transit.padding_bytes + stamp_bytes : 0));
}

// The data of a rank's collective.
class Buffer {
 public:
  // Valid until the next call.
  virtual std::span<const std::byte> read(const Blocks& blocks) = 0;
  virtual void write(const Step& step, Message message) = 0;
  // Comes first, at a rank that learns the size of a bcast or scatter from its root.
  virtual void set_whole_count(std::int64_t /*items*/) {}

 protected:
  ~Buffer() = default;
};

}  // namespace gridcube::network
