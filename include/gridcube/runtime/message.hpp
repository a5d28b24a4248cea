#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>

#include "gridcube/core/time.hpp"

namespace gridcube {

using ActorId = std::int32_t;

// What can travel as its bytes.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

// One block of memory: an envelope, a head of any plain type, and a list of plain items.
// A head names its `kind`, by which the receiver knows its type.
class Message {
 public:
  struct Envelope {
    Time due{};
    // The sender, then its sequence number.
    std::uint64_t order = 0;
    ActorId to = 0;
    std::uint32_t kind = 0;
    std::uint32_t body_bytes = 0;
    std::uint32_t ballast_bytes = 0;
  };

  static constexpr int sequence_bits = 40;

  Message() = default;

  template <Plain Head, Plain Item = std::byte>
  static Message of(const Head& head, std::span<const Item> items = {}, std::size_t zeros = 0) {
    static_assert(alignof(Head) <= alignment && alignof(Item) <= alignment);
    Message message = with_body(items_offset<Head> + items.size_bytes() + zeros);
    if (zeros > 0) std::memset(message.body() + items_offset<Head> + items.size_bytes(), 0, zeros);
    message.envelope().kind = static_cast<std::uint32_t>(Head::kind);
    if constexpr (!std::is_empty_v<Head>) std::memcpy(message.body(), &head, sizeof head);
    if (!items.empty()) {
      std::memcpy(message.body() + items_offset<Head>, items.data(), items.size_bytes());
    }
    return message;
  }

  // The body is left for the caller to fill.
  static Message with_body(std::size_t bytes);
  // Copies the message at the front of `bytes`, and steps past it.
  static Message take_from(std::span<const std::byte>& bytes);

  // Bytes whose content does not matter. A real network carries them; a modelled one need not.
  void add_ballast(std::uint32_t bytes) { envelope().ballast_bytes = bytes; }

  explicit operator bool() const { return block_ != nullptr; }
  ActorId from() const { return static_cast<ActorId>(block_->order >> sequence_bits); }
  // When the model says that it arrives. On the wall clock it is handled a little later.
  Time due() const { return block_->due; }

  template <class Kind>
  Kind kind() const {
    return static_cast<Kind>(block_->kind);
  }
  template <Plain Head>
  Head& head() const {
    return *reinterpret_cast<Head*>(body());
  }
  template <Plain Head, Plain Item>
  std::span<Item> items() const {
    return {reinterpret_cast<Item*>(body() + items_offset<Head>),
            (block_->body_bytes - items_offset<Head>) / sizeof(Item)};
  }

  // For the engines.
  Envelope& envelope() const { return *block_; }
  std::span<std::byte> bytes() const {
    return {reinterpret_cast<std::byte*>(block_.get()), sizeof(Envelope) + block_->body_bytes};
  }
  Envelope* release() { return block_.release(); }
  static Message adopt(Envelope* block) {
    Message message;
    message.block_.reset(block);
    return message;
  }

 private:
  static constexpr std::size_t alignment = 16;
  template <class Head>
  static constexpr std::size_t items_offset = (sizeof(Head) + alignment - 1) / alignment* alignment;

  struct Free {
    void operator()(Envelope* block) const;
  };

  std::byte* body() const { return reinterpret_cast<std::byte*>(block_.get() + 1); }

  std::unique_ptr<Envelope, Free> block_;
};

}  // namespace gridcube
