#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/line_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

using nlohmann::json;

std::string json_text(const json& value) {
  return value.is_number() ? value.dump() : value.get<std::string>();
}

double json_number(const json& value) {
  return value.is_string() ? parse_number(value.get<std::string>()) : value.get<double>();
}

std::int64_t json_count(const json& value) {
  return static_cast<std::int64_t>(std::clamp(json_number(value), 0.0, 1e15));
}

bool has(const json& object, const char* key) {
  return object.contains(key) && !object[key].is_null();
}

// An amount of time, operations or bytes.
double json_amount(const json& value) {
  const double amount = json_number(value);
  if (amount < 0) throw bad_input("{} is negative.\nUse 0 or more.", quote(value.dump()));
  return amount;
}

// Of a number, or of the numbers in an array. An absent one is 0.
Computation amounts(const json& profile, const char* key) {
  Computation sum;
  if (!has(profile, key)) return sum;
  // A number iterates as an array of itself.
  for (const json& entry : profile[key]) {
    sum.total += json_amount(entry);
    sum.critical = std::max(sum.critical, json_amount(entry));
  }
  return sum;
}

// What a profile asks of a job's nodes, however many they are.
struct Cost {
  double delay_s = 0;
  double flops_each = 0;
  double flops_shared = 0;
  // Given node by node, for `listed_nodes`.
  Computation listed;
  std::int64_t listed_nodes = 0;
  bool communicates = false;
  // The type of a part that gives neither a duration nor work.
  std::string unknown_type;

  void add(const Cost& part, double times) {
    delay_s += part.delay_s * times;
    flops_each += part.flops_each * times;
    flops_shared += part.flops_shared * times;
    listed.total += part.listed.total * times;
    listed.critical += part.listed.critical * times;
    listed_nodes = std::max(listed_nodes, part.listed_nodes);
    communicates = communicates || part.communicates;
    if (unknown_type.empty()) unknown_type = part.unknown_type;
  }

  Computation on(double nodes) const {
    return {flops_each * nodes + flops_shared + listed.total,
            flops_each + flops_shared / std::max(nodes, 1.0) + listed.critical};
  }
};

// Batsim has renamed its types twice, and its releases differ in case and underscores.
std::string plain_name(const json& name) {
  std::string plain = lower_case(name.get<std::string>());
  std::erase(plain, '_');
  if (plain.ends_with("profile")) plain.resize(plain.size() - std::string_view("profile").size());
  return plain;
}

class Profiles {
 public:
  explicit Profiles(const json& definitions) : definitions_(definitions) {}

  const Cost& cost_of(const std::string& name, int depth = 0) {
    if (const auto known = costs_.find(name); known != costs_.end()) return known->second;
    constexpr int deepest = 64;
    if (depth > deepest) {
      throw bad_input(
          "the profile {} contains itself, or lies over {} sequences deep.\nFlatten its `seq`.",
          quote(name), deepest);
    }
    Cost cost = work_out(definitions_.at(name), depth);
    return costs_[name] = std::move(cost);
  }

 private:
  Cost work_out(const json& profile, int depth) {
    const std::string type = plain_name(profile.at("type"));
    const auto is = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::count(names, type) > 0;
    };
    if (is({"delay"})) return {.delay_s = json_amount(profile.at("delay"))};
    if (is({"composed", "sequentialcomposition"})) return sequence(profile, depth);

    const bool is_listed = is({"parallel", "paralleltask", "ptask", "msgpar"});
    const bool is_shared = is({"parallelhomogeneoustotal", "msgparhgtot"});
    if (!is_listed && !is_shared &&
        !is({"parallelhomogeneous", "paralleltaskhomogeneous", "ptaskhomogeneous", "msgparhg"}))
      return {.unknown_type = profile["type"].get<std::string>()};

