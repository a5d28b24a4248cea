#include "farm/shell_runner.hpp"

#include <algorithm>

#include "core/shell_syntax.hpp"
#include "farm/environment.hpp"

namespace gridcube::farm {
namespace {

using namespace std::chrono_literals;

// The last two are the first two as TACC's Launcher names them.
constexpr std::array<std::string_view, 5> own_variables{
    "GRIDCUBE_TASK=", "GRIDCUBE_RANK=", "GRIDCUBE_TRY=", "LAUNCHER_JID=", "LAUNCHER_TSK_ID="};

// Bash gives status 0 for a line that ends in `&`, whatever becomes of its job.
std::string with_status_of_last_job(const std::string& line) try {
  if (line.find('&') == std::string::npos) return line;
  const std::vector<ShellToken> tokens = scan_shell(line);
  if (tokens.empty() || !tokens.back().is("&")) return line;
  return line.substr(0, tokens.back().offset) + "& wait $!";
} catch (const Error&) {
  // Bash says best what is wrong with it.
  return line;
}

}  // namespace

ShellRunner::ShellRunner(const std::filesystem::path& folder, int rank,
                         std::optional<Duration> timeout)
    : rank_(rank),
      timeout_(timeout),
      environment_(users_environment()),
      output_(folder, rank),
      log_(folder, rank),
      watch_([this](pid_t sender) {
        if (processes_.includes(sender)) return;
        log_.note_interruption();
        call_off();
      }) {
  for (const std::string_view name : own_variables) {
    std::erase_if(environment_, [&](const std::string& each) { return each.starts_with(name); });
    environment_.emplace_back(name);
  }
}

void ShellRunner::call_off() {
  called_off_ = true;
  processes_.kill_at_once();
}

void ShellRunner::start(const ShellCommand& command, Ending& ending) {
  const std::array<std::int64_t, own_variables.size()> values{command.id, rank_, ending.tries,
                                                              command.id, rank_};
  const auto own = std::span(environment_).last(values.size());
  for (std::size_t i = 0; i < own.size(); ++i)
    own[i] = fmt::format("{}{}", own_variables[i], values[i]);
  const std::array<Descriptor, 2> streams = output_.begin();
  ending.output = output_.extents();
  log_.note_start(command, ending);
  processes_.start(with_status_of_last_job(command.text), environment_, streams[0].number(),
                   streams[1].number());
}

bool ShellRunner::ends_within(std::optional<Duration> limit, std::int64_t id) {
  constexpr Duration longest_silent_wait = 10s;
  const Duration started = real_now();
  bool has_told = false;
  while (!called_off_) {
    if (!output_.is_open() && !limit) processes_.await_shell();
    if (!output_.is_open() && processes_.has_ended()) return true;
    const Duration waited = real_now() - started;
    if (limit && waited >= *limit) return false;
    const Duration pause = output_.is_open() ? 200ms : std::min<Duration>(waited / 16, 200ms);
    if (output_.copy(limit ? std::min(pause, *limit - waited) : pause)) continue;
    if (processes_.shell_status() && waited > longest_silent_wait && !has_told) {
      fmt::print(stderr, "Command {} waits for what it left running in the background.\n", id);
      has_told = true;
    }
  }
  return false;
}

void ShellRunner::kill_all() {
  // Children are adopted as their parents die, and one that is stuck in the kernel never does.
  const Duration deadline = real_now() + 5s;
  do {
    processes_.signal(SIGKILL);
    output_.copy(1ms);
  } while (!processes_.has_ended() && real_now() < deadline);
  while (real_now() < deadline && output_.copy({})) {
  }
}

Ending ShellRunner::run(const ShellCommand& command, int try_number,
                        const std::stop_token& cancelled) {
  using enum Ending::Cause;
  if (called_off_) return {};
  Ending ending{.cause = exited, .tries = try_number, .rank = rank_};
  const Duration started = real_now();
  try {
    start(command, ending);
    const std::stop_callback on_cancel(cancelled, [this] { call_off(); });
    if (ends_within(timeout_, command.id)) {
      ending.status = processes_.shell_status().value_or(Ending::killed_status);
    } else {
      ending.cause = processes_.shell_status() ? background_timed_out : timed_out;
      ending.status = Ending::timed_out_status;
      processes_.signal(SIGTERM);
      ends_within(2s, command.id);
      kill_all();
    }
  } catch (const Error&) {
    log_.note_interruption();
    throw;
  }
  ending.seconds = to_seconds(real_now() - started);
  ending.output = output_.extents();
  if (called_off_) ending = {};
  log_.note_end(ending);
  return ending;
}

}  // namespace gridcube::farm
