// Turns a result into its summary and tables.
#include <algorithm>
#include <numeric>

#include "gridcube/balance/parameters.hpp"
#include "gridcube/balance/scenario.hpp"
#include "gridcube/core/quantity.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::balance {
namespace {

Column id_column(const Workload& workload) {
  if (!workload.ids.empty()) return name_column("id", workload.ids);
  Integers numbers(workload.tasks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return {"id", "", std::move(numbers)};
}

Table task_table(const Workload& workload, const Result& result) {
  const std::vector<Completion>& done = result.completions;
  Table table{"tasks", {}};
  auto& columns = table.columns;
  columns.push_back(id_column(workload));
  columns.push_back(column_of("submit_s", "s", workload.tasks,
                              [](const auto& task) { return to_seconds(task.submit); }));
  columns.push_back(
      column_of("start_s", "s", done, [](const auto& task) { return to_seconds(task.start); }));
  columns.push_back(
      column_of("finish_s", "s", done, [](const auto& task) { return to_seconds(task.finish); }));
  columns.push_back(column_of("pe", "", done, &Completion::pe));
  columns.push_back(column_of("moves", "", done, &Completion::moves));
  columns.push_back(
      column_of("instructions", "instructions", workload.tasks, &TaskSpec::instructions));
  columns.push_back(column_of("home", "", workload.tasks, &TaskSpec::home));
  if (result.heartbeat > Duration{})
    columns.push_back(column_of("reruns", "", done, &Completion::reruns));
  return table;
}

Table pe_table(const Grid& grid, const Result& result) {
  std::vector<PeId> pes(grid.pes());
  std::iota(pes.begin(), pes.end(), 0);
  Integers tasks(grid.pes());
  std::vector<Duration> busy(grid.pes());
  for (const Completion& task : result.completions) {
    ++tasks[task.pe];
    busy[task.pe] += task.finish - task.start;
  }
  return {
      "pes",
      {column_of("pe", "", pes, std::identity{}),
       column_of("cluster", "", pes, [&](PeId pe) { return grid.group_of(Level::cluster, pe); }),
       column_of("network", "", pes, [&](PeId pe) { return grid.group_of(Level::network, pe); }),
       {"speed", "instructions/s", grid.speeds},
       {"tasks", "", tasks},
       column_of("busy_s", "s", busy, to_seconds),
       column_of("messages_received", "", result.messages, &MessageCounts::received),
       column_of("messages_sent", "", result.messages, &MessageCounts::sent)}};
}

Table load_table(const std::vector<LoadSample>& loads) {
  return {
      "loads",
      {column_of("time_s", "s", loads, [](const auto& sample) { return to_seconds(sample.time); }),
       column_of("pe", "", loads, &LoadSample::pe),
       column_of("load_s", "s", loads, &LoadSample::load_s)}};
}

Table event_table(const std::vector<Incident>& incidents) {
  Texts actions;
  for (const Incident& incident : incidents)
    actions.push_back(name_of(incident.action, action_names));
  return {"events",
          {column_of("time_s", "s", incidents,
                     [](const auto& incident) { return to_seconds(incident.time); }),
           column_of("pe", "", incidents, &Incident::pe),
           {"action", "", actions}}};
}

void summarise_tasks(Record& summary, const Workload& workload, const Result& result) {
  summary.set("tasks", std::ssize(workload.tasks))
      .set("skipped", count(workload.skipped))
      .set("skipped_reasons", describe(workload.skipped))
      .set("input_notes", describe(workload.notes))
      .set("completed", result.completed)
      .set("reruns", result.reruns)
      .set("duplicates", result.duplicates)
      .set("failures", result.failures)
      .set("takeovers", result.traffic.takeovers)
      .set("mean_response_s", result.mean_response_s)
      .set("p99_response_s", result.p99_response_s)
      .set("makespan_s", result.makespan_s)
      .set("utilization", result.utilization);
}

void summarise_traffic(Record& summary, const Result& result) {
  const Traffic& traffic = result.traffic;
  summary.set("reports", traffic.reports)
      .set("messages", traffic.messages)
      .set("busiest_pe_messages",
           std::ranges::max(result.messages, {}, &MessageCounts::received).received)
      .set("migrations", traffic.all_migrations())
      .set("internetwork_migrations", traffic.migrations[Level::cluster])
      .set("intercluster_migrations", traffic.migrations[Level::grid])
      .set("intercluster_bytes", traffic.task_bytes[Level::grid] + traffic.note_bytes[Level::grid])
      .set("comm_cost_s", traffic.in_transit.seconds())
      .set("cluster_escalations", traffic.escalations[Level::cluster])
      .set("grid_escalations", traffic.escalations[Level::grid]);
}

void summarise_model(Record& summary, const Scenario& scenario, const Timing& timing) {
  const Grid& grid = scenario.grid;
  const bool wall = timing.clock == Clock::wall;
  const bool free_links = std::ranges::all_of(grid.links.values, &Link::is_free);
  summary.set("work", wall ? name_of(timing.effort, effort_names) : "charged")
      .set("time_scale", wall ? Value{timing.scale} : Value{})
      .set("links", wall && free_links ? "real" : "modelled")
      .set("routes", scenario.partition ? scenario.partition->platform().topology.name : "levels")
      .set("estimate_error", scenario.estimate_error)
      .set("order", name_of(scenario.order, order_names))
      .set("period_s", to_seconds(scenario.tuning.period))
      .set("tolerance", scenario.tuning.tolerance)
      .set("min_speed_per_s", std::ranges::min(grid.speeds))
      .set("max_speed_per_s", std::ranges::max(grid.speeds));
  for (const Level level : group_levels) {
    const Link& link = grid.links[level];
    const std::string name = name_of(level, level_names);
    summary.set(name + "_latency_s", to_seconds(link.latency))
        .set(name + "_bandwidth_bytes_per_s", link.bytes_per_s);
  }
}

}  // namespace

Run to_run(const World& world, const Scenario& scenario, const Result& result) {
  if (!world.is_root()) return {};
  Run run = label_run(world, result.timing.clock, result.ranks_used, scenario.seed, result.wall);
  run.summary.set("policy", result.policy)
      .set("grid", scenario.grid.describe())
      .set("pes", scenario.grid.pes());
  summarise_tasks(run.summary, scenario.workload, result);
  summarise_traffic(run.summary, result);
  summarise_model(run.summary, scenario, result.timing);
  if (result.heartbeat > Duration{}) run.summary.set("heartbeat_s", to_seconds(result.heartbeat));
  if (result.distortion_percent) run.summary.set("distortion_percent", *result.distortion_percent);
  if (result.gain_percent) run.summary.set("gain_percent", *result.gain_percent);
  if (const auto checksum = scenario.workload.checksum) {
    run.provenance.set("workload_crc32", fmt::format("{:08x}", *checksum));
  }
  run.provenance.set(parameter_key(parameter::policy), result.policy)
      .set(parameter_key(parameter::grid), scenario.grid.describe());
  run.tables.push_back(task_table(scenario.workload, result));
  run.tables.push_back(pe_table(scenario.grid, result));
  run.tables.push_back(load_table(result.loads));
  if (!result.incidents.empty()) run.tables.push_back(event_table(result.incidents));
  return run;
}

}  // namespace gridcube::balance
