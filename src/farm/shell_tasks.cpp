#include "farm/shell_tasks.hpp"

#include <cstring>

namespace gridcube::farm {
namespace {

// The command's text follows it.
struct PackedTry {
  std::int64_t id;
  std::int64_t occurrence;
  std::int64_t number;
  std::int64_t alone;
  std::size_t text_bytes;
};

}  // namespace

ShellTasks::ShellTasks(FarmState* state, ShellRunner& runner, const FailureRules& rules,
                       std::function<void(const Progress&)> show)
    : state_(state),
      runner_(runner),
      show_(std::move(show)),
      // Any failure may be the last that is allowed.
      doubtful_streak_(rules.max_failures ? 1 : PeHealth::shortest_streak) {}

ShellTasks::NextTry ShellTasks::take(std::int32_t task) {
  if (state_ == nullptr) return std::move(waiting_.extract(task).mapped());
  return {state_->command_of(task), state_->endings()[task].tries + 1,
          state_->must_run_alone(task)};
}

void ShellTasks::pack(std::span<const balance::Task> tasks, std::vector<std::byte>& cargo) {
  for (const balance::Task& task : tasks) {
    const auto [command, number, alone] = take(task.index);
    const PackedTry head{command.id, command.occurrence, number, alone ? 1 : 0,
                         command.text.size()};
    for (const std::span<const std::byte> bytes :
         {std::as_bytes(std::span(&head, 1)), std::as_bytes(std::span(command.text))})
      cargo.insert(cargo.end(), bytes.begin(), bytes.end());
  }
}

void ShellTasks::unpack(std::span<const balance::Task> tasks, std::span<const std::byte> cargo) {
  if (state_ != nullptr) return;
  for (const balance::Task& task : tasks) {
    PackedTry head{};
    std::memcpy(&head, cargo.data(), sizeof head);
    std::string text(reinterpret_cast<const char*>(cargo.data()) + sizeof head, head.text_bytes);
    waiting_[task.index] = {{head.id, std::move(text), head.occurrence},
                            static_cast<int>(head.number),
                            head.alone != 0};
    cargo = cargo.subspan(sizeof head + head.text_bytes);
  }
}

decltype(Work::job) ShellTasks::job_for(const balance::Task& task, bool offered) {
  NextTry next = take(task.index);
  if (halted_ || (!offered && (next.alone || streak_ >= doubtful_streak_)))
    return [this](const std::stop_token& /*cancelled*/) { ending_ = {}; };
  return [this, next = std::move(next)](const std::stop_token& cancelled) {
    ending_ = runner_.run(next.command, next.number, cancelled);
    streak_ = ending_.status == 0 ? 0 : streak_ + 1;
  };
}

std::span<const std::byte> ShellTasks::outcome() const {
  return std::as_bytes(std::span(&ending_, 1));
}

bool ShellTasks::on_returned(std::int32_t task, PeId pe, std::span<const std::byte> outcome) {
  if (outcome.empty()) {
    state_->on_refused_offer(task, pe);
    return false;
  }
  Ending ending;
  std::memcpy(static_cast<void*>(&ending), outcome.data(), sizeof ending);
  return state_->on_ending(task, pe, ending);
}

// A PE's speed is 1, so these are seconds. Work that looked far shorter would run in the rank's
// loop.
double ShellTasks::expected_instructions() const { return std::max(state_->mean_seconds(), 2e-4); }

void ShellTasks::on_tick() {
  state_->journal().check();
  if (show_) show_(state_->progress());
}

}  // namespace gridcube::farm
