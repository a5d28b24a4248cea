#include "cube/mailbox.hpp"

#include <algorithm>
#include <array>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>

namespace gridcube::cube {

// One order for each kind of selector. Equal keys stay in the order of arrival.
class Mailbox::Index {
 public:
  void add(Packet packet) {
    const NodeId source = packet.source();
    const Tag tag = packet.tag();
    const Tag wildcard = tag >= 0 ? any_tag : tag;
    entries_.insert({{key({source, tag}), key({any_source, tag}), key({source, wildcard}),
                      key({any_source, wildcard})},
                     std::move(packet)});
  }

  Packet take(Selector selector) {
    const bool any = selector.source == any_source;
    if (selector.tag == any_tag) return any ? take_from<3>(selector) : take_from<2>(selector);
    return any ? take_from<1>(selector) : take_from<0>(selector);
  }

  bool empty() const { return entries_.empty(); }

 private:
  using Key = std::int64_t;

  struct Entry {
    std::array<Key, 4> keys;
    mutable Packet packet;
  };
  template <int order>
  struct KeyOf {
    using result_type = Key;
    Key operator()(const Entry& entry) const { return entry.keys[order]; }
  };
  template <int order>
  using By = boost::multi_index::ordered_non_unique<KeyOf<order>>;

  static Key key(Selector selector) { return selector.source * (Key{1} << 32) + selector.tag; }

  template <int order>
  Packet take_from(Selector selector) {
    auto& index = entries_.get<order>();
    const auto found = index.lower_bound(key(selector));
    if (found == index.end() || found->keys[order] != key(selector)) return {};
    Packet packet = std::move(found->packet);
    index.erase(found);
    return packet;
  }

  boost::multi_index_container<Entry, boost::multi_index::indexed_by<By<0>, By<1>, By<2>, By<3>>>
      entries_;
};

Mailbox::Mailbox() = default;
Mailbox::Mailbox(Mailbox&&) noexcept = default;
Mailbox::~Mailbox() = default;

void Mailbox::add(Packet packet) {
  constexpr std::size_t most_scanned = 32;
  if (few_.size() == most_scanned) {
    many_ = std::make_unique<Index>();
    for (Packet& earlier : std::exchange(few_, {})) many_->add(std::move(earlier));
  }
  if (many_) return many_->add(std::move(packet));
  few_.push_back(std::move(packet));
}

Packet Mailbox::take(Selector selector) {
  if (many_) {
    Packet packet = many_->take(selector);
    if (many_->empty()) many_.reset();
    return packet;
  }
  const auto found =
      std::ranges::find_if(few_, [&](const Packet& packet) { return selector.matches(packet); });
  if (found == few_.end()) return {};
  Packet packet = std::move(*found);
  few_.erase(found);
  return packet;
}

}  // namespace gridcube::cube
