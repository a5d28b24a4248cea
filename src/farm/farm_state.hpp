#pragma once

#include "farm/held_tasks.hpp"
#include "farm/journal.hpp"

namespace gridcube::farm {

struct FailureRules {
  int retries = 0;
  std::optional<std::int64_t> max_failures;
};

// What rank 0 knows. The commands that are left to run are the tasks of a balancing run.
class FarmState {
 public:
  // `pe_names` are for messages.
  FarmState(CommandList list, const std::filesystem::path& journal, FailureRules rules,
            Texts pe_names);

  std::size_t tasks() const { return to_do_.size(); }
  const ShellCommand& command_of(std::size_t task) const { return commands_[to_do_[task]]; }
  // It was among the commands whose ranks died, more than once. Alone, it is cleared or convicted.
  bool must_run_alone(std::size_t task) const;

  // Gives whether the task is finished.
  bool on_ending(std::int32_t task, PeId pe, const Ending& ending);
  void on_refused_offer(std::int32_t task, PeId pe) { held_.on_refused_offer(task, pe); }
  // Throws once too many commands have failed and the rest that were running have ended.
  balance::RealTasks::Orders take_orders(std::size_t unfinished);

  Journal& journal() { return journal_; }
  const std::filesystem::path& journal_file() const { return journal_file_; }
  const std::vector<ShellCommand>& commands() const { return commands_; }
  // By command, with this run's successes.
  const std::vector<Past>& pasts() const { return pasts_; }
  // By task, of the last try.
  const std::vector<Ending>& endings() const { return endings_; }
  std::int64_t resumed() const;
  Progress progress() const;
  double mean_seconds() const;

  // The first few, a line for each.
  std::string name_failures() const;
  std::string name_ranks_set_aside() const;

 private:
  std::filesystem::path journal_file_;
  FailureRules rules_;
  Texts pe_names_;
  std::vector<ShellCommand> commands_;
  Journal journal_;
  std::vector<Past> pasts_;
  // Positions among the commands.
  std::vector<std::size_t> to_do_;
  std::vector<std::size_t> rank_killers_;
  std::vector<Ending> endings_;
  PeHealth health_;
  HeldTasks held_;
  std::int64_t finished_ = 0;
  std::int64_t failed_ = 0;
  double total_s_ = 0;
};

}  // namespace gridcube::farm
