#include "farm/farm_run.hpp"

#include <numeric>

namespace gridcube::farm {
namespace {

void add_command_columns(Table& table, const FarmState& state) {
  std::vector<std::size_t> tasks(state.tasks());
  std::iota(tasks.begin(), tasks.end(), 0);
  std::erase_if(table.columns, [](const Column& column) { return column.name == "instructions"; });
  table.columns.front() =
      column_of("id", "", tasks, [&](std::size_t task) { return state.command_of(task).id; });
  table.columns.insert(table.columns.end(),
                       {column_of("instructions", "s", state.endings(), &Ending::seconds),
                        column_of("status", "", state.endings(), &Ending::status),
                        column_of("tries", "", state.endings(), &Ending::tries)});
}

}  // namespace

Run make_run(const World& world, const balance::Scenario& scenario,
             const std::optional<balance::Result>& result, const FarmState& state) {
  Run run = result ? to_run(world, scenario, *result)
                   : label_run(world, Clock::wall, world.size(), 1, {});
  const Progress progress = state.progress();
  run.summary.set("commands", std::ssize(state.commands()))
      .set("succeeded", progress.ended - progress.failed)
      .set("failed", progress.failed)
      .set("resumed", state.resumed())
      .set("failed_commands", state.name_failures())
      .set("ranks_set_aside", state.name_ranks_set_aside())
      .set("work", "commands")
      .set("journal", state.journal_file().string());
  for (Table& table : run.tables) {
    if (table.name == "tasks") add_command_columns(table, state);
  }
  return run;
}

}  // namespace gridcube::farm
