#include <set>

#include "balance/distortion.hpp"
#include "balance/ideal.hpp"
#include "balance/policies/transfer_plan.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace balance;
using namespace std::chrono_literals;

Task task_of(std::int32_t index, double instructions, std::int64_t bytes = 0) {
  return {index, {.instructions = instructions, .bytes = bytes}, instructions};
}

TEST(TaskQueue, BehavesAsASortedSet) {
  for (const Order order : {Order::fifo, Order::shortest}) {
    Random random(1, Stream::test);
    TaskQueue queue(order);
    std::set<Task, GoesFirst> expected(GoesFirst{order});
    for (std::int32_t index = 0; index < 20'000; ++index) {
      const int action = expected.empty() ? 0 : random.below(40);
      if (action < 21) {
        Task task = task_of(index, random.below(20));
        task.priority = random.below(10) / 9;
        task.submit = Time{index + random.below(5)};
        queue.push(task);
        expected.insert(task);
      } else {
        const std::size_t position = action == 39 ? random.below(expected.size()) : 0;
        const Task taken = action == 39 ? queue.remove(position) : queue.pop_front();
        ASSERT_EQ(taken.index,
                  expected.extract(std::next(expected.begin(), static_cast<int>(position)))
                      .value()
                      .index);
      }
      ASSERT_EQ(queue.size(), expected.size());
    }
  }
}

TEST(Ideal, AgreesWithTryingEveryPe) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed, Stream::test);
    Numbers speeds(1 + random.below(40));
    for (double& speed : speeds) speed = 1 + random.below(4);
    std::vector<TaskSpec> tasks(300);
    Numbers free_s(speeds.size());
    std::vector<PeId> expected;
    Time now{};
    for (TaskSpec& task : tasks) {
      task = {now += random.below(2) * 1s, 1.0 + random.below(50)};
      const auto finish = [&](PeId pe) {
        return std::max(free_s[pe], to_seconds(now)) + task.instructions / speeds[pe];
      };
      PeId best = 0;
      for (PeId pe = 0; pe < std::ssize(speeds); ++pe) best = finish(pe) < finish(best) ? pe : best;
      free_s[best] = finish(best);
      expected.push_back(best);
    }
    ASSERT_EQ(place_ideally(tasks, speeds, Order::fifo), expected) << "seed " << seed;
  }
}

Child child_with(PeId pe, double instructions) {
  return {{Level::pe, pe},
          {.instructions = instructions,
           .speed = 1,
           .waiting_instructions = instructions,
           .smallest_waiting = 1,
           .waiting_tasks = static_cast<std::int32_t>(instructions)}};
}

TEST(TransferPlan, PairsTheMostOverloadedWithTheLeastLoaded) {
  const std::array children{child_with(0, 30), child_with(1, 90), child_with(2, 0),
                            child_with(3, 42), child_with(4, 38)};
  const auto transfers = plan_transfers(children, collect_offers(children, 40, {}), 44, {}, false);
  ASSERT_EQ(transfers.size(), 2) << "PE 3 is within the tolerance";
  EXPECT_EQ(
      std::tuple(transfers[0].giver, transfers[0].offer.receiver.pe, transfers[0].instructions),
      std::tuple(1U, 2, 40.0));
  EXPECT_EQ(
      std::tuple(transfers[1].giver, transfers[1].offer.receiver.pe, transfers[1].instructions),
      std::tuple(1U, 0, 6.0));
}

TEST(TransferPlan, MovesOnlyTasksThatFitAndFinishSoonerAfterPaying) {
  TaskQueue queue(Order::fifo);
  for (const Task& task : {task_of(0, 50), task_of(1, 10), task_of(2, 10, 1000), task_of(3, 30)})
    queue.push(task);
  Load load{.instructions = 100, .speed = 1};
  Channel channel{.bytes_per_s = 1};
  const auto moved = select_tasks(queue, load, {.room = 25, .speed = 1}, channel, 0);
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].index, 1);
}

TEST(TimeScale, ASecondTryIsSlowerByWhatTheWorstRunNeeds) {
  const auto after = [](double worst_percent, double makespan_s) {
    std::vector<balance::Result> results(
        2, {.timing = {.scale = 600}, .makespan_s = makespan_s, .distortion_percent = 1.0});
    results[1].distortion_percent = worst_percent;
    return calmer_time_scale(results);
  };
  EXPECT_EQ(after(4.9, 6000), 0);
  EXPECT_EQ(after(6, 6000), 200);
  EXPECT_EQ(after(90, 6000), 150);
  EXPECT_EQ(after(6, 500'000), 0) << "it would take too long";
}

}  // namespace gridcube::test
