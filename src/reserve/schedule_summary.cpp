// The figures and tables of a schedule.
#include <algorithm>
#include <cmath>

#include "gridcube/core/text.hpp"
#include "reserve/config.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::reserve {
namespace {

struct Waits {
  DurationSum sum;
  std::int64_t jobs = 0;

  void add(Duration wait) {
    sum += wait;
    ++jobs;
  }
  std::optional<double> mean_s() const {
    return jobs > 0 ? std::optional{sum.seconds() / static_cast<double>(jobs)} : std::nullopt;
  }
};

void summarise_waits(Record& summary, const DemandList& list, const ScheduleFigures& figures) {
  summary.set("sum_wait_s", figures.sum_wait_s)
      .set("mean_wait_s", figures.mean_wait_s)
      .set("max_wait_s", figures.max_wait_s)
      .set("mean_bounded_slowdown", figures.mean_bounded_slowdown)
      .set("best_effort_mean_wait_s", figures.best_effort_mean_wait_s)
      .set("reserved_mean_wait_s", figures.reserved_mean_wait_s)
      .set("rejected_mean_wait_s", figures.rejected_mean_wait_s)
      .set("recorded_mean_wait_s", list.recorded_mean_wait_s)
      .set("makespan_s", figures.makespan_s)
      .set("utilization", figures.utilization);
}

void summarise_rules(Record& summary, const Config& config, const Result& result) {
  const Facility& facility = config.facility;
  summary.set("work", config.clock == Clock::wall ? "sleep" : "charged")
      .set("policy", name_of(facility.discipline, discipline_names))
      .set("placement", name_of(facility.rules.placement, placement_names))
      .set("shifting", facility.rules.shifts);
  if (result.unreserved) {
    summary.set("reserved", config.reserving.share)
        .set("notice_s", to_seconds(config.reserving.notice))
        .set("flexibility", config.reserving.flexibility)
        .set("unreserved_mean_wait_s", result.unreserved->mean_wait_s)
        .set("unreserved_mean_bounded_slowdown", result.unreserved->mean_bounded_slowdown)
        .set("unreserved_utilization", result.unreserved->utilization);
  }
  if (result.time_scale)
    summary.set("time_scale", result.time_scale)
        .set("mean_start_delay_s", result.mean_start_delay_s);
}

void summarise_reservations(Record& summary, const DemandList& list, std::span<const Fate> fates) {
  std::int64_t accepted = 0;
  std::int64_t rejected = 0;
  std::int64_t shifts = 0;
  std::int64_t restarts = 0;
  double rejected_node_seconds = 0;
  std::optional<double> expected_violations;
  for (std::size_t job = 0; job < fates.size(); ++job) {
    const Demand& demand = list.demands[job];
    const Fate& fate = fates[job];
    if (demand.reserved && demand.jobs > 0) ++(fate.accepted ? accepted : rejected);
    if (!fate.accepted) rejected_node_seconds += to_seconds(demand.limit) * demand.nodes;
    if (fate.success_probability)
      expected_violations = expected_violations.value_or(0) + 1 - *fate.success_probability;
    shifts += fate.shifts;
    restarts += fate.restarts;
  }
  summary.set("accepted", accepted)
      .set("rejected", rejected)
      .set("rejected_node_hours", rejected_node_seconds / 3600)
      .set("shifts", shifts)
      .set("violations", std::ranges::count(fates, State::violated, &Fate::state))
      .set("expected_violations", expected_violations)
      .set("restarts", restarts)
      .set("killed", std::ranges::count(fates, State::killed, &Fate::state));
}

double seconds_or_nan(Time time) { return time >= end_of_time ? NAN : to_seconds(time); }

// `0 4-6`.
std::string node_list(std::span<const NodeRange> ranges) {
  std::string text;
  for (const NodeRange range : ranges) {
    if (!text.empty()) text += ' ';
    text += fmt::format_int(range.first).c_str();
    if (range.end - range.first > 1)
      text.append("-").append(fmt::format_int(range.end - 1).c_str());
  }
  return text;
}

// The paper's product over the reservations of one request, for each of its jobs.
Numbers request_probabilities(const DemandList& list, std::span<const Fate> fates) {
  Numbers chances;
  for (std::size_t first = 0; first < fates.size(); first = chances.size()) {
    double product = 1;
    for (const Fate& fate : fates.subspan(first, list.demands[first].jobs))
      product *= fate.success_probability.value_or(NAN);
    chances.insert(chances.end(), list.demands[first].jobs, product);
  }
  return chances;
}

Table job_table(const DemandList& list, std::span<const Fate> fates) {
  Table table{"jobs", {}};
  const auto add = [&](const char* name, const char* unit, const auto& rows, auto field) {
    table.columns.push_back(column_of(name, unit, rows, field));
  };
  const auto& demands = list.demands;
  table.columns.push_back(name_column("id", list.ids));
  add("submit_s", "s", demands, [](const Demand& job) { return to_seconds(job.submit); });
  add("start_s", "s", fates, [](const Fate& job) { return seconds_or_nan(job.start); });
  add("finish_s", "s", fates, [](const Fate& job) { return seconds_or_nan(job.finish); });
  add("nodes", "", demands, &Demand::nodes);
  add("accepted", "", fates, &Fate::accepted);
  add("reserved", "", demands, &Demand::reserved);
  add("state", "", fates, [](const Fate& job) { return name_of(job.state, state_names); });
  add("node_list", "", fates, [](const Fate& job) { return node_list(job.nodes); });
  table.columns.push_back(name_column("user", list.users));
  add("limit_s", "s", demands, [](const Demand& job) { return to_seconds(job.limit); });
  add("earliest_s", "s", demands,
      [](const Demand& job) { return to_seconds(job.window.earliest); });
  add("latest_s", "s", demands,
      [](const Demand& job) { return seconds_or_nan(job.window.latest); });
  add("first_booked_s", "s", fates,
      [](const Fate& job) { return seconds_or_nan(job.first_booked); });
  add("shifts", "", fates, &Fate::shifts);
  add("success_probability", "", fates,
      [](const Fate& job) { return job.success_probability.value_or(NAN); });
  table.columns.push_back({"request_success_probability", "", request_probabilities(list, fates)});
  return table;
}

}  // namespace

