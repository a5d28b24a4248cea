#include "gridcube/platform/platform_reader.hpp"

#include "cli/shell.hpp"

namespace gridcube::test {

constexpr std::string_view whole_machine = R"toml(
[node]
cores = 36
speed = "2G"
latency = "300ns"
bandwidth = "8GB/s"
memory_bandwidth = "100GB/s"
reduce_bandwidth = "5GB/s"

[link]
latency = "400ns"
bandwidth = "56Gbit/s"

[network]
topology = "racks.conf(taper=2)"
switching = "cut-through"
delay = 2

[library]
name = "openmpi-4.1"
eager = "8KiB"
overhead = "150ns"

[library.algorithm]
allreduce = "ring"
bcast = "binomial"
)toml";

class MachineFiles : public Shell {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(folder.path() / "site");
    folder.write("site/racks.conf",
                 "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\nSwitchName=top Switches=a,b\n");
    point.set(machine_parameter::machine, folder.write("site/lab.toml", whole_machine));
  }

  Platform read_text(std::string_view text) const {
    return read_platform(Settings{}.set(machine_parameter::machine, folder.write("m.toml", text)));
  }

  Settings point;
};

void expect_whole_machine(const Platform& platform) {
  EXPECT_EQ(platform.node.cores, 36);
  EXPECT_EQ(platform.speed_of(0), 2e9);
  EXPECT_EQ(platform.node.pair, (Link{Duration{300}, 8e9}));
  EXPECT_EQ(platform.node.memory_bytes_per_s, 1e11);
  EXPECT_EQ(platform.node.reduce_bytes_per_s, 5e9);
  EXPECT_EQ(platform.link, (Link{Duration{400}, 7e9}));
  EXPECT_EQ(platform.topology.nodes, 2);
  EXPECT_THAT(platform.topology.name, HasSubstr("racks.conf(taper=2)"));
  EXPECT_EQ(platform.switching, Switching::cut_through);
  EXPECT_EQ(platform.delay, 2);
  EXPECT_EQ(platform.mpi.library, "openmpi-4.1");
  EXPECT_EQ(platform.mpi.algorithms, "allreduce=ring+bcast=binomial");
  EXPECT_EQ(platform.mpi.eager_bytes, 8192);
  EXPECT_EQ(platform.mpi.overhead, Duration{150});
}

TEST_F(MachineFiles, AreReadWholeAndSurviveBeingWrittenElsewhere) {
  expect_whole_machine(read_platform(point));
  expect_whole_machine(read_text(to_toml(read_platform(point))));
}

TEST_F(MachineFiles, YieldToOptions) {
  using namespace machine_parameter;
  point.set(latency, "1ms").set(topology_parameter, "ring").set(algorithm, "Bcast=linear");
  const Platform overridden = read_platform(point);
  EXPECT_EQ(overridden.link, (Link{Duration{1'000'000}, 7e9}));
  EXPECT_EQ(overridden.topology.name, "ring");
  EXPECT_EQ(overridden.mpi.algorithms, "allreduce=ring+Bcast=linear");
  std::vector<const Parameter*> replaced;
  add_defaults_replaced_by_files(point, replaced);
  EXPECT_THAT(replaced, AllOf(testing::Contains(&bandwidth), Not(testing::Contains(&latency))));
}

TEST_F(MachineFiles, LeaveTheDefaultsWhereTheySayNothing) {
  const Platform platform = read_text("[node]\ncores = 2\n");
  EXPECT_EQ(platform.link, (Link{Duration{1000}, 1e9}));
  EXPECT_EQ(platform.topology.name, "hypercube");
  EXPECT_EQ(platform.switching, Switching::store_and_forward);
  EXPECT_TRUE(platform.node.pair.is_free());
  EXPECT_FALSE(platform.mpi.eager_bytes);
}

TEST_F(MachineFiles, OfTheFirstReleaseAreWrittenAgainWithAllTheirLines) {
  std::filesystem::copy(SOURCE_DIR "/tests/stored/1/machine.toml", folder.path());
  const std::string stored = folder.read("machine.toml");
  const std::string written = to_toml(read_text(stored));
  const auto lines = [](std::string_view text) {
    std::vector<std::string_view> sorted = split(text.substr(text.find("[link]")), '\n');
    std::ranges::sort(sorted);
    return sorted;
  };
  EXPECT_EQ(lines(written), lines(stored));
}

TEST_F(MachineFiles, NameTheLineThatIsWrong) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[node]\ncore = 2", "m.toml:2: the key `node.core` is unknown"},
           {"[node]\ncores = 0", "m.toml:2: node.cores"},
           {"[link]\nbandwidth = 'fast'", "m.toml:2: link.bandwidth"},
           {"[network]\ntopology = 'torus3d(2)'", "m.toml:2: network.topology"},
           {"format_version = 9\nnews = 1", "needs a newer gridcube"}}) {
    const std::string& written = text;
    EXPECT_THAT(error_of([&] { read_text(written); }), HasSubstr(cause));
  }
}

TEST_F(MachineFiles, GiveRoutesBetweenHosts) {
  const auto route = sh("gridcube route --machine site/lab.toml n2 n1 --json").json().at(0);
  EXPECT_EQ(route["links"], (Texts{"n2 to b", "b to top", "top to a", "a to n1"}));
  EXPECT_EQ(route["hops"], 4);
  EXPECT_DOUBLE_EQ(route["latency_s"], 2 * 4 * 400e-9);
  EXPECT_DOUBLE_EQ(route["bandwidth_bytes_per_s"], 7e9 / 2 / 2);
  EXPECT_THAT(sh("gridcube route --machine site/lab.toml n1 n3").err, HasSubstr("no host `n3`"));
  EXPECT_EQ(sh("gridcube topology --machine site/lab.toml --json").json().at(0)["diameter"], 4);
}

TEST_F(MachineFiles, YieldTheirNetworkToAPlatformFile) {
  using namespace machine_parameter;
  const Platform alone =
      read_platform(Settings{}.set(platform, SOURCE_DIR "/tests/samples/platform.xml"));
  EXPECT_EQ(alone.switching, Switching::cut_through);
  point.set(platform, SOURCE_DIR "/tests/samples/platform.xml");
  EXPECT_EQ(read_platform(point).topology.nodes, alone.topology.nodes);
  EXPECT_EQ(read_platform(point).mpi.eager_bytes, 8192);
  point.set(latency, "1us");
  EXPECT_THAT(error_of([&] { read_platform(point); }), HasSubstr("--latency: the platform file"));
}

TEST_F(Shell, APlatformHasTheDistancesOfItsRoutes) {
  folder.write("p.xml", R"(<platform version="4.1"><zone id="all" routing="Full">
      <cluster id="c" prefix="n" suffix="" radical="1-4" speed="1Gf" bw="1GBps" lat="1us"
               bb_bw="500MBps" bb_lat="5us"/></zone></platform>)");
  const auto metrics = sh("gridcube topology --platform p.xml --json").json().at(0);
  EXPECT_EQ(metrics["nodes"], 4);
  EXPECT_EQ(metrics["diameter"], 3);
  EXPECT_EQ(metrics["mean_distance"], 3);
  const auto route = sh("gridcube route --platform p.xml n1 n4 --json").json().at(0);
  EXPECT_EQ(route["hops"], 3);
  EXPECT_DOUBLE_EQ(route["latency_s"], 7e-6);
  EXPECT_EQ(route["bandwidth_bytes_per_s"], 5e8);
}

}  // namespace gridcube::test
