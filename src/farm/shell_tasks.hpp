#pragma once

#include "farm/farm_state.hpp"
#include "farm/shell_runner.hpp"

namespace gridcube::farm {

// Shell commands as the tasks of a balancing run, on one rank.
class ShellTasks final : public balance::RealTasks {
 public:
  // `state` is null except on rank 0.
  ShellTasks(FarmState* state, ShellRunner& runner, const FailureRules& rules,
             std::function<void(const Progress&)> show);

  void pack(std::span<const balance::Task> tasks, std::vector<std::byte>& cargo) override;
  void unpack(std::span<const balance::Task> tasks, std::span<const std::byte> cargo) override;
  decltype(Work::job) job_for(const balance::Task& task, bool offered) override;
  std::span<const std::byte> outcome() const override;
  void halt() override { halted_ = true; }

  bool on_returned(std::int32_t task, PeId pe, std::span<const std::byte> outcome) override;
  Orders take_orders(std::size_t unfinished) override { return state_->take_orders(unfinished); }
  double expected_instructions() const override;
  void on_tick() override;

 private:
  struct NextTry {
    ShellCommand command;
    int number = 1;
    bool alone = false;
  };

  NextTry take(std::int32_t task);

  // Rank 0 has every command. The others have only those that wait with them.
  FarmState* state_;
  std::unordered_map<std::int32_t, NextTry> waiting_;
  ShellRunner& runner_;
  std::function<void(const Progress&)> show_;
  // After so many failures in a row, it runs only what rank 0 offers it.
  std::int64_t doubtful_streak_;
  std::int64_t streak_ = 0;
  bool halted_ = false;
  Ending ending_;
};

}  // namespace gridcube::farm
