#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace gridcube::replay {

// Things that wait under a key. As in MPI, the oldest with a key is the one that is found.
template <class Key, class Thing>
class Pending {
 public:
  void add(const Key& key, Thing thing) {
    if (few_.size() < most_scanned && many_.empty()) {
      few_.emplace_back(key, std::move(thing));
    } else {
      many_.emplace(key, std::move(thing));
    }
  }

  // Valid until the next change.
  Thing* find(const Key& key) {
    if (const auto found = among_few(key); found != few_.end()) return &found->second;
    const auto found = among_many(key);
    return found == many_.end() ? nullptr : &found->second;
  }

  std::optional<Thing> take(const Key& key) {
    if (const auto found = among_few(key); found != few_.end()) {
      std::optional<Thing> thing(std::move(found->second));
      few_.erase(found);
      return thing;
    }
    const auto found = among_many(key);
    if (found == many_.end()) return std::nullopt;
    return std::move(many_.extract(found).mapped());
  }

 private:
  auto among_few(const Key& key) {
    return std::ranges::find(few_, key, &std::pair<Key, Thing>::first);
  }
  auto among_many(const Key& key) {
    const auto found = many_.lower_bound(key);
    return found != many_.end() && found->first == key ? found : many_.end();
  }

  // A scan is quickest for the usual few. All of those are older than any of the many.
  static constexpr std::size_t most_scanned = 16;
  std::vector<std::pair<Key, Thing>> few_;
  std::multimap<Key, Thing> many_;
};

}  // namespace gridcube::replay
