#include "replay/event_codec.hpp"

#include <utility>

namespace gridcube::replay {

constexpr std::size_t longest_event = 90;

void encode(const Event& event, std::vector<std::uint8_t>& bytes) {
  for (const std::int64_t field : std::initializer_list<std::int64_t>{
           static_cast<std::int64_t>(event.op), event.communicator, event.peer, event.tag,
           event.request, event.bytes, event.cpu_ns,
           2 * std::int64_t{event.site} + (event.continues_call ? 1 : 0), event.excess_ns}) {
    std::uint64_t bits =
        static_cast<std::uint64_t>(field) << 1 ^ static_cast<std::uint64_t>(field >> 63);
    for (; bits >= 0x80; bits >>= 7) bytes.push_back(static_cast<std::uint8_t>(bits | 0x80));
    bytes.push_back(static_cast<std::uint8_t>(bits));
  }
}

// Zeros follow the bytes, so that an event can be decoded with one check at its end.
void EventReader::refill() {
  block_.erase(block_.begin(), block_.begin() + static_cast<std::ptrdiff_t>(position_));
  end_ -= std::exchange(position_, 0);
  block_.resize(end_ + stream_block_bytes);
  const std::size_t count = file_.read(rank_, offset_, std::span(block_).subspan(end_));
  is_last_block_ = count < stream_block_bytes;
  offset_ += count;
  end_ += count;
  block_.resize(end_);
  block_.resize(end_ + longest_event);
}

bool EventReader::next(Event& event) {
  if (end_ - position_ < longest_event && !is_last_block_) refill();
  if (position_ == end_) return false;
  const std::uint8_t* next = &block_[position_];
  const auto number = [&] {
    std::uint64_t bits = *next++;
    if (bits >= 0x80) {
      bits -= 0x80;
      for (int shift = 7; shift < 64 && next[-1] >= 0x80; shift += 7)
        bits |= static_cast<std::uint64_t>(*next++ & 0x7F) << shift;
    }
    return static_cast<std::int64_t>(bits >> 1 ^ -(bits & 1));
  };
  const auto small = [&] { return static_cast<std::int32_t>(number()); };
  event = {Op{small()}, small(), small(), small(), number(), number(), number()};
  if (has_sites_) {
    const std::int32_t site = small();
    event.site = site / 2;
    event.continues_call = site % 2 != 0;
    event.excess_ns = small();
  }
  position_ = next - block_.data();
  if (position_ > end_)
    throw bad_input("the recording ends in the middle of an event.\nRecord it again.");
  return true;
}

}  // namespace gridcube::replay
