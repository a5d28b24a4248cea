// `balance` with shell commands for tasks.
#include <algorithm>
#include <unordered_map>

#include "farm/journal.hpp"
#include "gridcube/balance/scenario.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/results/pending_file.hpp"

namespace gridcube::farm {
namespace {

// What rank 0 knows.
struct Books {
  Books(const Settings& options, const std::filesystem::path& file)
      : commands(read_commands(options)), journal(file), seconds(journal.find_done(commands)) {
    for (std::size_t i = 0; i < commands.size(); ++i) {
      if (!seconds[i]) to_do.push_back(i);
    }
    endings.resize(to_do.size());
    progress.total = std::ssize(to_do);
  }

  std::vector<ShellCommand> commands;
  Journal journal;
  // By command, for those that succeeded.
  std::vector<std::optional<double>> seconds;
  // By task.
  std::vector<std::size_t> to_do;
  std::vector<Ending> endings;
  Progress progress;
  double total_s = 0;
};

class ShellTasks final : public balance::RealTasks {
 public:
  ShellTasks(Books* books, ShellRunner& runner, int ranks,
             const std::function<void(const Progress&)>& show)
      : books_(books), runner_(runner), ranks_(ranks), show_(show) {}

  void pack(std::span<const balance::Task> tasks, std::vector<std::byte>& cargo) override {
    for (const balance::Task& task : tasks) {
      const ShellCommand command = take(task.index);
      const std::string line = fmt::format("{} {}", command.id, command.text);
      const auto bytes = std::as_bytes(std::span(line.c_str(), line.size() + 1));
      cargo.insert(cargo.end(), bytes.begin(), bytes.end());
    }
  }

  void unpack(std::span<const balance::Task> tasks, std::span<const std::byte> cargo) override {
    if (books_ != nullptr) return;
    const auto* next = reinterpret_cast<const char*>(cargo.data());
    for (const balance::Task& task : tasks) {
      const std::string_view line(next);
      held_[task.index] = {std::atoll(next), std::string(line.substr(line.find(' ') + 1))};
      next += line.size() + 1;
    }
  }

  decltype(Work::job) job_for(const balance::Task& task) override {
    return [this, command = take(task.index)](const std::stop_token& cancelled) {
      ending_ = runner_.run(command.id, command.text, cancelled);
    };
  }

  std::span<const std::byte> outcome() const override {
    return std::as_bytes(std::span(&ending_, 1));
  }

  void on_finished(std::int32_t task, std::span<const std::byte> outcome) override {
    Ending& ending = books_->endings[task];
    std::memcpy(static_cast<void*>(&ending), outcome.data(), sizeof ending);
    books_->journal.add(books_->commands[books_->to_do[task]], ending);
    if (ending.status == 0) books_->seconds[books_->to_do[task]] = ending.seconds;
    ++books_->progress.ended;
    books_->progress.failed += ending.status != 0 ? 1 : 0;
    books_->total_s += ending.seconds;
  }

  // A PE's speed is 1, so these are seconds.
  double expected_instructions() const override {
    return books_->progress.ended == 0
               ? 1
               : books_->total_s / static_cast<double>(books_->progress.ended);
  }

  void on_tick() override {
    books_->journal.check();
    Progress& progress = books_->progress;
    if (progress.ended > 0)
      progress.left_s =
          static_cast<double>(progress.total - progress.ended) * expected_instructions() / ranks_;
    if (show_) show_(progress);
  }

 private:
  ShellCommand take(std::int32_t task) {
    return books_ != nullptr ? books_->commands[books_->to_do[task]]
                             : std::move(held_.extract(task).mapped());
  }

