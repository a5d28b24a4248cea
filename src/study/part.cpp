#include "study/part.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::study {

Part::Part(const TomlFile& file, const toml::table* own) : file_(file) {
  for (const toml::table* table : {&file.root(), own}) {
    if (table == nullptr) continue;
    for (const auto& [name, node] : *table) {
      std::string key(name.str());
      std::ranges::replace(key, '_', '-');
      if (key != "part" && key != "slurm") entries_[key] = &node;
    }
  }
}

std::optional<Placed> Part::take(std::string_view key) {
  known_.emplace_back(key);
  const auto entry = entries_.extract(std::string(key));
  if (!entry) return std::nullopt;
  std::string text = file_.text(*entry.mapped());
  if (entry.mapped()->is_array()) text = text.substr(1, text.size() - 2);
  return Placed{text, fmt::format("{}: {}", file_.place(*entry.mapped()), key)};
}

Texts Part::take_list(const std::string& key) {
  const toml::node& node = *entries_.at(key);
  const Placed entry = take(key).value();
  Texts values;
  const auto add = [&](const toml::node& item) {
    const Placed value{file_.text(item), entry.place};
    const Texts more = value.text.find(',') == std::string::npos ? value.read(Settings::expand)
                                                                 : Texts{value.text};
    values.insert(values.end(), more.begin(), more.end());
    check_point_count(values.size());
  };
  if (const toml::array* items = node.as_array())
    std::for_each(items->begin(), items->end(), add);
  else
    add(node);
  if (values.empty()) throw bad_input("{}: the list is empty.\nGive it a value.", entry.place);
  return values;
}

std::int64_t Part::take_count(std::string_view key, std::int64_t otherwise) {
  const auto entry = take(key);
  return entry ? entry->read(whole_in(1, limits::runs)) : otherwise;
}

std::vector<int> Part::take_ranks() {
  std::vector<int> counts;
  if (const auto entry = take("ranks")) {
    entry->read([&](std::string_view text) {
      for (const std::string& count : Settings::expand(text))
        counts.push_back(static_cast<int>(parse_whole(count, 1, limits::nodes)));
    });
  }
  return counts;
}

Texts Part::untaken() const {
  Texts keys;
  for (const auto& entry : entries_) keys.push_back(entry.first);
  return keys;
}

void Part::refuse_untaken() const {
  if (entries_.empty()) return;
  const auto& [key, node] = *entries_.begin();
  throw bad_input("{}: the key {} is unknown here.\n{}", file_.place(*node), quote(key),
                  suggest(key, std::vector<std::string_view>(known_.begin(), known_.end())));
}

void check_point_count(std::size_t count) {
  if (count > limits::runs)
    throw bad_input("the study has more than {} points.\nSplit it.", limits::runs);
}

}  // namespace gridcube::study
