#include "study/part.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::study {

void KeyUse::refuse_unused(const TomlFile& file) const {
  std::vector<const toml::node*> unused;
  for (const auto& [node, key] : keys_) {
    if (!used_.contains(node)) unused.push_back(node);
  }
  if (unused.empty()) return;
  const toml::node* first = std::ranges::min(
      unused, {}, [](const toml::node* node) { return node->source().begin.line; });
  const std::string& key = keys_.at(first);
  if (reasons_.contains(first))
    throw bad_input("{}: {} has no effect: {}\nLeave it out.", file.place(*first), quote(key),
                    reasons_.at(first));
  throw bad_input("{}: the key {} is unknown here.\n{}", file.place(*first), quote(key),
                  suggest(key, std::vector<std::string_view>(known_.begin(), known_.end())));
}

Part::Part(const TomlFile& file, const toml::table* own, KeyUse& use) : file_(file), use_(use) {
  for (const toml::table* table : {&file.root(), own}) {
    if (table == nullptr) continue;
    for (const auto& [name, node] : *table) {
      if (table != own && (name == "part" || name == "slurm")) continue;
      std::string key(name.str());
      use_.offer(node, key);
      std::ranges::replace(key, '_', '-');
      if (entries_.contains(key)) use_.explain(*entries_[key], "it is given again further on.");
      entries_[key] = &node;
    }
  }
}

Part::~Part() {
  for (const auto& [key, node] : taken_) use_.use(*node);
}

std::optional<Placed> Part::take(std::string_view key) {
  use_.know(key);
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return std::nullopt;
  const toml::node& node = *entry->second;
  taken_.insert(entries_.extract(entry));
  std::string text = file_.text(node);
  if (node.is_array()) text = text.substr(1, text.size() - 2);
  Placed value{text, fmt::format("{}: {}", file_.place(node), key)};
  if (text.empty() && node.is_array())
    throw bad_input("{}: the list is empty.\nGive it a value.", value.place);
  return value;
}

std::vector<Placed> Part::take_items(std::string_view key) {
  const std::optional<Placed> whole = take(key);
  if (!whole) return {};
  const toml::array* array = taken_.find(key)->second->as_array();
  if (array == nullptr) return {*whole};
  std::vector<Placed> items;
  for (const toml::node& item : *array) items.push_back({file_.text(item), whole->place});
  return items;
}

std::vector<Placed> Part::take_list(std::string_view key) {
  std::vector<Placed> values;
  for (const Placed& item : take_items(key)) {
    const bool is_range =
        item.read([](std::string_view text) { return parse_range(text, limits::runs); })
            .has_value();
    for (const std::string& text : is_range ? Settings::expand(item.text) : Texts{item.text})
      values.push_back({text, item.place});
    check_point_count(values.size());
  }
  return values;
}

std::int64_t Part::take_count(std::string_view key, std::int64_t otherwise) {
  const auto entry = take(key);
  return entry ? entry->read(whole_in(1, limits::runs)) : otherwise;
}

std::vector<int> Part::take_counts(std::string_view key) {
  std::vector<int> counts;
  if (const auto entry = take(key)) {
    entry->read([&](std::string_view text) {
      for (const std::string& count : Settings::expand(text))
        counts.push_back(static_cast<int>(parse_whole(count, 1, limits::nodes)));
    });
  }
  return counts;
}

void Part::has_no_effect(std::string_view key, std::string reason) {
  for (auto* keys : {&entries_, &taken_}) {
    const auto entry = keys->find(key);
    if (entry == keys->end()) continue;
    use_.explain(*entry->second, std::move(reason));
    keys->erase(entry);
    return;
  }
}

Texts Part::untaken() const {
  Texts keys;
  for (const auto& entry : entries_) keys.push_back(entry.first);
  return keys;
}

void check_point_count(std::size_t count) {
  if (count > limits::runs)
    throw bad_input("the study has more than {} points.\nSplit it.", limits::runs);
}

}  // namespace gridcube::study
