#include "balance/ledger.hpp"

#include "support/support.hpp"

namespace gridcube::test {

struct StopCounter final : Context {
  Time now() const override { return {}; }
  void send(ActorId /*to*/, Message /*message*/, Duration /*delay*/) override {}
  void set_timer(Time /*at*/, Token /*token*/) override {}
  void start_work(Work /*work*/, Token /*token*/) override {}
  void cancel_work() override {}
  void stop(Duration /*notice*/) override { ++stops; }

  int stops = 0;
};

TEST(Ledger, NothingIsRecordedTwice) {
  balance::Scenario scenario = balance::on_grid(world(), "1/1/2");
  scenario.workload.tasks.resize(2);
  const balance::Roster roster(scenario, {});
  balance::Interconnect interconnect(scenario);
  balance::Venue venue{scenario, roster, interconnect, nullptr, std::chrono::seconds{1}};
  balance::Ledger ledger(venue, {});
  StopCounter context;
  const auto finish = [&](std::int32_t task, PeId pe) {
    ledger.on_message(context, Message::of(balance::Finished{{.index = task, .pe = pe}}));
  };

  finish(0, 1);
  finish(0, 0);
  ASSERT_EQ(context.stops, 0);
  finish(1, 0);
  EXPECT_EQ(context.stops, 1);
  EXPECT_EQ(ledger.duplicates(), 1);
  EXPECT_EQ(ledger.take_completions().at(0).pe, 1);
}

}  // namespace gridcube::test
