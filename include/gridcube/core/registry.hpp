#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gridcube/core/error.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {

// Things that users choose by name, and that a plug-in may add to.
template <class Thing>
class Registry {
 public:
  struct Entry {
    std::string name;
    Thing thing;
  };

  Registry(std::initializer_list<Entry> built_in) : entries_(built_in) {}

  void add(std::string name, Thing thing) {
    for (const Entry& entry : entries_) {
      if (lower_case(entry.name) == lower_case(name)) {
        throw bad_input("the name {} is taken.\nRegister it under another.", quote(name));
      }
    }
    entries_.push_back({std::move(name), std::move(thing)});
  }

  Entry find(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const Entry& entry : entries_) names.emplace_back(entry.name);
    return entries_[choose(name, names)];
  }

  auto parser() const {
    return [this](std::string_view name) { return find(name); };
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

// Loads a shared library and calls its `extern "C" void gridcube_plugin()`, once.
void load_plugin(const std::filesystem::path& file);

struct Plugin {
  std::filesystem::path file;
  // Of its contents when it was loaded.
  std::string digest;
};

const std::vector<Plugin>& loaded_plugins();

// The options with which another gridcube process loads the same plug-ins, each led by a blank.
std::string plugin_options();

}  // namespace gridcube
