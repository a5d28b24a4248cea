#include "gridcube/runtime/engine.hpp"

#include <atomic>
#include <deque>
#include <numeric>
#include <set>

#include "gridcube/core/random.hpp"
#include "runtime/event_queue.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace std::chrono_literals;

// One actor on each rank, made of lambdas.
struct Scripted : Actor {
  std::function<void(Context&)> start = [](Context&) {};
  std::function<void(Context&, const Message&)> message = [](Context&, const Message&) {};
  std::function<void(Context&)> timer = [](Context&) {};

  void on_start(Context& context) override { start(context); }
  void on_message(Context& context, Message received) override { message(context, received); }
  void on_timer(Context& context, Token /*token*/) override { timer(context); }

  void run(Timing timing = {Clock::wall}) {
    Cast cast{std::vector<int>(world().size()), std::vector<Actor*>(world().size()), 1ms};
    std::iota(cast.rank_of.begin(), cast.rank_of.end(), 0);
    cast.actors[world().rank()] = this;
    run_actors(world(), cast, timing);
  }
};

struct Numbered {
  static constexpr int kind = 0;
  int number;
};

TEST(EventQueue, GivesEventsInTheOrderOfASortedSet) {
  Random random(1, Stream::test);
  EventQueue queue;
  std::set<std::pair<Time, std::uint64_t>> expected;
  std::vector<Event> wave;
  Time now{};
  for (int step = 0; step < 20'000; ++step) {
    for (int pushes = expected.empty() ? 3 : random.below(3); pushes > 0; --pushes) {
      const Event event = Event::timer(
          now + Duration{random.below(std::int64_t{1} << random.below(45))}, random(), 0, 0);
      queue.push(event);
      expected.emplace(event.time, event.order);
    }
    now = queue.next_time();
    queue.pop_wave(wave);
    for (const Event& event : wave) {
      ASSERT_EQ(std::pair(now, event.order), expected.extract(expected.begin()).value());
    }
  }
}

// Passes messages of many sizes to random others, and keeps a digest of all that it sees.
struct Gossip : Actor {
  static constexpr int count = 24;
  static constexpr Duration latency = 400ns;

  explicit Gossip(int id) : random(id, Stream::test) {}

  void on_start(Context& context) override {
    for (int copy = 0; copy < 3; ++copy) pass_on(context, 40);
  }
  void on_message(Context& context, Message message) override {
    digest = mix(mix(message.from(), context.now().count()), digest);
    for (const std::uint64_t item : message.items<Numbered, std::uint64_t>())
      digest = digest * 31 + item;
    if (const int left = message.head<Numbered>().number; left > 0) pass_on(context, left - 1);
  }
  void on_timer(Context& /*context*/, Token /*token*/) override {}

