#include "core/toml_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/line_reader.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

struct Leaf {
  std::string key;
  const toml::node* node;
};

std::vector<Leaf> leaves_of(const toml::table& root) {
  std::vector<Leaf> leaves;
  std::vector<std::pair<std::string, const toml::table*>> pending{{"", &root}};
  while (!pending.empty()) {
    const auto [prefix, table] = pending.back();
    pending.pop_back();
    for (const auto& [name, node] : *table) {
      std::string key = prefix + std::string(name.str());
      if (node.is_table()) {
        pending.emplace_back(key + ".", node.as_table());
      } else {
        leaves.push_back({std::move(key), &node});
      }
    }
  }
  return leaves;
}

// The parser limits the nesting of values, but overflows its stack on that of a dotted key.
std::string with_shallow_keys(std::string text, const std::filesystem::path& path) {
  constexpr int most_parts = 1000;
  int line = 1;
  for (int dots = 0; const char letter : text) {
    line += letter == '\n' ? 1 : 0;
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    if (letter == '.' && ++dots == most_parts)
      throw bad_input("{}:{}: a key has more than {} parts.\nCheck that this is the right file.",
                      path.string(), line, most_parts);
  }
  return text;
}

void check_known(const TomlFile& file, const Leaf& leaf, std::span<const std::string_view> known) {
  if (std::ranges::find(known, leaf.key) != known.end()) return;
  throw bad_input("{}: the key {} is unknown.\n{}", file.place(*leaf.node), quote(leaf.key),
                  suggest(leaf.key, known));
}

}  // namespace

TomlFile::TomlFile(const std::filesystem::path& path) : TomlFile(path, read_text(path)) {}

TomlFile::TomlFile(std::filesystem::path path, std::string text) : path_(std::move(path)) {
  try {
    root_ = toml::parse(with_shallow_keys(std::move(text), path_));
  } catch (const toml::parse_error& error) {
    throw bad_input("{}:{}: this is not valid TOML. {}.", path_.string(), error.source().begin.line,
                    error.description());
  }
  if (root_.empty())
    throw bad_input("{} is empty.\nCheck that this is the right file.", path_.string());
}

std::string TomlFile::place(const toml::node& node) const {
  return fmt::format("{}:{}", path_.string(), node.source().begin.line);
}

std::string TomlFile::text(const toml::node& node) const {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_integer()) return fmt::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return fmt::to_string(node.as_floating_point()->get());
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  if (!node.is_array()) throw bad_input("{}: expected a number, text or a list.", place(node));
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(text(item));
  return fmt::format("[{}]", fmt::join(items, ","));
}

void TomlFile::check_keys(const toml::table& table, std::span<const std::string_view> known) const {
  for (const Leaf& leaf : leaves_of(table)) check_known(*this, leaf, known);
}

std::vector<const toml::table*> TomlFile::tables(std::string_view key,
                                                 std::span<const std::string_view> known) const {
  const toml::node* node = root_.at_path(key).node();
  if (node == nullptr) return {};
  if (!node->is_array_of_tables()) {
    throw bad_input("{}: write each {} as a [[{}]] table.", place(*node), key, key);
  }
  std::vector<const toml::table*> found;
  for (const toml::node& item : *node->as_array()) {
    found.push_back(item.as_table());
    if (!known.empty()) check_keys(*found.back(), known);
  }
  return found;
}

Settings TomlFile::settings(Parameters parameters,
                            std::span<const std::string_view> read_elsewhere) const {
  std::vector<std::string_view> known(read_elsewhere.begin(), read_elsewhere.end());
  for (const Parameter* parameter : parameters) {
    if (!parameter->scenario_key.empty()) known.push_back(parameter->scenario_key);
  }
  Settings settings;
  for (const Leaf& leaf : leaves_of(root_)) {
    check_known(*this, leaf, known);
    const auto found = std::ranges::find(parameters, leaf.key, &Parameter::scenario_key);
    if (found == parameters.end()) continue;
    const Parameter& parameter = **found;
    std::string value = text(*leaf.node);
    if (parameter.form == Parameter::Form::path) value = path_.parent_path() / value;
    if (leaf.node->is_array() && parameter.form != Parameter::Form::vector) {
      value = value.substr(1, value.size() - 2);
    }
    settings.set(parameter, value, fmt::format("{}: {}", place(*leaf.node), leaf.key));
  }
  return settings;
}

}  // namespace gridcube
