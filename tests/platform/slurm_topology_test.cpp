#include "link_loads.hpp"
#include "platform/host_list.hpp"

namespace gridcube::test {

std::shared_ptr<const Topology> slurm_topology_of(std::string_view text,
                                                  const std::string& arguments = "") {
  const Scratch scratch;
  return parse_topology(scratch.write("topology.conf", text).string() + arguments).make(1);
}

TEST(HostList, IsWrittenOutAsSlurmDoes) {
  EXPECT_THAT(expand_host_list("tux[0-1,12],login"), ElementsAre("tux0", "tux1", "tux12", "login"));
  EXPECT_THAT(expand_host_list("n[08-10],m[9-10]"), ElementsAre("n08", "n09", "n10", "m9", "m10"));
  EXPECT_THAT(expand_host_list("r[1-2]n[1,3]-ib"),
              ElementsAre("r1n1-ib", "r1n3-ib", "r2n1-ib", "r2n3-ib"));
  for (const char* list : {"n[3-1]", "n[1-2", "n1-2]", "n[]", "n[a-c]", "n[1-]", "n[[1]]"})
    EXPECT_THAT(error_of([&] { expand_host_list(list); }), HasSubstr("host list")) << list;
  for (const char* list : {"n[0-999999999999]", "n[0-999]x[0-999]"})
    EXPECT_THAT(error_of([&] { expand_host_list(list); }), HasSubstr("more than")) << list;
}

TEST(SlurmTopology, RoutesTheSample) {
  const auto topology = parse_topology(SOURCE_DIR "/tests/samples/topology.conf").make(13);
  EXPECT_THAT(topology->groups(), ElementsAre(ElementsAre(5, 4), ElementsAre(4)));
  EXPECT_THAT(names_on_route(*topology, *topology->find_node("n01"), *topology->find_node("n09")),
              ElementsAre("n01", "rack1", "row1", "rack2", "n09"));
  EXPECT_THAT(names_on_route(*topology, 4, 9),
              ElementsAre("login", "rack1", "row1", "spine2", "row2", "rack3", "gpu1x0"));
  EXPECT_FALSE(topology->find_node("rack1"));
}

TEST(SlurmTopology, IsTheSameHoweverItIsWritten) {
  for (const char* text :
       {"SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3,n4\nSwitchName=top Switches=a,b",
        "\xef\xbb\xbfswitchname=top SWITCHES=a,\\\r\n  b # both\r\n\r\n#\r\nnodes = \"n[1,2]\"\t"
        "SwitchName = a\r\nSwitchName=b\\  # one more\r\n Nodes=n3, \\\r\n n4 LinkSpeed=900\r\n",
        "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=a,b\n"
        "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2] Switches=(null)\n"
        "SwitchName=b Level=0 LinkSpeed=1 Nodes=n[2-4]\n"}) {
    const auto topology = slurm_topology_of(text);
    EXPECT_EQ(topology->vertices(), 7) << text;
    EXPECT_THAT(names_on_route(*topology, 1, 3), ElementsAre("n2", "a", "top", "b", "n4")) << text;
  }
}

TEST(SlurmTopology, BlocksNoShiftUnlessItIsTapered) {
  const std::string leaves =
      "SwitchName=s0 Nodes=a[1-12]\nSwitchName=s1 Nodes=b[1-12]\nSwitchName=s2 Nodes=c[1-12]\n"
      "SwitchName=s3 Nodes=d[1-12]\n";
  for (const char* upper :
       {"SwitchName=t Switches=s[0-3]",
        "SwitchName=t Switches=s[0-3]\nSwitchName=u Switches=s[0-3]",
        "SwitchName=p Switches=s[0-1]\nSwitchName=q Switches=s[2-3]\nSwitchName=t Switches=p,q"}) {
    for (const double taper : {1.0, 2.5, 3.0}) {
      const auto tree = slurm_topology_of(leaves + upper, fmt::format("(taper={})", taper));
      for (NodeId shift = 12; shift <= 36; ++shift)
        ASSERT_NEAR(RouteLoads(*tree).add_shift(shift).busiest(), taper, 1e-9) << upper << shift;
      expect_metrics_follow_routes(*tree);
    }
  }
}

TEST(SlurmTopology, RoutesWithinSeparateFabricsOnly) {
  const Scratch scratch;
  const ChosenTopology chosen = parse_topology(
      scratch.write("two.conf", "SwitchName=a Nodes=a[1-2]\nSwitchName=b Nodes=b[1-2]").string());
  EXPECT_THAT(names_on_route(*chosen.make(2), 2, 3), ElementsAre("b1", "b", "b2"));
  EXPECT_THAT(error_of([&] { chosen.make(3); }), HasSubstr("no links join `a1` and `b1`"));
  EXPECT_THAT(error_of([&] { chosen.make(2)->route(0, 3); }), HasSubstr("separate fabrics"));
}

TEST(SlurmTopology, NamesTheLineThatIsWrong) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"SwitchName=a Nodes=m1", "the switch `a` is defined twice"},
           {"SwitchName=t Switches=a,b", "no line defines the switch `b`"},
           {"SwitchName=b Nodes=m1, m2", "`m2` is not a Key=value"},
           {"SwitchName=b Node=m1", "`Node`"},
           {"SwitchName=b Nodes=m[2-1]", "`2-1` is not part of a host list"},
           {"SwitchName=b Nodes=m1 LinkSpeed=fast", "`fast`"},
           {"SwitchName=b", "this switch has neither"},
           {"Nodes=m1", "this line has no SwitchName"},
           {"BlockName=b1 Nodes=m[1-4]", "`BlockName` belongs to a block"},
           {"Include other.conf", "`Include` is not followed"},
           {"- topology: tree", "topology.yaml is not read"}}) {
    const std::string text = "SwitchName=a Nodes=n1\n" + line;
    EXPECT_THAT(error_of([&] { slurm_topology_of(text); }), HasSubstr("topology.conf:2: " + cause));
  }
  EXPECT_THAT(error_of([] { slurm_topology_of("# none\n"); }), HasSubstr("no switch with Nodes"));
}

