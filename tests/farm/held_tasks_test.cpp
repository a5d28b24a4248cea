#include "farm/held_tasks.hpp"

#include <random>

#include "support/support.hpp"

namespace gridcube::test {

// Whatever fails where, held tasks find a PE once all are idle, and never the one that last failed
// them while another works.
TEST(HeldTasks, NeverStallAndRetryElsewhere) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const int pes = 1 + static_cast<int>(random() % 6);
    std::vector<unsigned> failure_percent(pes);
    for (unsigned& percent : failure_percent) percent = std::array{0U, 50U, 100U}[random() % 3];
    farm::PeHealth health(pes);
    farm::HeldTasks held(pes);
    std::vector<std::vector<PeId>> tried(100);
    for (int task = 0; task < std::ssize(tried); ++task)
      held.hold(task, 0, farm::HeldTasks::Reason::declined);
    while (held.size() > 0) {
      int working = 0;
      for (PeId pe = 0; pe < pes; ++pe) working += health.is_set_aside(pe) ? 0 : 1;
      const auto offers = held.make_offers(health, held.size()).offers;
      ASSERT_FALSE(offers.empty()) << "seed " << seed;
      for (const auto [task, pe] : offers) {
        ASSERT_TRUE(working == 1 || tried[task].empty() || tried[task].back() != pe) << seed;
        tried[task].push_back(pe);
        const bool succeeded = random() % 100 >= failure_percent[pe];
        health.note(pe, succeeded);
        if (succeeded || tried[task].size() == 3) {
          held.on_finished(task, pe);
        } else {
          held.hold(task, pe, farm::HeldTasks::Reason::failed);
        }
      }
    }
  }
}

TEST(PeHealth, AListOfWhichHalfFailsRarelySetsAPeAside) {
  std::mt19937 random(1);
  farm::PeHealth health(8);
  int turns_lost = 0;
  for (int turn = 0; turn < 80'000; ++turn) {
    if (health.is_set_aside(turn % 8)) {
      ++turns_lost;
    } else {
      health.note(turn % 8, random() % 2 == 0);
    }
  }
  EXPECT_LT(turns_lost, 80'000 / 10);
}

}  // namespace gridcube::test