  // Few distinct delays make ties, and the largest messages take several rounds to hand over.
  void pass_on(Context& context, int hops_left) {
    std::vector<std::uint64_t> items(random.below(random.below(50) == 0 ? 30'000 : 20));
    std::iota(items.begin(), items.end(), digest);
    const auto to = static_cast<ActorId>(random.below(count));
    context.send(to, Message::of(Numbered{hops_left}, std::span<const std::uint64_t>(items)),
                 latency + random.below(4) * 150ns);
  }

  // On rank 0, every actor's digest.
  static std::vector<std::uint64_t> digests_on(int ranks) {
    std::deque<Gossip> own;
    Cast cast{.lookahead = latency};
    for (int id = 0; id < count; ++id) {
      cast.rank_of.push_back(id * ranks / count);
      cast.actors.push_back(cast.rank_of[id] == world().rank() ? &own.emplace_back(id) : nullptr);
    }
    run_actors(world(), cast, {});
    std::vector<std::uint64_t> digests;
    for (const Gossip& actor : own) digests.push_back(actor.digest);
    return world().gather(digests);
  }

  Random random;
  std::uint64_t digest = 0;
};

TEST(VirtualEngineOnRanks, GivesTheSameEventsOnAllRanksOrOnlySome) {
  const std::vector<std::uint64_t> alone = Gossip::digests_on(1);
  EXPECT_EQ(std::set(alone.begin(), alone.end()).size(), world().is_root() ? Gossip::count : 0);
  for (const int ranks : {world().size(), (world().size() + 1) / 2})
    EXPECT_EQ(Gossip::digests_on(ranks), alone) << ranks << " ranks";
}

TEST(VirtualEngineOnRanks, AnErrorOnOneRankEndsAllWithItsMessage) {
  Scripted actor;
  actor.start = [](Context& context) { context.set_timer(1ms, 0); };
  actor.timer = [](Context& context) {
    if (world().rank() == world().size() - 1 && context.now() > 5ms)
      throw bad_input("the last rank objects");
    context.send((world().rank() + 1) % world().size(), Message::of(Numbered{}), 1ms);
    context.set_timer(context.now() + 1ms, 0);
  };
  EXPECT_EQ(error_of([&] { actor.run({}); }), "the last rank objects");
}

TEST(WallEngineOnRanks, KeepsSmallAndLargeMessagesInOrder) {
  const auto size_of = [](int number) { return number % 100 == 7 ? 300'000 : number % 50; };
  int next = 0;
  Scripted actor;
  actor.start = [&](Context& context) {
    for (int number = 0; number < 3000; ++number) {
      const std::vector<int> items(size_of(number), number);
      Message message = Message::of(Numbered{number}, std::span(items));
      message.add_ballast(number % 9 == 0 ? 10 * number : 0);
      context.send((world().rank() + 1) % world().size(), std::move(message), {});
    }
  };
  actor.message = [&](Context&, const Message& message) {
    const auto items = message.items<Numbered, int>();
    EXPECT_EQ(message.head<Numbered>().number, next);
    EXPECT_EQ(std::ranges::count(items, next), size_of(next));
    ++next;
  };
  actor.run();
  EXPECT_EQ(next, 3000);
}

TEST(WallEngineOnRanks, AnswersWhileItsRankComputes) {
  // Each job ends only once its rank has handled a message, so a blocked loop would hang.
  std::atomic<bool> answered = false;
  bool ended = false;
  Scripted actor;
  actor.start = [&](Context& context) {
    context.start_work({1s, [&](const std::stop_token&) { answered.wait(false); }}, 0);
    context.send((world().rank() + 1) % world().size(), Message::of(Numbered{}), 5ms);
  };
  actor.message = [&](Context&, const Message&) {
    answered = true;
    answered.notify_all();
  };
  actor.timer = [&](Context&) { ended = true; };
  actor.run();
  EXPECT_TRUE(ended);
}

TEST(WallEngineOnRanks, NeverRunsAheadOfTheScaledClock) {
  Time woke{};
  Scripted actor;
  actor.start = [](Context& context) { context.set_timer(1050s, 0); };
  actor.timer = [&](Context& context) { woke = context.now(); };
  const Duration before = real_now();
  actor.run({Clock::wall, 1000s, 1000});
  EXPECT_GE(woke, 1050s);
  EXPECT_GE(real_now() - before, 50ms);
}

TEST(WallEngineOnRanks, AnErrorOnOneRankEndsAllWithItsMessage) {
  Scripted actor;
  actor.start = [](Context& context) {
    context.start_work({1h}, 0);
    if (world().rank() == world().size() - 1) throw bad_input("the last rank objects");
  };
  EXPECT_EQ(error_of([&] {
              actor.run({Clock::wall, {}, 1, Effort::cpu});
            }),
            "the last rank objects");
}

TEST(WorldOnRanks, ARankThatThrowsDoesNotHangACollective) {
  const auto work = [] {
    if (world().rank() == world().size() / 2) throw bad_input("the middle rank objects");
    world().gather(std::vector{1});
  };
  EXPECT_EQ(error_of([&] { world().together(work); }), "the middle rank objects");
}

TEST(WorldOnRanks, GatherUndoesScatter) {
  std::vector<std::vector<int>> parts;
  std::vector<int> all;
  for (int rank = 0; world().is_root() && rank < world().size(); ++rank) {
    parts.emplace_back(rank % 3, rank);
    all.insert(all.end(), rank % 3, rank);
  }
  EXPECT_EQ(world().gather(world().scatter(parts)), all);
}

TEST(Allocation, CountsCoresByMachineAndBinding) {
  const auto crowding = [](std::vector<Site> sites, int active) {
    return Allocation(std::move(sites)).crowding(active);
  };
  EXPECT_EQ(crowding({{"a", "m", {0}}, {"a", "m", {1}}}, 2), 1);
  EXPECT_EQ(crowding({{"a", "m", {0}}, {"a", "m", {0}}, {"a", "m", {0, 1, 2, 3}}}, 3), 2)
      << "bound to one core";
  EXPECT_EQ(crowding({{"a", "m", {0}}, {"b", "m", {0}}}, 2), 2) << "containers on one machine";
  EXPECT_EQ(crowding({{"a", "m", {0}}, {"b", "n", {0}}}, 2), 1);
  EXPECT_EQ(crowding({{"a", "m", {0, 1}, 1}, {"a", "m", {0, 1}, 1}}, 2), 2) << "a CPU quota";
  EXPECT_EQ(crowding({{"a", "m", {0}}, {"a", "m", {0}}}, 1), 1) << "idle ranks sleep";
}

}  // namespace gridcube::test
