// A B+ tree of the times at which the use changes, and by how much. Each entry of an inner node
// also knows the lowest and highest use within its subtree, so a search skips every subtree in
// which a request fits throughout, or nowhere.
#include "gridcube/reserve/calendar.hpp"

#include <algorithm>
#include <array>

namespace gridcube::reserve {

struct Calendar::Node {
  static constexpr int fanout = 24;

  // `low` and `high` are relative to the use just before `first`.
  struct Entry {
    Time first;
    std::int32_t change;
    std::int32_t low;
    std::int32_t high;
    Node* child;
  };

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() {
    for (int i = 0; i < size; ++i) delete entries[i].child;
  }

  Entry summary() {
    Entry whole{entries[0].first, 0, INT32_MAX, INT32_MIN, this};
    for (int i = 0; i < size; ++i) {
      whole.low = std::min(whole.low, whole.change + entries[i].low);
      whole.high = std::max(whole.high, whole.change + entries[i].high);
      whole.change += entries[i].change;
    }
    return whole;
  }

  // How many entries start at or before `time`.
  int count_until(Time time) const {
    int count = 0;
    for (int i = 0; i < size; ++i) count += entries[i].first <= time ? 1 : 0;
    return count;
  }

  void insert(int position, const Entry& entry) {
    std::copy_backward(entries.data() + position, entries.data() + size, entries.data() + size + 1);
    entries[position] = entry;
    ++size;
  }

  void erase(int position) {
    std::copy(entries.data() + position + 1, entries.data() + size, entries.data() + position);
    --size;
  }

  Node* split() {
    auto* upper = new Node;
    upper->size = size / 2;
    size -= upper->size;
    std::copy_n(entries.data() + size, upper->size, upper->entries.data());
    return upper;
  }

  // May leave this node full or empty, for its parent to mend.
  void change(Time time, std::int32_t by) {
    const int position = count_until(time) - 1;
    if (size > 0 && entries[0].child != nullptr)
      return change_below(std::max(position, 0), time, by);
    if (position < 0 || entries[position].first != time)
      return insert(position + 1, {time, by, by, by, nullptr});
    const std::int32_t sum = entries[position].change + by;
    entries[position] = {time, sum, sum, sum, nullptr};
    if (sum == 0) erase(position);
  }

  void change_below(int position, Time time, std::int32_t by) {
    Node* child = entries[position].child;
    child->change(time, by);
    if (child->size == 0) {
      delete child;
      return erase(position);
    }
    if (child->size == fanout) insert(position + 1, child->split()->summary());
    entries[position] = child->summary();
  }

  std::int32_t use_at(Time time) const {
    std::int32_t use = 0;
    for (const Node* node = this; node != nullptr;) {
      const int last = node->count_until(time) - 1;
      if (last < 0) break;
      for (int i = 0; i < last; ++i) use += node->entries[i].change;
      if (node->entries[last].child == nullptr) use += node->entries[last].change;
      node = node->entries[last].child;
    }
    return use;
  }

  // Calls `turn(time)` at each time after `from` at which the use crosses `limit`, until it says to
  // stop or a time is past `until`, which it may change. `use` is that before this node, and `over`
  // whether the use was last above the limit. False once stopped.
  template <class Turn>
  bool walk_forward(Time from, const Time& until, std::int32_t limit, std::int32_t use, bool& over,
                    Turn& turn) const {
    for (int i = 0; i < size; use += entries[i++].change) {
      const Entry& entry = entries[i];
      if (entry.first > until) return false;
      if (i + 1 < size && entries[i + 1].first <= from) continue;
      if (over ? use + entry.low > limit : use + entry.high <= limit) continue;
      if (entry.child != nullptr) {
        if (!entry.child->walk_forward(from, until, limit, use, over, turn)) return false;
      } else if (entry.first > from) {
        over = !over;
        if (!turn(entry.first)) return false;
      }
    }
    return true;
  }

  // The mirror image: `use` is that after this node, and `turn` gets the times before `from` at
  // which the use just before them is on the other side.
  template <class Turn>
  bool walk_backward(Time from, const Time& until, std::int32_t limit, std::int32_t use, bool& over,
                     Turn& turn) const {
    for (int i = size - 1; i >= 0; --i) {
      const Entry& entry = entries[i];
      use -= entry.change;
      if (entry.first >= from) continue;
      const bool crosses =
          over ? use + std::min(entry.low, 0) <= limit : use + std::max(entry.high, 0) > limit;
      if (crosses && entry.child != nullptr) {
        if (!entry.child->walk_backward(from, until, limit, use + entry.change, over, turn))
          return false;
      } else if (crosses && entry.first >= until && over != (use > limit)) {
        over = !over;
        if (!turn(entry.first)) return false;
      }
      if (entry.first < until) return false;
    }
    return true;
  }

  int size = 0;
  std::array<Entry, fanout> entries;
};

Calendar::Calendar(std::int32_t capacity) : capacity_(capacity), root_(std::make_unique<Node>()) {}
Calendar::Calendar(Calendar&&) noexcept = default;
Calendar::~Calendar() = default;

void Calendar::add(Interval interval, std::int32_t nodes) {
  if (interval.begin >= interval.end || nodes == 0) return;
  for (const auto& [time, by] : {std::pair{interval.begin, nodes}, {interval.end, -nodes}}) {
    root_->change(time, by);
    if (root_->size < Node::fanout) continue;
    auto taller = std::make_unique<Node>();
    taller->insert(0, root_->split()->summary());
    taller->insert(0, root_.release()->summary());
    root_ = std::move(taller);
  }
}

std::int32_t Calendar::free_at(Time time) const { return capacity_ - root_->use_at(time); }

std::optional<Time> Calendar::earliest_fit(Window window, Duration duration,
                                           std::int32_t nodes) const {
  if (nodes > capacity_ || window.latest < window.earliest) return std::nullopt;
  bool over = free_at(window.earliest) < nodes;
  Time start = window.earliest;
  const auto horizon = [&] { return over ? window.latest : start + duration - Duration{1}; };
  Time until = horizon();
  auto turn = [&](Time time) {
    start = time;
    until = horizon();
    return true;
  };
  root_->walk_forward(window.earliest, until, capacity_ - nodes, 0, over, turn);
  return over ? std::nullopt : std::optional{start};
}

std::optional<Time> Calendar::latest_fit(Window window, Duration duration,
                                         std::int32_t nodes) const {
  if (nodes > capacity_ || window.latest < window.earliest) return std::nullopt;
  const Time last_end = window.latest + duration;
  bool over = free_at(last_end - Duration{1}) < nodes;
  Time end = last_end;
  const auto horizon = [&] {
    return over ? window.earliest + duration : end - duration + Duration{1};
  };
  Time until = horizon();
  auto turn = [&](Time time) {
    end = time;
    until = horizon();
    return true;
  };
  root_->walk_backward(last_end, until, capacity_ - nodes, 0, over, turn);
  return over ? std::nullopt : std::optional{end - duration};
}

Time Calendar::free_until(Time time, std::int32_t nodes) const {
  bool over = false;
  Time end = never;
  auto turn = [&](Time blocked) {
    end = blocked;
    return false;
  };
  root_->walk_forward(time, never, capacity_ - nodes, 0, over, turn);
  return end;
}

}  // namespace gridcube::reserve