    Cost cost{.communicates = amounts(profile, "com").total > 0};
    const Computation flops = amounts(profile, "cpu");
    if (is_listed) {
      cost.listed = flops;
      cost.listed_nodes = has(profile, "cpu") ? std::ssize(profile["cpu"]) : 0;
    } else {
      (is_shared || spreads(profile) ? cost.flops_shared : cost.flops_each) = flops.total;
    }
    return cost;
  }

  Cost sequence(const json& profile, int depth) {
    // `nb` is its name in the first releases.
    const char* key = has(profile, "repeat") ? "repeat" : "nb";
    const double times = has(profile, key) ? json_amount(profile[key]) : 1;
    Cost cost;
    for (const json& part : profile.at("seq")) cost.add(cost_of(json_text(part), depth + 1), times);
    return cost;
  }

  static bool spreads(const json& profile) {
    if (!has(profile, "generation_strategy")) return false;
    const json& strategy = profile["generation_strategy"];
    if (plain_name(strategy) == "definedamountsspreaduniformly") return true;
    if (plain_name(strategy) == "definedamountsusedforeachvalue") return false;
    throw bad_input(
        "the generation_strategy {} is unknown.\nUse DefinedAmountsUsedForEachValue or "
        "DefinedAmountsSpreadUniformly.",
        quote(json_text(strategy)));
  }

  const json& definitions_;
  std::map<std::string, Cost> costs_;
};

struct Omissions {
  std::set<std::string> job_keys;
  std::int64_t communicating = 0;
  std::int64_t stopped = 0;

  void add_to(Notes& notes) const {
    if (!job_keys.empty())
      notes.push_back(fmt::format("keys of jobs ignored: {}", fmt::join(job_keys, ", ")));
    note_count(notes, "jobs whose communication is ignored", communicating);
    note_count(notes, "delays cut short by their walltime", stopped);
  }
};

void add_batsim_job(Trace& trace, const json& entry, Profiles& profiles, Omissions& omissions) {
  const Cost& cost = profiles.cost_of(json_text(entry.at("profile")));
  if (!cost.unknown_type.empty()) {
    ++trace.skipped[fmt::format("a profile of type {}", quote(cost.unknown_type))];
    return;
  }
  constexpr auto used_keys =
      std::to_array<std::string_view>({"id", "subtime", "res", "profile", "walltime", "user"});
  constexpr std::size_t most_named = 20;
  for (const auto& item : entry.items()) {
    if (std::ranges::count(used_keys, item.key()) == 0 && omissions.job_keys.size() < most_named)
      omissions.job_keys.insert(quote(item.key()));
  }
  const std::int64_t width = json_count(entry.at("res"));
  if (cost.listed_nodes != 0 && cost.listed_nodes != width) {
    throw bad_input("the job has {} nodes, but its profile lists `cpu` for {}.\nMake them agree.",
                    width, cost.listed_nodes);
  }
  const double walltime_s =
      has(entry, "walltime") ? std::max(json_number(entry["walltime"]), 0.0) : 0;
  const bool is_stopped = walltime_s > 0 && cost.delay_s > walltime_s;
  const Computation computation = cost.on(static_cast<double>(width));
  if (!std::isfinite(computation.total))
    throw bad_input("the job's work overflows.\nCheck its profile's `cpu` and `repeat`.");
  omissions.stopped += is_stopped ? 1 : 0;
  omissions.communicating += cost.communicates ? 1 : 0;
  add_if_usable(trace, {.id = json_text(entry.at("id")),
                        .submit = from_seconds(json_number(entry.at("subtime"))),
                        .run = from_seconds(is_stopped ? walltime_s : cost.delay_s),
                        .limit = from_seconds(walltime_s),
                        .width = width,
                        .user = has(entry, "user") ? json_text(entry["user"]) : "",
                        .computation = computation});
}

// Without the library's `[json.exception...]`.
std::string_view cause_of(const json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find("] ") + 2);
}

}  // namespace

Trace read_batsim(const std::filesystem::path& file, std::int64_t limit) {
  const std::string text = read_text(file);
  Trace trace{.checksum = checksum_of(text)};
  std::string place = file.string();
  try {
    const json root = json::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (has(root, "nb_res")) trace.nodes = json_count(root["nb_res"]);
    Profiles profiles(root.at("profiles"));
    Omissions omissions;
    for (std::int64_t position = 0; const json& job : root.at("jobs")) {
      if (std::ssize(trace.jobs) == limit) break;
      place = fmt::format("{}: jobs[{}]", file.string(), position++);
      add_batsim_job(trace, job, profiles, omissions);
    }
    omissions.add_to(trace.notes);
  } catch (const json::exception& error) {
    throw bad_input(
        "{}: {}.\nA Batsim workload has `jobs` with id, subtime, res and profile, and `profiles`.",
        place, cause_of(error));
  } catch (const Error& error) {
    throw error.at(place);
  }
  return trace;
}

}  // namespace gridcube
