#include "report/run_groups.hpp"

#include <algorithm>
#include <set>

#include "gridcube/core/grouping.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::report {
namespace {

bool differ_in(const Runs& runs, std::string_view key) {
  return std::ranges::any_of(
      runs, [&](const StoredRun* run) { return run->attributes[key] != runs[0]->attributes[key]; });
}

bool differ_within(const std::vector<Runs>& groups, std::string_view key) {
  return std::ranges::any_of(groups, [&](const Runs& group) { return differ_in(group, key); });
}

Texts keys_led_by(std::string_view prefix, const Runs& runs,
                  std::span<const std::string_view> ignored) {
  Texts keys;
  std::set<std::string_view> seen{"parameter_clock"};
  for (const StoredRun* run : runs) {
    for (const Record::Field& field : run->attributes.fields()) {
      if (field.key.starts_with(prefix) && seen.insert(field.key).second &&
          std::ranges::count(ignored, ingredient_name(field.key)) == 0)
        keys.push_back(field.key);
    }
  }
  return keys;
}

// Like `latency 5ms`, `no shift` or `machine #1a2b3c4d`.
std::string describe(const Record& run, const std::string& key) {
  if (!run.has(key)) return {};
  std::string name(ingredient_name(key));
  if (name.empty()) return fmt::format("{} {}", key, run.text(key));
  const std::string typed = run.text("option_" + name);
  std::ranges::replace(name, '_', ' ');
  if (key.starts_with(digest_prefix)) return fmt::format("{} #{:.8}", name, run.text(key));
  const bool is_number = !std::holds_alternative<std::string>(run[key]);
  if (is_number && typed == "true") return name;
  if (run[key] == Value{0} && (typed.empty() || typed == "false")) return {};
  const bool was_a_list =
      typed.find(',') != std::string::npos || typed.find("..") != std::string::npos;
  return fmt::format("{} {}", name,
                     is_number && !typed.empty() && !was_a_list ? typed : run.text(key));
}

}  // namespace

Runs all_of(std::span<const StoredRun> runs) {
  Runs all;
  for (const StoredRun& run : runs) all.push_back(&run);
  return all;
}

Runs runs_of_kind(const Runs& runs, std::initializer_list<RunKind> kinds) {
  Runs found;
  std::ranges::copy_if(runs, std::back_inserter(found), [&](const StoredRun* run) {
    return std::ranges::any_of(kinds,
                               [&](RunKind kind) { return is_of_kind(run->attributes, kind); });
  });
  return found;
}

Runs runs_with(const Runs& runs, std::string_view attribute) {
  Runs found;
  std::ranges::copy_if(runs, std::back_inserter(found),
                       [&](const StoredRun* run) { return run->attributes.has(attribute); });
  return found;
}

std::vector<Runs> group_runs(const Runs& runs,
                             const std::function<std::string(const Record&)>& key) {
  return group_by(runs, [&](const StoredRun* run) { return key(run->attributes); });
}

Numbers values_of(const Runs& runs, std::string_view key) {
  Numbers values;
  for (const StoredRun* run : runs_with(runs, key)) values.push_back(run->attributes.number(key));
  return values;
}

Differences::Differences(const Runs& runs, std::vector<std::string_view> ignored)
    : ignored_(std::move(ignored)) {
  const std::vector<Runs> by_clock =
      group_runs(runs, [](const Record& run) { return run.text("clock"); });
  for (const std::string& key : keys_led_by(parameter_prefix, runs, ignored_)) {
    if (differ_in(runs, key)) keys_.push_back(key);
    if (differ_within(by_clock, key)) named_.push_back(key);
  }
  const auto by_name = [&](std::string_view further) {
    return group_runs(runs, [&](const Record& run) {
      return fmt::format("{}\n{}\n{}", run.text("clock"), name(run), run.text(further));
    });
  };
  const auto add = [&](const std::string& key) {
    keys_.push_back(key);
    named_.push_back(key);
  };
  Texts others = keys_led_by(digest_prefix, runs, ignored_);
  others.emplace_back("processor");
  for (const std::string& key : others) {
    if (differ_in(runs, key) && differ_within(by_name("kind"), key)) add(key);
  }
  // A curve may grow across hosts, but the same ranks on other hosts are another measurement.
  std::vector<Runs> same_ranks = by_name("ranks");
  std::erase_if(same_ranks,
                [](const Runs& same) { return same[0]->attributes.text("clock") != "wall"; });
  splits_by_hosts_ = differ_within(same_ranks, "hosts");
  if (splits_by_hosts_) add("hosts");
}

std::string Differences::identity(const Record& run) const {
  const bool by_hosts = splits_by_hosts_ && run.text("clock") == "wall";
  return fmt::format("{} {} {} {}", fingerprint(run, ignored_), run.text("clock"),
                     run.text("processor"), by_hosts ? run.text("hosts") : "");
}

std::vector<Runs> Differences::groups(const Runs& runs) const {
  return group_runs(runs, [&](const Record& run) { return identity(run); });
}

std::string Differences::name(const Record& run) const {
  std::string name;
  for (const std::string& key : named_) {
    const std::string part = describe(run, key);
    if (!part.empty()) name += (name.empty() ? "" : ", ") + part;
  }
  return name;
}

Differences curve_differences(const Runs& runs) {
  return {runs,
          {"seed", "nodes", "repeat", "no_baseline", "no_tolerance", "no_diagnosis", "what_if",
           "timeline", "recording", "startup", "merge", "own_files"}};
}

}  // namespace gridcube::report
