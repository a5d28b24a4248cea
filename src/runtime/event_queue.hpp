#pragma once

#include <array>
#include <bit>
#include <vector>

#include "runtime/event.hpp"

namespace gridcube {

// A radix heap: since time never runs backwards, an event is filed by the highest digit in which
// its time differs from now. That costs a few sequential moves however many events wait, and only
// one when many are due together, as they are when nodes work in step.
class EventQueue {
 public:
  EventQueue() = default;
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue();

  // `event.time` is not before that of the last wave.
  void push(const Event& event) {
    const auto time = static_cast<std::uint64_t>(event.time.count());
    if (time == now_) return due_.push_back(event);
    const int place = (static_cast<int>(std::bit_width(time ^ now_)) - 1) / digit_bits;
    const auto digit = (time >> (place * digit_bits)) % digits;
    Bucket& bucket = buckets_[place][digit];
    bucket.events.push_back(event);
    bucket.earliest = std::min(bucket.earliest, event.time);
    used_digits_[place] |= std::uint64_t{1} << digit;
    used_places_ |= 1U << place;
  }

  // `never` if empty.
  Time next_time() const {
    if (!due_.empty()) return Time{now_};
    if (used_places_ == 0) return never;
    const int place = std::countr_zero(used_places_);
    return buckets_[place][std::countr_zero(used_digits_[place])].earliest;
  }

  // Replaces `wave` by all the events of the next time, by receiver, which walks memory in order,
  // and then by (sender, sequence). Those pushed for that same time while it is handled make the
  // wave after it.
  void pop_wave(std::vector<Event>& wave);

 private:
  static constexpr int digit_bits = 6;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int places = 11;

  struct Bucket {
    std::vector<Event> events;
    Time earliest = never;
  };

  void advance();
  bool count_into(std::vector<Event>& wave);

  std::uint64_t now_ = 0;
  std::vector<Event> due_;
  std::array<std::array<Bucket, digits>, places> buckets_;
  std::array<std::uint64_t, places> used_digits_{};
  unsigned used_places_ = 0;
  // By receiver, where its events go in the wave.
  std::vector<std::uint32_t> offsets_;
};

}  // namespace gridcube