TEST(SlurmTopology, RoutesAClusterWithSeveralRootsAndCycles) {
  const std::string file = data_file("topologies/x5.conf");
  SKIP_WITHOUT(file);
  const auto topology = parse_topology(file).make(89);
  EXPECT_EQ(topology->nodes(), 89);
  EXPECT_EQ(topology->switches(), 11);
  std::map<std::size_t, int> routes;
  for (NodeId pair = 0; pair < 89 * 89; ++pair)
    ++routes[topology->route(pair / 89, pair % 89).size() - 1];
  // Each two leaves have a parent in common.
  EXPECT_THAT(routes, ElementsAre(std::pair{0, 89}, testing::Key(2), testing::Key(4)));
}

TEST(SlurmTopology, RoutesLeonardo) {
  const std::string file = data_file("topologies/leonardo.txt");
  SKIP_WITHOUT(file);
  const auto topology = parse_topology(file).make(5024);
  EXPECT_EQ(topology->nodes(), 5024);
  EXPECT_EQ(topology->switches(), 418);
  std::vector<std::pair<int, int>> places;
  int leaves = 0;
  for (int cell = 0; const auto& cluster : topology->groups()) {
    for (const std::int32_t size : cluster) places.insert(places.end(), size, {cell, leaves++});
    ++cell;
  }
  EXPECT_EQ(leaves, 394);
  for (NodeId source = 0; source < 5024; source += 7) {
    for (NodeId destination = source + 1; destination < 5024; destination += 5) {
      const bool same_cell = places[source].first == places[destination].first;
      const int tiers = 3 - (same_cell ? 1 : 0) - (places[source] == places[destination] ? 1 : 0);
      ASSERT_EQ(topology->route(source, destination).size(), 2 * tiers + 1);
    }
  }
}

}  // namespace gridcube::test
