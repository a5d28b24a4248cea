#include "replay/event_codec.hpp"

namespace gridcube::replay {

void encode(const Event& event, std::vector<std::uint8_t>& bytes) {
  for (const std::int64_t field : std::initializer_list<std::int64_t>{
           static_cast<std::int64_t>(event.op), event.communicator, event.peer, event.tag,
           event.request, event.bytes, event.cpu_ns}) {
    std::uint64_t bits =
        static_cast<std::uint64_t>(field) << 1 ^ static_cast<std::uint64_t>(field >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes.push_back(static_cast<std::uint8_t>(bits | 0x80));
    bytes.push_back(static_cast<std::uint8_t>(bits));
  }
}

bool EventReader::refill() {
  if (is_last_block_) return false;
  block_.resize(stream_block_bytes);
  block_.resize(file_.read(rank_, offset_, block_));
  is_last_block_ = block_.size() < stream_block_bytes;
  offset_ += block_.size();
  position_ = 0;
  return !block_.empty();
}

std::int64_t EventReader::number() {
  std::uint64_t bits = 0;
  for (int shift = 0; shift < 64 && (position_ < block_.size() || refill()); shift += 7) {
    const std::uint8_t byte = block_[position_++];
    bits |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
  }
  throw bad_input("the recording ends in the middle of an event.\nRecord it again.");
}

bool EventReader::next(Event& event) {
  if (position_ == block_.size() && !refill()) return false;
  const auto small = [&] { return static_cast<std::int32_t>(number()); };
  event = {Op{small()}, small(), small(), small(), number(), number(), number()};
  return true;
}

}  // namespace gridcube::replay
