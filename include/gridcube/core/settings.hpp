#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gridcube/core/error.hpp"

namespace gridcube {

// What a setting's value is stored as.
enum class Unit { none, number, seconds, bytes, bytes_per_s, per_s };

// The one definition of a setting: its option, its scenario key and its recorded attribute.
struct Parameter {
  enum class Form {
    sweep,   // a comma list or a range `1..30` makes one run for each value
    vector,  // sweeps too, but `[a,b]` is one value, with an item for each member
    list,    // a comma list that the subject reads itself, to compare the runs
    single,  // taken as typed
    path,    // taken as typed; in a scenario file, relative to that file
    paths,   // any number of files, each a word of its own
    flag,
  };

  std::string_view name;
  std::string_view scenario_key;
  std::string_view fallback;
  std::string_view help;
  Form form = Form::sweep;
  Unit unit = Unit::none;

  constexpr bool names_files() const { return form == Form::path || form == Form::paths; }
  constexpr bool sweeps() const { return form == Form::sweep || form == Form::vector; }
};

using Parameters = std::span<const Parameter* const>;

inline constexpr Parameter seed_parameter{
    "seed",      "seed", "1", "Seed of all chance; 1..30 makes paired runs", Parameter::Form::sweep,
    Unit::number};

// A setting that keeps its place in the file, for errors that show only when it is read.
struct Placed {
  std::string text;
  std::string place;

  template <class Parse>
  auto read(Parse parse) const {
    try {
      return parse(text);
    } catch (const Error& error) {
      throw error.at(place);
    }
  }
};

// What the user asked for, still as text, with where each value came from.
class Settings {
 public:
  // `origin` leads any error about the value; it defaults to the option's name.
  Settings& set(const Parameter& parameter, std::string text, std::string origin = {});
  Settings& set_paths(const Parameter& parameter, std::vector<std::string> paths);
  Settings& unset(const Parameter& parameter);
  void override_with(const Settings& stronger);

  bool has(const Parameter& parameter) const { return given_.contains(parameter.name); }
  // Several paths are joined as for a shell.
  std::string text(const Parameter& parameter) const;
  // What `set` gave is one path.
  std::vector<std::string> paths(const Parameter& parameter) const;

  template <class Parse>
  auto get(const Parameter& parameter, Parse parse) const {
    try {
      return parse(text(parameter));
    } catch (const Error& error) {
      throw error.at(origin(parameter));
    }
  }

  template <class Parse>
  auto require(const Parameter& parameter, Parse parse) const {
    if (text(parameter).empty())
      throw bad_input("--{} is needed.\nAdd --help to see the usage.", parameter.name);
    return get(parameter, parse);
  }

  bool flag(const Parameter& parameter) const;

  // Empty unless the user gave a value.
  template <class Parse>
  auto find(const Parameter& parameter, Parse parse) const {
    return has(parameter) ? std::optional{get(parameter, parse)} : std::nullopt;
  }

  template <class Parse>
  auto list(const Parameter& parameter, Parse parse) const {
    return get(parameter, [&](std::string_view values) {
      std::vector<decltype(parse(values))> parsed;
      for (const std::string& value : expand(values)) parsed.push_back(parse(value));
      return parsed;
    });
  }

  std::uint64_t seed() const;

  // Throws if the user gave `parameter`, which would have no effect because of `reason`.
  void refuse(const Parameter& parameter, std::string_view reason) const;

  // A comma list, with its ranges written out.
  static std::vector<std::string> expand(std::string_view values);

  // One copy for each combination of swept values. The last parameter varies fastest.
  std::vector<Settings> sweep(Parameters parameters) const;

 private:
  struct Given {
    std::string text;
    std::string origin;
    std::vector<std::string> paths;
  };

  std::string origin(const Parameter& parameter) const;

  std::map<std::string_view, Given> given_;
};

}  // namespace gridcube
