#include <nlohmann/json.hpp>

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

void add_batsim_job(Trace& trace, const json& job, const json& profiles) {
  const json& profile = profiles.at(json_text(job.at("profile")));
  const std::string type = lower_case(profile.at("type").get<std::string>());
  if (type != "delay" && type != "delayprofile") {
    ++trace.skipped["a profile that gives no duration"];
    return;
  }
  add_if_usable(trace, {.id = json_text(job.at("id")),
                        .submit = from_seconds(json_number(job.at("subtime"))),
                        .run = from_seconds(json_number(profile.at("delay"))),
                        .limit = from_seconds(
                            has(job, "walltime") ? std::max(json_number(job["walltime"]), 0.0) : 0),
                        .width = json_count(job.at("res")),
                        .user = has(job, "user") ? json_text(job["user"]) : ""});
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
    const json& profiles = root.at("profiles");
    for (std::int64_t position = 0; const json& job : root.at("jobs")) {
      if (std::ssize(trace.jobs) == limit) break;
      place = fmt::format("{}: jobs[{}]", file.string(), position++);
      add_batsim_job(trace, job, profiles);
    }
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
