#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "gridcube/network/header.hpp"

namespace gridcube::network {

// Either may have wildcards.
inline bool matches(const Channel& one, const Channel& other) {
  const bool sources =
      one.source == other.source || std::min(one.source, other.source) == any_source;
  const bool tags = one.tag == other.tag || std::min(one.tag, other.tag) == any_tag;
  return one.context == other.context && sources && tags;
}

// Receives that wait for their messages, or messages for their receives. As in MPI, the oldest
// match is the one that is found. What waits with a wildcard must be among the first few.
template <class Thing>
class MatchQueue {
 public:
  template <class... Parts>
  void add(Channel channel, Parts&&... parts) {
    // A scan is quickest for the usual few. All of those are older than any of the many.
    constexpr std::size_t most_scanned = 16;
    if (!many_ && few_.size() < most_scanned)
      return void(few_.emplace_back(channel, std::forward<Parts>(parts)...));
    if (!many_) many_ = std::make_unique<Many>();
    many_->add(Entry(channel, std::forward<Parts>(parts)...));
  }

  std::size_t size() const { return few_.size() + (many_ ? many_->entries.size() : 0); }

  // Valid until the next change.
  const Thing* find(const Channel& wanted) {
    if (const auto found = among_few(wanted); found != few_.end()) return &found->thing;
    const std::optional<Serial> serial = many_ ? many_->oldest(wanted) : std::nullopt;
    return serial ? &many_->entries.at(*serial).thing : nullptr;
  }

  std::optional<Thing> take(Channel wanted) {
    if (const auto found = among_few(wanted); found != few_.end()) {
      std::optional<Thing> thing(std::move(found->thing));
      std::move(found + 1, few_.end(), found);
      few_.pop_back();
      return thing;
    }
    const std::optional<Serial> serial = many_ ? many_->oldest(wanted) : std::nullopt;
    if (!serial) return std::nullopt;
    std::optional<Thing> thing(many_->remove(*serial));
    if (many_->entries.empty()) many_.reset();
    return thing;
  }

 private:
  using Serial = std::uint64_t;

  struct Entry {
    template <class... Parts>
    explicit Entry(Channel waits_on, Parts&&... parts)
        : channel(waits_on), thing{std::forward<Parts>(parts)...} {}

    Channel channel;
    Thing thing;
  };

  // There is an index for each form of wildcard that has been asked for, by what that form sees of
  // a channel.
  struct Many {
    using Index = absl::btree_set<std::pair<Channel, Serial>>;
    enum { without_source = 1, without_tag = 2, forms = 4 };

    static Channel as_seen_by(int form, Channel channel) {
      if ((form & without_source) != 0) channel.source = any_source;
      if ((form & without_tag) != 0) channel.tag = std::min(channel.tag, any_tag);
      return channel;
    }

    void add(Entry entry) {
      for (int form = 0; form < forms; ++form) {
        if (indexes[form]) indexes[form]->emplace(as_seen_by(form, entry.channel), next);
      }
      entries.emplace(next++, std::move(entry));
    }

    std::optional<Serial> oldest(const Channel& wanted) {
      const int form = (wanted.source == any_source ? without_source : 0) |
                       (wanted.tag == any_tag ? without_tag : 0);
      if (!indexes[form]) {
        Index& made = indexes[form].emplace();
        for (const auto& [serial, entry] : entries)
          made.emplace(as_seen_by(form, entry.channel), serial);
      }
      const auto found = indexes[form]->lower_bound({wanted, 0});
      if (found == indexes[form]->end() || found->first != wanted) return std::nullopt;
      return found->second;
    }

    Thing remove(Serial serial) {
      Entry entry = std::move(entries.extract(serial).mapped());
      for (int form = 0; form < forms; ++form) {
        if (indexes[form]) indexes[form]->erase({as_seen_by(form, entry.channel), serial});
      }
      return std::move(entry.thing);
    }

    absl::flat_hash_map<Serial, Entry> entries;
    std::array<std::optional<Index>, forms> indexes;
    Serial next = 0;
  };

  auto among_few(const Channel& wanted) {
    auto entry = few_.begin();
    for (const auto end = few_.end(); entry != end && !matches(entry->channel, wanted);) ++entry;
    return entry;
  }

  absl::InlinedVector<Entry, 1> few_;
  std::unique_ptr<Many> many_;
};

}  // namespace gridcube::network
