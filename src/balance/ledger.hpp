#pragma once

#include "balance/protocol.hpp"
#include "balance/timetable.hpp"

namespace gridcube::balance {

// Stands for the user: submits the tasks that have no home, and records each task's completion.
// Policies cannot see it.
class Ledger final : public Actor {
 public:
  Ledger(const Scenario& scenario, std::span<const Task> homeless);

  void on_start(Context& context) override;
  void on_message(Context& context, Message message) override;
  void on_timer(Context& context, Token token) override;

  // By task. Throws if the run ended without them all.
  std::vector<Completion> take_completions();

 private:
  void submit(Context& context, std::span<const Task> tasks) const;

  const Scenario& scenario_;
  Timetable arrivals_;
  std::vector<Completion> completions_;
  // Far smaller than the records, and so quicker to look in.
  std::vector<bool> finished_;
  std::size_t unfinished_;
};

}  // namespace gridcube::balance
