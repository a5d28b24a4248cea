#include "results/fingerprint.hpp"

#include <algorithm>
#include <cmath>

#include "core/digest.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube {
namespace {

// The longest first, since some end in others.
constexpr std::array unit_endings{std::pair{Unit::bytes_per_s, std::string_view("_bytes_per_s")},
                                  std::pair{Unit::per_s, std::string_view("_per_s")},
                                  std::pair{Unit::seconds, std::string_view("_s")},
                                  std::pair{Unit::bytes, std::string_view("_bytes")}};

std::string joined(std::string_view prefix, std::string_view name) {
  std::string key = std::string(prefix).append(name);
  std::ranges::replace(key, '-', '_');
  return key;
}

Value parse_plain_number(std::string_view text) {
  // A seed may be past what a double holds exactly.
  if (text.find_first_not_of("0123456789^") == std::string_view::npos)
    return parse_whole(text, 0, INT64_MAX);
  const double number = text.ends_with('%') ? parse_share(text) : parse_number(text);
  if (number != std::floor(number) || std::abs(number) > 0x1p53) return number;
  return static_cast<std::int64_t>(number);
}

}  // namespace

std::string parameter_key(std::string_view name, Unit unit) {
  std::string key = joined(parameter_prefix, name);
  for (const auto& [known, ending] : unit_endings) {
    if (known == unit && name != ending.substr(1)) key += ending;
  }
  return key;
}

std::string digest_key(std::string_view name) { return joined(digest_prefix, name); }

std::string_view ingredient_name(std::string_view key) {
  if (key.starts_with(digest_prefix)) return key.substr(digest_prefix.size());
  if (!key.starts_with(parameter_prefix)) return {};
  key.remove_prefix(parameter_prefix.size());
  for (const auto& [unit, ending] : unit_endings) {
    if (key.ends_with(ending)) return key.substr(0, key.size() - ending.size());
  }
  return key;
}

Value parameter_value(const std::string& text, Unit unit) {
  if (unit == Unit::none || text.find_first_of("([,") != std::string::npos) return text;
  try {
    if (unit == Unit::seconds) return to_seconds(parse_duration(text));
    if (unit == Unit::bytes) return parse_bytes(text);
    if (unit == Unit::bytes_per_s) return parse_bandwidth(text);
    if (unit == Unit::per_s) return parse_speed(text);
    return parse_plain_number(text);
  } catch (const Error&) {
    return text;
  }
}

std::string fingerprint(const Record& run, std::span<const std::string_view> ignored) {
  Texts lines{run.text("kind")};
  for (const Record::Field& field : run.fields()) {
    const std::string_view name = ingredient_name(field.key);
    if (name.empty() || field.value.index() == 0 || std::ranges::count(ignored, name) > 0) continue;
    lines.push_back(field.key + '=' + run.text(field.key));
  }
  std::ranges::sort(lines);
  std::string all;
  for (const std::string& line : lines) all.append(line).push_back('\0');
  return digest_of(all);
}

void add_fingerprint(Run& run, RunKind kind, const Record& ingredients) {
  run.provenance = Record(ingredients).include(run.provenance);
  const Value name = name_of(kind, run_kind_names);
  run.summary.set("kind", name)
      .set("fingerprint", fingerprint(Record(run.provenance).set("kind", name)));
}

}  // namespace gridcube
