#include "gridcube/runtime/message.hpp"

#include <new>
#include <utility>

namespace gridcube {
namespace {

// Handling one message usually makes another of the same size, which can then take its block. The
// allocator does that itself only up to about 1 KiB.
class SpareBlock {
 public:
  SpareBlock() = default;
  SpareBlock(const SpareBlock&) = delete;
  SpareBlock& operator=(const SpareBlock&) = delete;
  ~SpareBlock() { operator delete(block_); }

  void* take(std::size_t body_bytes) {
    if (block_ != nullptr && block_->body_bytes == body_bytes)
      return std::exchange(block_, nullptr);
    return operator new(sizeof(Message::Envelope) + body_bytes);
  }

  void give(Message::Envelope* block) {
    const bool wanted = block->body_bytes > 512 && block->body_bytes <= 65536;
    if (wanted) std::swap(block, block_);
    if (block != nullptr) operator delete(block);
  }

 private:
  Message::Envelope* block_ = nullptr;
};

thread_local SpareBlock spare;

}  // namespace

Message Message::with_body(std::size_t bytes) {
  constexpr std::size_t room_for_head = 4096;
  if (bytes > limits::message_bytes + room_for_head) {
    throw run_failed("a message of {} bytes is past the limit of 1 GiB.\nSend it in parts.", bytes);
  }
  return adopt(new (spare.take(bytes)) Envelope{.body_bytes = static_cast<std::uint32_t>(bytes)});
}

Message Message::take_from(std::span<const std::byte>& bytes) {
  Envelope envelope;
  std::memcpy(&envelope, bytes.data(), sizeof envelope);
  Message message = with_body(envelope.body_bytes);
  const std::size_t size = message.bytes().size();
  std::memcpy(message.bytes().data(), bytes.data(), size);
  bytes = bytes.subspan(size);
  return message;
}

void Message::Free::operator()(Envelope* block) const { spare.give(block); }

}  // namespace gridcube
