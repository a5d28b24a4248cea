#include "runtime/event_queue.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

namespace gridcube {
namespace {

// Without a branch, which would be mispredicted half of the time.
constexpr auto comes_first = [](const Event& one, const Event& other) {
  return one.to < other.to + (one.order < other.order ? 1 : 0);
};

}  // namespace

EventQueue::~EventQueue() {
  std::ranges::for_each(due_, &Event::discard);
  for (const auto& place : buckets_) {
    for (const Bucket& bucket : place) std::ranges::for_each(bucket.events, &Event::discard);
  }
}

void EventQueue::advance() {
  const int place = std::countr_zero(used_places_);
  Bucket& bucket = buckets_[place][std::countr_zero(used_digits_[place])];
  used_digits_[place] &= used_digits_[place] - 1;
  if (used_digits_[place] == 0) used_places_ &= used_places_ - 1;
  now_ = std::exchange(bucket.earliest, never).count();

  if (place == 0) {
    // They all have the same time.
    due_.swap(bucket.events);
  } else {
    // These come next. If they are few, their waves are too short to fetch messages ahead.
    constexpr std::size_t most_prefetched = 512;
    const bool are_few = bucket.events.size() <= most_prefetched;
    for (const Event& event : bucket.events) {
      if (are_few) event.prefetch();
      push(event);
    }
    bucket.events.clear();
  }
  // Otherwise each of the many buckets would in time keep room for the largest wave.
  constexpr std::size_t most_kept = 4096;
  if (bucket.events.capacity() > most_kept) bucket.events = std::vector<Event>{};
}

void EventQueue::pop_wave(std::vector<Event>& wave) {
  if (due_.empty()) advance();
  if (!count_into(wave)) {
    wave.swap(due_);
    if (wave.size() > 1) boost::sort::pdqsort_branchless(wave.begin(), wave.end(), comes_first);
  }
  due_.clear();
}

// Where most actors of a range get an event, counting is quicker than comparing.
bool EventQueue::count_into(std::vector<Event>& wave) {
  constexpr std::size_t fewest_counted = 128;
  constexpr std::size_t most_actors_an_event = 4;
  if (due_.size() < fewest_counted) return false;
  const auto [lowest, highest] = std::ranges::minmax(due_, {}, &Event::to);
  const ActorId first = lowest.to;
  const auto actors = static_cast<std::size_t>(highest.to - first) + 1;
  if (actors > most_actors_an_event * due_.size()) return false;

  offsets_.assign(actors, 0);
  for (const Event& event : due_) ++offsets_[event.to - first];
  std::exclusive_scan(offsets_.begin(), offsets_.end(), offsets_.begin(), 0U);
  wave.resize(due_.size());
  for (const Event& event : due_) wave[offsets_[event.to - first]++] = event;
  std::uint32_t begin = 0;
  for (const std::uint32_t end : offsets_) {
    if (end - begin > 1) std::sort(wave.begin() + begin, wave.begin() + end, comes_first);
    begin = end;
  }
  return true;
}

}  // namespace gridcube