  // On rank 0, which has every command. The others hold only those that wait with them.
  Books* books_;
  std::unordered_map<std::int32_t, ShellCommand> held_;
  ShellRunner& runner_;
  int ranks_;
  const std::function<void(const Progress&)>& show_;
  Ending ending_;
};

std::string name_failures(const Books& books) {
  constexpr int most_named = 10;
  std::string text;
  for (std::size_t task = 0, named = 0; task < books.endings.size() && named < most_named; ++task) {
    const int status = books.endings[task].status;
    if (status == 0) continue;
    const ShellCommand& command = books.commands[books.to_do[task]];
    text += fmt::format(
        "{}{}, {}: {}", named++ == 0 ? "" : "\n", command.id,
        status == Ending::timed_out ? "status 124 (time-out)" : fmt::format("status {}", status),
        quote(command.text));
  }
  return text;
}

void add_commands_to(Run& run, const Books& books) {
  const auto resumed = std::ssize(books.commands) - std::ssize(books.to_do);
  run.summary.set("commands", std::ssize(books.commands))
      .set("succeeded", books.progress.ended - books.progress.failed)
      .set("failed", books.progress.failed)
      .set("resumed", resumed)
      .set("failed_commands", name_failures(books))
      .set("work", "commands");
  for (Table& table : run.tables) {
    if (table.name != "tasks") continue;
    std::erase_if(table.columns,
                  [](const Column& column) { return column.name == "instructions"; });
    table.columns.front() =
        column_of("id", "", books.to_do, [&](std::size_t i) { return books.commands[i].id; });
    table.columns.insert(table.columns.end(),
                         {column_of("instructions", "s", books.endings, &Ending::seconds),
                          column_of("status", "", books.endings, &Ending::status),
                          column_of("tries", "", books.endings, &Ending::tries)});
  }
}

std::filesystem::path write_durations(const Books& books, const std::filesystem::path& folder) {
  std::string table = "id,instructions\n";
  for (std::size_t i = 0; i < books.commands.size(); ++i) {
    if (books.seconds[i])
      table += fmt::format("{},{:.6f}\n", books.commands[i].id, *books.seconds[i]);
  }
  PendingFile file(folder / "durations.csv", true);
  file.publish(table);
  return file.target();
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&commands, &pattern, &range, &inputs, &journal,
                                  &timeout,  &retries, &grid,  &policy};
  return all;
}

void run_farm(World& world, const Settings& options, const RunSink& sink,
              const std::function<void(const Progress&)>& show) {
  const auto timeout = options.find(parameter::timeout, parse_positive_duration);
  const auto retries = static_cast<int>(options.get(parameter::retries, whole_in(0, 100)));
  balance::Scenario scenario = options.get(
      parameter::grid, [&](std::string_view grid) { return balance::on_grid(world, grid); });
  const std::string list =
      options.has(parameter::commands)
          ? std::filesystem::path(options.text(parameter::commands)).filename().string()
          : "farm";
  const std::filesystem::path journal =
      options.has(parameter::journal) ? options.text(parameter::journal) : list + ".db";

  std::optional<Books> books;
  if (world.is_root())
    scenario.workload.tasks.resize(books.emplace(options, journal).to_do.size(),
                                   {.instructions = 1});
  Run run = label_run(world, Clock::wall, world.size(), 1, {});
  if (world.broadcast(!scenario.workload.tasks.empty())) {
    ShellRunner runner(output_folder(journal), world.rank(), timeout, retries);
    ShellTasks tasks(books ? &*books : nullptr, runner, world.size(), show);
    scenario.tuning = {.period = std::chrono::milliseconds{50},
                       .tolerance = 0.05,
                       .mean_task = std::chrono::seconds{1},
                       .tasks_enter_at_root = true};
    scenario.real_tasks = &tasks;
    run = to_run(world, scenario,
                 run_policy(world, scenario, options.text(parameter::policy), {Clock::wall}));
  }
  if (!books) return;
  books->journal.close();
  add_commands_to(run, *books);
  run.summary.set("journal", journal.string())
      .set("durations", write_durations(*books, output_folder(journal)).string());
  record_options(run.provenance, options, parameters());
  sink(std::move(run));
}

}  // namespace gridcube::farm
