#pragma once

#include <memory>
#include <vector>

#include "gridcube/cube/packet.hpp"

namespace gridcube::cube {

struct Selector {
  NodeId source = any_source;
  Tag tag = any_tag;

  bool matches(const Packet& packet) const {
    return (source == any_source || source == packet.source()) &&
           (tag == any_tag ? packet.tag() >= 0 : tag == packet.tag());
  }
};

// Packets that came before the program asked for them.
class Mailbox {
 public:
  Mailbox();
  Mailbox(Mailbox&&) noexcept;
  ~Mailbox();

  void add(Packet packet);
  // The earliest match, or an empty packet.
  Packet take(Selector selector);

 private:
  class Index;

  // A scan is quickest for the usual few. Past those, all move to the index.
  std::vector<Packet> few_;
  std::unique_ptr<Index> many_;
};

}  // namespace gridcube::cube
