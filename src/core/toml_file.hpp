#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <span>
#include <string>

#include "gridcube/core/settings.hpp"

namespace gridcube {

// A TOML file whose errors name the file and line.
class TomlFile {
 public:
  explicit TomlFile(const std::filesystem::path& path);
  TomlFile(std::filesystem::path path, std::string text);

  const toml::table& root() const { return root_; }
  std::string place(const toml::node& node) const;

  // A value as a user would type it in an option; an array is `[a,b]`.
  std::string text(const toml::node& node) const;

  template <class Parse>
  auto get(const toml::table& table, std::string_view key, Parse parse) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) throw bad_input("{}: this table needs `{}`.", place(table), key);
    const std::string value = text(*node);
    try {
      return parse(value);
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: {}", place(*node), key));
    }
  }

  void check_keys(const toml::table& table, std::span<const std::string_view> known) const;

  // The `[[key]]` tables, each checked to hold none but `known` keys, if any are given.
  std::vector<const toml::table*> tables(std::string_view key,
                                         std::span<const std::string_view> known) const;

  // Every value that a parameter names. Any other key is an error, unless the caller reads it.
  Settings settings(Parameters parameters, std::span<const std::string_view> read_elsewhere) const;

 private:
  std::filesystem::path path_;
  toml::table root_;
};

}  // namespace gridcube
