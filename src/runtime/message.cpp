#include "gridcube/runtime/message.hpp"

#include <new>

namespace gridcube {

Message Message::with_body(std::size_t bytes) {
  constexpr std::size_t room_for_head = 4096;
  if (bytes > limits::message_bytes + room_for_head) {
    throw run_failed("a message of {} bytes is past the limit of 1 GiB.\nSend it in parts.", bytes);
  }
  return adopt(new (operator new(sizeof(Envelope) + bytes))
                   Envelope{.body_bytes = static_cast<std::uint32_t>(bytes)});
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

void Message::Free::operator()(Envelope* block) const { operator delete(block); }

}  // namespace gridcube
