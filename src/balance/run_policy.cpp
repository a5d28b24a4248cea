// Turns what a run left into its summary and tables.
#include <algorithm>

#include <numeric>

#include "balance/distortion.hpp"
#include "gridcube/balance/parameters.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::balance {
namespace {

Column id_column(const Workload& workload) {
  if (!workload.ids.empty()) return name_column("id", workload.ids);
  Integers numbers(workload.tasks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return {"id", "", std::move(numbers)};
}

Table task_table(const Workload& workload, const std::vector<Completion>& done) {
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
  return table;
}

Table pe_table(const Grid& grid, const History& history) {
  std::vector<PeId> pes(grid.pes());
  std::iota(pes.begin(), pes.end(), 0);
  Integers tasks(grid.pes());
  std::vector<Duration> busy(grid.pes());
  for (const Completion& task : history.completions) {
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
       {"messages_received", "", history.messages_received}}};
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

void summarise_tasks(Record& summary, const Scenario& scenario, const History& history) {
  const Workload& workload = scenario.workload;
  DurationSum response;
  DurationSum busy;
  Numbers responses_s;
  responses_s.reserve(workload.tasks.size());
  Time first = never;
  Time last{};
  for (const Completion& task : history.completions) {
    const Time submit = workload.tasks[task.index].submit;
    response += task.finish - submit;
    responses_s.push_back(to_seconds(task.finish - submit));
    busy += task.finish - task.start;
    first = std::min(first, submit);
    last = std::max(last, task.finish);
  }
  const double makespan_s = to_seconds(last - first);
  summary.set("tasks", std::ssize(workload.tasks))
      .set("skipped", count(workload.skipped))
      .set("skipped_reasons", describe(workload.skipped))
      .set("input_notes", describe(workload.notes))
      .set("completed", std::ssize(history.completions))
      .set("reruns", history.reruns)
      .set("duplicates", history.duplicates)
      .set("failures", std::ranges::count(history.incidents, Action::fail, &Incident::action))
      .set("takeovers", history.traffic.takeovers)
      .set("mean_response_s", response.seconds() / static_cast<double>(workload.tasks.size()))
      .set("p99_response_s", quantile(std::move(responses_s), 0.99))
      .set("makespan_s", makespan_s)
      .set("utilization", makespan_s > 0 ? busy.seconds() / makespan_s / scenario.grid.pes() : 0.0);
}

void summarise_traffic(Record& summary, const History& history) {
  const Traffic& traffic = history.traffic;
  const auto& migrations = traffic.migrations.values;
  summary.set("reports", traffic.reports)
      .set("messages", traffic.messages)
      .set("busiest_pe_messages", std::ranges::max(history.messages_received))
      .set("migrations", std::accumulate(migrations.begin(), migrations.end(), std::int64_t{}))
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

Tuning default_tuning(const Grid& grid, const Workload& workload) {
  Tuning tuning{.tolerance = parse_number(parameter::tolerance.fallback)};
  Numbers lengths_s;
  const double mean_speed = grid.total_speed() / grid.pes();
  for (const TaskSpec& task : workload.tasks) {
    lengths_s.push_back(task.instructions / mean_speed);
    tuning.tasks_enter_at_root = tuning.tasks_enter_at_root || task.home == no_home;
  }
  const double mean_s = estimate_mean(lengths_s).mean;
  tuning.mean_task = from_seconds(mean_s);
  // Short against the typical task, but where a few long tasks hold most of the work, not so short
  // that reports about the rest swamp the run.
  const double period_s = std::max(quantile(std::move(lengths_s), 0.5) / 4, mean_s / 50);
  tuning.period = std::max<Duration>(from_seconds(std::min(period_s, limits::delay_seconds)),
                                     std::chrono::microseconds{100});
  return tuning;
}

Run run_policy(World& world, const Scenario& scenario, std::string_view policy, Timing timing) {
  const History history = simulate(world, scenario, policy, timing);
  if (!world.is_root()) return {};

  Run run = label_run(world, timing.clock, history.ranks_used, scenario.seed, history.outcome.wall);
  run.summary.set("policy", policies().find(policy).name)
      .set("grid", scenario.grid.describe())
      .set("pes", scenario.grid.pes());
  summarise_tasks(run.summary, scenario, history);
  summarise_traffic(run.summary, history);
  summarise_model(run.summary, scenario, timing);
  if (history.heartbeat > Duration{}) run.summary.set("heartbeat_s", to_seconds(history.heartbeat));
  if (timing.clock == Clock::wall && scenario.real_tasks == nullptr) {
    run.summary.set("distortion_percent",
                    100 * measured_distortion(scenario.workload, history.completions));
  }
  if (const auto checksum = scenario.workload.checksum) {
    run.provenance.set("workload_crc32", fmt::format("{:08x}", *checksum));
  }
  run.tables.push_back(task_table(scenario.workload, history.completions));
  run.tables.push_back(pe_table(scenario.grid, history));
  run.tables.push_back(load_table(history.loads));
  if (!history.incidents.empty()) run.tables.push_back(event_table(history.incidents));
  return run;
}

}  // namespace gridcube::balance
