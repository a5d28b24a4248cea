// Balancing on SimGrid's platforms.
#include "balance/balance_runs.hpp"

namespace gridcube::test {
namespace {

Record on_platform(const char* platform, const char* tasks, const char* options = "--policy none") {
  return runs_with("seed = 1",
                   fmt::format("--platform {} --workload {} {}",
                               case_file(fmt::format("faults/platform-{}.xml", platform)),
                               case_file(fmt::format("faults/{}.csv", tasks)), options))
      .at(0)
      .summary;
}

}  // namespace

TEST(BalanceOnPlatform, AMoveCostsWhatTheFilesLinkDoes) {
  const Record run = on_platform("two-hosts-slow-link", "two-tasks", "--policy stealing");
  EXPECT_EQ(run.number("migrations"), 1);
  EXPECT_EQ(run.number("comm_cost_s"), 3);
  // The thief's request takes the link's latency too.
  EXPECT_EQ(run.number("makespan_s"), 2 + 3 + 100);
  EXPECT_EQ(run.text("routes"), "platform-two-hosts-slow-link.xml");
}

TEST(BalanceOnPlatform, OptionsOverrideItsSpeedsAndLevels) {
  const Record run = on_platform("two-hosts-slow-link", "two-tasks",
                                 "--policy stealing --speed 2e9 --network-latency 1s");
  EXPECT_EQ(run.number("comm_cost_s"), 1 + 1);
  EXPECT_EQ(run.number("max_speed_per_s"), 2e9);
}

TEST(BalanceOnPlatform, HostsWithNoRouteNeedTheirLevelsLink) {
  const Scratch scratch;
  const auto file = scratch.write("p.xml", R"(<platform version="4.1"><zone id="z" routing="Full">
    <host id="a" speed="1f"/><host id="b" speed="1f"/><link id="l" bandwidth="1Bps"/></zone></platform>)");
  const std::string options =
      fmt::format("--platform {} --tasks 2 --homes root --policy none", file.string());
  EXPECT_THAT(error_of([&] { virtual_balance(options); }), HasSubstr("no links lead"));
  const auto runs = virtual_balance(options + " --network-latency 1s --network-bandwidth 500");
  EXPECT_EQ(runs.at(0).summary.number("comm_cost_s"), 1 + 2);
}

TEST(BalanceOnPlatform, AHostRunsInItsPowerState) {
  EXPECT_EQ(on_platform("pstate", "one-task").number("makespan_s"), 1);
}

TEST(BalanceOnPlatform, ASpeedProfileIsRefusedByName) {
  EXPECT_THAT(error_of([] { on_platform("speed-file", "one-task"); }), HasSubstr("speed_file"));
}

TEST(BalanceOnPlatform, OnlyHostsThatComputeArePes) {
  for (const auto& [platform, pes] : {std::pair{"master", 1}, {"storage-host", 1}, {"cabinet", 4}})
    EXPECT_EQ(on_platform(platform, "one-task").number("pes"), pes) << platform;
}

TEST(BalanceOnPlatform, SitesAreClustersAndCoresArePes) {
  const std::string options = "--policy none --platform " SOURCE_DIR "/tests/samples/platform.xml";
  const auto run = virtual_balance(options).at(0);
  EXPECT_THAT(run.table("pes").integers("cluster"), ElementsAre(0, 0, 0, 1, 1));
  EXPECT_THAT(run.table("pes").numbers("speed"), ElementsAre(1.5e9, 1.5e9, 1.5e9, 2e9, 2e9));
  EXPECT_DOUBLE_EQ(run.summary.number("network_latency_s"), 2 * 50e-6);
  EXPECT_DOUBLE_EQ(run.summary.number("grid_latency_s"), 50e-6 + 1e-3 + 20e-3);
  EXPECT_EQ(run.summary.number("grid_bandwidth_bytes_per_s"), 100e6 / 8);
  EXPECT_EQ(virtual_balance(options + " --nodes 2").at(0).summary.text("grid"), "1/1/2");
}

TEST(BalanceOnPlatform, NothingIsLostToFailuresWhileLinksAreFull) {
  for (const char* machine :
       {"--platform " SOURCE_DIR "/tests/samples/platform.xml",
        "--topology dragonfly(nodes_per_switch=2,switches_per_group=2,routing=valiant) --nodes 12 "
        "--ranks-per-node 2 --bandwidth 10MB/s --memory-bandwidth 20MB/s"}) {
    const auto runs = runs_with(
        "seed = 1", fmt::format("{} --tasks 100 --homes one --bytes 100MB --mtbf 1000 --mttr 50 "
                                "--seed 1..5 --policy hierarchical,adaptive,central,stealing",
                                machine));
    EXPECT_GT(mean_of(runs, "stealing", "reruns"), 0);
  }
}

}  // namespace gridcube::test
