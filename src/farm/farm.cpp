// `balance` with shell commands for tasks.
#include "farm/farm_run.hpp"
#include "farm/shell_tasks.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/runtime/sweep.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::farm {
namespace {

std::filesystem::path journal_of(const Settings& options) {
  if (options.has(parameter::journal)) return options.text(parameter::journal);
  if (!options.has(parameter::commands)) return "farm.db";
  return std::filesystem::path(options.text(parameter::commands)).filename() += ".db";
}

Texts name_pes(const World& world, const balance::Scenario& scenario) {
  Texts names;
  for (PeId pe = 0; pe < world.size(); ++pe) {
    const int rank = scenario.rank_of(pe);
    names.push_back(fmt::format("rank {} on {}", rank, world.allocation().site(rank).host));
  }
  return names;
}

std::filesystem::path write_durations(const FarmState& state) {
  std::string table = "id,instructions\n";
  for (std::size_t i = 0; i < state.commands().size(); ++i) {
    if (const auto seconds = state.pasts()[i].seconds)
      table += fmt::format("{},{:.6f}\n", state.commands()[i].id, *seconds);
  }
  PendingFile file(output_folder(state.journal_file()) / "durations.csv", true);
  file.publish(table);
  return file.target();
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&commands, &pattern, &range,        &inputs, &journal,
                                  &timeout,  &retries, &max_failures, &grid,   &policy};
  return all;
}

void run_farm(World& world, const Settings& options, const RunSink& sink,
              const std::function<void(const Progress&)>& show) {
  const auto timeout = options.find(parameter::timeout, parse_positive_duration);
  const FailureRules rules{static_cast<int>(options.get(parameter::retries, whole_in(0, 100))),
                           options.find(parameter::max_failures, whole_in(1, limits::commands))};
  balance::Scenario scenario = options.get(
      parameter::grid, [&](std::string_view grid) { return balance::on_grid(world, grid); });
  scenario.tuning = {.period = std::chrono::milliseconds{50},
                     .tolerance = 0.05,
                     .mean_task = std::chrono::seconds{1},
                     .tasks_enter_at_root = true};
  const std::filesystem::path journal = journal_of(options);

  std::optional<FarmState> state;
  Record ingredients;
  if (world.is_root()) {
    // The journal is what a farm makes, and not what it is made from.
    ingredients = ingredients_of(Settings(options).unset(parameter::journal), parameters());
    state.emplace(read_commands(options), journal, rules, name_pes(world, scenario));
    scenario.workload.tasks.resize(state->tasks(), {.instructions = 1});
  }
  std::optional<ShellRunner> runner;
  std::optional<ShellTasks> tasks;
  std::optional<balance::Result> result;
  if (world.broadcast(!scenario.workload.tasks.empty())) {
    runner.emplace(output_folder(journal), world.rank(), timeout);
    scenario.real_tasks = &tasks.emplace(state ? &*state : nullptr, *runner, rules, show);
    result = balance::run(world, {scenario, options.text(parameter::policy), {Clock::wall}});
  }
  if (!state) return;
  state->journal().close();
  Run run = make_run(world, scenario, result, *state);
  run.summary.set("durations", write_durations(*state).string());
  record_options(run.provenance, options, parameters());
  add_fingerprint(run, RunKind::farm, ingredients);
  sink(std::move(run));
}

}  // namespace gridcube::farm
