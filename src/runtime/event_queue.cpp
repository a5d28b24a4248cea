#include "runtime/event_queue.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace gridcube {

EventQueue::~EventQueue() {
  std::ranges::for_each(due_, &Event::discard);
  for (const auto& place : buckets_) {
    for (const Bucket& bucket : place) std::ranges::for_each(bucket.events, &Event::discard);
  }
}

Time EventQueue::next_time() const {
  if (!due_.empty()) return Time{now_};
  if (used_places_ == 0) return never;
  const int place = std::countr_zero(used_places_);
  return buckets_[place][std::countr_zero(used_digits_[place])].earliest;
}

void EventQueue::advance() {
  const int place = std::countr_zero(used_places_);
  Bucket& bucket = buckets_[place][std::countr_zero(used_digits_[place])];
  used_digits_[place] &= used_digits_[place] - 1;
  if (used_digits_[place] == 0) used_places_ &= used_places_ - 1;
  now_ = std::exchange(bucket.earliest, never).count();

  for (const Event& event : bucket.events) push(event);
  bucket.events.clear();
  // Otherwise each of the many buckets would in time keep room for the largest wave.
  constexpr std::size_t most_kept = 4096;
  if (bucket.events.capacity() > most_kept) bucket.events = std::vector<Event>{};
}

void EventQueue::pop_wave(std::vector<Event>& wave) {
  if (due_.empty()) advance();
  wave.clear();
  wave.swap(due_);
  if (wave.size() == 1) return;
  boost::sort::pdqsort(wave.begin(), wave.end(), [](const Event& one, const Event& other) {
    return one.to != other.to ? one.to < other.to : one.order < other.order;
  });
}

}  // namespace gridcube