ScheduleFigures figures_of(const DemandList& list, std::span<const Fate> fates) {
  Waits all;
  Waits best_effort;
  Waits reserved;
  Waits rejected;
  double slowdowns = 0;
  double node_seconds = 0;
  Time first = never;
  Time last{};
  Duration longest{};
  for (std::size_t job = 0; job < fates.size(); ++job) {
    const Demand& demand = list.demands[job];
    const Fate& fate = fates[job];
    first = std::min(first, demand.submit);
    if (fate.start == never) continue;
    // A reservation is not waiting before the start that it asked for.
    const Duration wait = fate.start - demand.window.earliest;
    all.add(wait);
    (!demand.reserved ? best_effort : fate.accepted ? reserved : rejected).add(wait);
    longest = std::max(longest, wait);
    const double run_s = to_seconds(fate.finish - fate.start);
    constexpr double shortest_counted_s = 10;
    slowdowns += std::max(1.0, (to_seconds(wait) + run_s) / std::max(run_s, shortest_counted_s));
    const Duration counted = fate.finish - std::clamp(list.complete_from, fate.start, fate.finish);
    node_seconds += to_seconds(counted) * demand.nodes;
    last = std::max(last, fate.finish);
  }
  const double makespan_s = to_seconds(std::max(last, first) - first);
  const double counted_s = to_seconds(last - std::max(first, list.complete_from));
  return {.sum_wait_s = all.sum.seconds(),
          .max_wait_s = to_seconds(longest),
          .mean_wait_s = all.mean_s(),
          .mean_bounded_slowdown = all.jobs > 0
                                       ? std::optional{slowdowns / static_cast<double>(all.jobs)}
                                       : std::nullopt,
          .best_effort_mean_wait_s = best_effort.mean_s(),
          .reserved_mean_wait_s = reserved.mean_s(),
          .rejected_mean_wait_s = rejected.mean_s(),
          .makespan_s = makespan_s,
          .utilization = counted_s > 0 ? node_seconds / counted_s / list.nodes : 0.0};
}

Run to_run(const World& world, const Config& config, const Result& result) {
  const DemandList& list = result.list;
  const int ranks = config.clock == Clock::wall ? world.size() : 1;
  Run run = label_run(world, config.clock, ranks, config.facility.seed, result.wall);
  summarise_rules(run.summary, config, result);
  run.summary.set("nodes", list.nodes)
      .set("jobs", std::ssize(result.fates))
      .set("skipped", count(list.skipped))
      .set("skipped_reasons", describe(list.skipped))
      .set("input_notes", describe(list.notes));
  summarise_waits(run.summary, list, figures_of(list, result.fates));
  summarise_reservations(run.summary, list, result.fates);
  run.provenance.set(parameter_key(parameter::nodes), list.nodes);
  if (list.checksum) run.provenance.set("workload_crc32", fmt::format("{:08x}", *list.checksum));
  run.tables.push_back(job_table(list, result.fates));
  return run;
}

}  // namespace gridcube::reserve
