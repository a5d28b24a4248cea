#include "farm/farm_state.hpp"

#include <algorithm>

#include "gridcube/core/text.hpp"

namespace gridcube::farm {
namespace {

// One crash may have had another cause.
constexpr int crashes_to_blame = 2;
constexpr std::size_t most_named = 10;

std::string_view remark_on(Ending::Cause cause) {
  if (cause == Ending::Cause::timed_out) return " (time-out)";
  if (cause == Ending::Cause::background_timed_out)
    return " (time-out of what it left in the background)";
  return "";
}

std::string as_lines(const Texts& lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + line;
  return text;
}

}  // namespace

FarmState::FarmState(CommandList list, const std::filesystem::path& journal, FailureRules rules,
                     Texts pe_names)
    : journal_file_(journal),
      rules_(rules),
      pe_names_(std::move(pe_names)),
      journal_(journal),
      pasts_(journal_.take_up(list)),
      health_(static_cast<int>(pe_names_.size())),
      held_(static_cast<int>(pe_names_.size())) {
  commands_ = std::move(list.commands);
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    const Past& past = pasts_[i];
    if (past.crashes >= crashes_to_blame + rules.retries && past.suspects == 1) {
      rank_killers_.push_back(i);
      journal_.fail_for_crashes(commands_[i]);
    } else if (!past.seconds) {
      to_do_.push_back(i);
    }
  }
  // Suspects go last, so that the rest get done.
  std::ranges::stable_sort(to_do_, {}, [&](std::size_t i) { return pasts_[i].crashes; });
  endings_.resize(to_do_.size());
}

bool FarmState::must_run_alone(std::size_t task) const {
  return pasts_[to_do_[task]].crashes >= crashes_to_blame;
}

bool FarmState::on_ending(std::int32_t task, PeId pe, const Ending& ending) {
  using enum HeldTasks::Reason;
  const bool ran = ending.cause != Ending::Cause::not_run;
  if (ran) {
    endings_[task] = ending;
    journal_.add(command_of(task), ending);
    health_.note(pe, ending.status == 0);
  }
  if (!ran || (ending.status != 0 && ending.tries <= rules_.retries)) {
    const HeldTasks::Reason reason = ran ? failed : declined;
    held_.hold(task, pe, must_run_alone(task) ? suspected : reason);
    return false;
  }
  held_.on_finished(task, pe);
  if (ending.status == 0) pasts_[to_do_[task]].seconds = ending.seconds;
  if (ending.status != 0) ++failed_;
  ++finished_;
  total_s_ += ending.seconds;
  return true;
}

balance::RealTasks::Orders FarmState::take_orders(std::size_t unfinished) {
  const std::int64_t left = std::ssize(to_do_) - finished_;
  if (left == 0 || failed_ < rules_.max_failures.value_or(INT64_MAX))
    return held_.make_offers(health_, unfinished);
  if (held_.size() < unfinished) return {.halt = true};
  journal_.close();
  const std::string ranks = name_ranks_set_aside();
  throw run_failed(
      "{} of the commands failed, so --max-failures has left {} unfinished:\n{}\n{}{}Their output: "
      "gridcube output {} --failed\nThe same command line resumes.",
      progress().failed, left, name_failures(), ranks, ranks.empty() ? "" : "\n",
      shell_quote(journal_file_.string()));
}

std::int64_t FarmState::resumed() const {
  return std::ssize(commands_) - std::ssize(to_do_) - std::ssize(rank_killers_);
}

double FarmState::mean_seconds() const {
  return finished_ == 0 ? 1 : total_s_ / static_cast<double>(finished_);
}

Progress FarmState::progress() const {
  const auto killers = std::ssize(rank_killers_);
  Progress now{finished_ + killers, failed_ + killers, std::ssize(to_do_) + killers};
  if (finished_ > 0)
    now.left_s = static_cast<double>(now.total - now.ended) * mean_seconds() /
                 static_cast<double>(pe_names_.size());
  return now;
}

std::string FarmState::name_failures() const {
  Texts lines;
  for (const std::size_t i : rank_killers_) {
    lines.push_back(fmt::format(
        "{}, killed its rank {} times, and runs no more unless you edit it or raise --retries: {}",
        commands_[i].id, pasts_[i].crashes, quote(commands_[i].text)));
  }
  for (std::size_t task = 0; task < endings_.size() && lines.size() < most_named; ++task) {
    const Ending& ending = endings_[task];
    if (ending.status == 0 || ending.tries <= rules_.retries) continue;
    lines.push_back(fmt::format("{}, status {}{}: {}", command_of(task).id, ending.status,
                                remark_on(ending.cause), quote(command_of(task).text)));
  }
  return as_lines(lines);
}

std::string FarmState::name_ranks_set_aside() const {
  Texts lines;
  for (PeId pe = 0; pe < std::ssize(pe_names_); ++pe) {
    if (!health_.is_to_blame(pe)) continue;
    lines.push_back(fmt::format("Set aside: {} failed its last {} commands while others succeeded.",
                                pe_names_[pe], health_.failures_in_a_row(pe)));
  }
  return as_lines(lines);
}

}  // namespace gridcube::farm
