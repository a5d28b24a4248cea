#pragma once

#include <algorithm>
#include <map>

#include "gridcube/cube/packet.hpp"

// Where each kind of collective keeps a node's data while its schedule runs.
namespace gridcube::cube::detail {

using network::Blocks;
using network::Step;

// For a collective that only moves data.
struct Replace {
  template <class T>
  T operator()(T /*lower*/, T higher) const {
    return higher;
  }
};

// One value that is never split, and whose size may change as it is combined.
template <Payload T, class Combine>
class ValueBuffer final : public network::Buffer {
 public:
  ValueBuffer(T& value, Combine& combine, NodeId own)
      : value_(value), combine_(combine), own_(own) {}

  std::span<const std::byte> read(const Blocks& blocks) override {
    return blocks.count > 0 ? bytes_of(value_) : std::span<const std::byte>{};
  }
  void write(const Step& step, Message message) override {
    if (step.receive.blocks.count == 0) return;
    T theirs = Packet(std::move(message)).as<T>();
    if (!step.combines) {
      value_ = std::move(theirs);
    } else if (step.receive.peer < own_) {
      value_ = combine_(std::move(theirs), std::move(value_));
    } else {
      value_ = combine_(std::move(value_), std::move(theirs));
    }
  }

 private:
  T& value_;
  Combine& combine_;
  NodeId own_;
};

[[noreturn]] void refuse_unequal_sizes(NodeId source);

// A list in blocks of `block_items` each, combined item by item.
template <Plain Item, class Combine = Replace>
class ListBuffer final : public network::Buffer {
 public:
  ListBuffer(std::vector<Item>& items, std::size_t block_items, NodeId own, Combine combine = {})
      : items_(items), block_items_(block_items), own_(own), combine_(std::move(combine)) {}

  void set_whole_count(std::int64_t items) override { items_.resize(items); }

  std::span<const std::byte> read(const Blocks& blocks) override {
    const auto [front, back] = parts_of(blocks);
    if (back.empty()) return std::as_bytes(front);
    joined_.assign(front.begin(), front.end());
    joined_.insert(joined_.end(), back.begin(), back.end());
    return bytes_of(joined_);
  }

  void write(const Step& step, Message message) override {
    const Packet packet(std::move(message));
    std::span<const Item> theirs = packet.view<Item>();
    const auto parts = parts_of(step.receive.blocks);
    if (theirs.size() != parts[0].size() + parts[1].size()) refuse_unequal_sizes(packet.source());
    for (const std::span<Item> ours : parts) {
      if (!step.combines) {
        std::copy_n(theirs.begin(), ours.size(), ours.begin());
      } else if (step.receive.peer < own_) {
        std::transform(theirs.begin(), theirs.begin() + std::ssize(ours), ours.begin(),
                       ours.begin(), std::ref(combine_));
      } else {
        std::transform(ours.begin(), ours.end(), theirs.begin(), ours.begin(), std::ref(combine_));
      }
      theirs = theirs.subspan(ours.size());
    }
  }

 private:
  // The second is what goes round past the end.
  std::array<std::span<Item>, 2> parts_of(const Blocks& blocks) const {
    if (items_.empty()) return {};
    const std::size_t first = blocks.first * block_items_ % items_.size();
    const std::size_t size = blocks.count * block_items_;
    const std::size_t before_end = std::min(size, items_.size() - first);
    return {std::span(items_).subspan(first, before_end),
            std::span(items_).first(size - before_end)};
  }

  std::vector<Item>& items_;
  std::size_t block_items_;
  NodeId own_;
  Combine combine_;
  std::vector<Item> joined_;
};

// Blocks of any sizes, which only ever join into longer runs.
class GatherBuffer final : public network::Buffer {
 public:
  GatherBuffer(std::span<const std::byte> own, NodeId id) { runs_[id].bytes = own; }

  std::span<const std::byte> read(const Blocks& blocks) override;
  void write(const Step& step, Message message) override;

 private:
  struct Run {
    std::span<const std::byte> bytes;
    Message holder;
  };

  // By their first block.
  std::map<std::int64_t, Run> runs_;
  std::vector<std::byte> joined_;
};

// The root's whole list, or the one run of shares that a node was sent.
class ScatterBuffer final : public network::Buffer {
 public:
  ScatterBuffer(std::span<const std::byte> whole, std::int64_t item_bytes, NodeId nodes)
      : held_(whole),
        item_bytes_(item_bytes),
        items_(std::ssize(whole) / item_bytes),
        nodes_(nodes) {}

  void set_whole_count(std::int64_t items) override { items_ = items; }
  std::span<const std::byte> read(const Blocks& blocks) override;
  void write(const Step& step, Message message) override;

 private:
  std::int64_t offset_of(std::int64_t block) const;

  std::span<const std::byte> held_;
  std::int64_t first_held_ = 0;
  std::int64_t item_bytes_;
  std::int64_t items_;
  NodeId nodes_;
  Message holder_;
  std::vector<std::byte> joined_;
};

// A part for each node. Parts that are lists travel one to a message.
template <Payload T>
class AllToAllBuffer final : public network::Buffer {
 public:
  AllToAllBuffer(std::vector<T> parts, NodeId own)
      : received(parts.size()), outgoing_(std::move(parts)), own_(own) {
    received[own] = std::move(outgoing_[own]);
  }

  std::span<const std::byte> read(const Blocks& blocks) override {
    if constexpr (List<T>) {
      return bytes_of(outgoing_[ahead(blocks.first)]);
    } else {
      joined_.clear();
      for_each_in(blocks, [&](std::int64_t block) { joined_.push_back(outgoing_[ahead(block)]); });
      return bytes_of(joined_);
    }
  }

  void write(const Step& step, Message message) override {
    const Packet packet(std::move(message));
    const Blocks& blocks = step.receive.blocks;
    if constexpr (List<T>) {
      received[ahead(-blocks.first)] = packet.as<T>();
    } else {
      const std::span<const T> parts = packet.view<T>();
      if (std::ssize(parts) != blocks.count) refuse_unequal_sizes(packet.source());
      auto part = parts.begin();
      for_each_in(blocks, [&](std::int64_t block) {
        if (blocks.bit != 0) outgoing_[ahead(block)] = *part;
        received[ahead(-block)] = *part++;
      });
    }
  }

  // By the node that sent them.
  std::vector<T> received;

 private:
  std::size_t ahead(std::int64_t distance) const {
    const std::int64_t nodes = std::ssize(outgoing_);
    return ((own_ + distance) % nodes + nodes) % nodes;
  }

  template <class Visit>
  void for_each_in(const Blocks& blocks, Visit visit) const {
    for (std::int64_t block = blocks.bit != 0 ? 0 : blocks.first, left = blocks.count; left > 0;
         ++block) {
      if (blocks.bit != 0 && (block & blocks.bit) == 0) continue;
      visit(block);
      --left;
    }
  }

  std::vector<T> outgoing_;
  NodeId own_;
  std::vector<T> joined_;
};

}  // namespace gridcube::cube::detail
