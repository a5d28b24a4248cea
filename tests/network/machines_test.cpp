// Whole runs on machines that files describe.
#include "cli/shell.hpp"

namespace gridcube::test {

TEST_F(Shell, PublicSlurmTopologiesRunAnAllreduceOnAllTheirNodes) {
  for (const auto& [name, nodes] :
       {std::pair{"topologies/x5.conf", 89}, {"topologies/leonardo.txt", 5024}}) {
    const std::string file = data_file(name);
    SKIP_WITHOUT(file);
    const auto run = sh(fmt::format("gridcube bench allreduce --bytes 8 --algorithm "
                                    "allreduce=nonoverlapping --clock virtual "
                                    "--json --topology {} --nodes {}",
                                    shell_quote(file), nodes))
                         .json()
                         .at(0);
    EXPECT_EQ(run["network_messages"], 2 * (nodes - 1));
  }
}

TEST_F(Shell, APlatformsPingpongTakesItsRoutesLatencyAndNarrowestLink) {
  folder.write("p.xml", R"(<platform version="4.1"><zone id="z" routing="Full">
      <host id="a" speed="1Gf"/><host id="b" speed="1Gf"/>
      <link id="wide" bandwidth="1MBps" latency="1s"/><link id="narrow" bandwidth="1kBps" latency="2s"/>
      <route src="a" dst="b"><link_ctn id="wide"/><link_ctn id="narrow"/></route></zone></platform>)");
  const std::string pingpong =
      "gridcube bench pingpong --platform p.xml --bytes 4000 --clock virtual";
  EXPECT_EQ(sh(pingpong + " --json").json().at(0)["time_s"], 3 + 4);
  EXPECT_THAT(sh(pingpong).out, HasSubstr("Modelled links: those of the platform"));
}

TEST_F(Shell, AMachineFileGivesWhatItsOptionsWouldAndAStudyWatchesItsTopology) {
  folder.write(
      "lab.toml",
      "[node]\ncores = 4\nlatency = '300ns'\nbandwidth = '8GB/s'\n[link]\nlatency = '400ns'\n"
      "[network]\ntopology = 'lab.conf'\n[library]\nname = 'mpich'\noverhead = '150ns'");
  folder.write(
      "lab.conf",
      "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\nSwitchName=top Switches=a,b\n");
  const std::string bench = "gridcube bench allreduce --nodes 4 --clock virtual --json ";
  const auto from_file = sh(bench + "--machine lab.toml").json().at(0);
  EXPECT_EQ(from_file["processes"], 16);
  EXPECT_EQ(sh(bench + "--topology lab.conf --ranks-per-node 4 --node-latency 300ns "
                       "--node-bandwidth 8GB/s --latency 400ns "
                       "--library mpich --overhead 150ns")
                .json()
                .at(0)["time_s"],
            from_file["time_s"]);

  folder.write("s.toml",
               "run = 'bench allreduce'\nclock = 'virtual'\nmachine = 'lab.toml'\nranks = [16]");
  const auto points_run = [&] { return sh("gridcube study s.toml --json").json().at(0)["done"]; };
  EXPECT_EQ(points_run(), 1);
  EXPECT_EQ(points_run(), 0);
  EXPECT_EQ(sh("gridcube export s-results --format json").json().at(0)["time_s"],
            from_file["time_s"]);
  folder.write("lab.conf", "SwitchName=a Nodes=n[1-4]\n");
  EXPECT_EQ(points_run(), 1);
}

TEST_F(Shell, AProgramsOwnOptionSweepsAndIsStored) {
  const std::string plugin =
      " --plugin " BUILD_DIR "/examples/histogram.so --clock virtual --size 1e3 --nodes 2";
  const auto rows = sh("gridcube bench histogram --bins 10,1e3 --out r.h5 >&2" + plugin +
                       " && gridcube export r.h5 --table links --format json")
                        .json();
  ASSERT_EQ(rows.size(), 4);
  for (const auto& row : rows) EXPECT_EQ(row["bytes"], 8 * row["bins"].get<int>());
  EXPECT_THAT(sh("gridcube bench pi --bins 5" + plugin).err, HasSubstr("`pi` does not use this"));
}

}  // namespace gridcube::test
