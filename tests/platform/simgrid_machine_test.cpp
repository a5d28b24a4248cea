#include <fmt/ranges.h>

#include "platform/simgrid_routes.hpp"

namespace gridcube::test {

class SimgridMachine : public testing::Test {
 protected:
  using Groups = std::vector<std::vector<std::int32_t>>;

  static Platform read(std::string_view zones) {
    const Scratch scratch;
    return read_simgrid_machine(scratch.write("p.xml", simgrid_file(zones)));
  }

  static Platform read_case(std::string_view name) {
    return read_simgrid_machine(case_file(fmt::format("faults/platform-{}.xml", name)));
  }

  static std::string refusal(std::string_view zones) {
    return error_of([&] { read(zones); });
  }

  static std::string route(const Platform& platform, std::string_view from, std::string_view to) {
    const auto topology = platform.topology.make(1);
    Texts names;
    for (const NamedLink& link : links_crossed(platform, topology->find_node(from).value(),
                                               topology->find_node(to).value()))
      names.push_back(link.name);
    return fmt::to_string(fmt::join(names, " "));
  }

  static Link link_of(std::string_view attributes) {
    return links_crossed(read(fmt::format("<host id='a' speed='1'/><host id='b' speed='1'/><link "
                                          "id='l' {}/><route src='a' dst='b'><link_ctn "
                                          "id='l'/></route>",
                                          attributes)),
                         0, 1)
        .at(0)
        .cost;
  }
};

TEST_F(SimgridMachine, ListedRoutesReverseUnlessToldNotTo) {
  const Platform platform = read(listed_routes);
  EXPECT_EQ(route(platform, "a", "b"), "p q_DOWN");
  EXPECT_EQ(route(platform, "b", "a"), "q_UP p");
  EXPECT_EQ(route(platform, "a", "c"), "p r p");
  EXPECT_EQ(route(platform, "b", "c"), "r");
  EXPECT_EQ(route(platform, "c", "b"), "q_UP");
  EXPECT_THAT(error_of([&] { route(platform, "c", "a"); }),
              HasSubstr("p.xml: no links lead from `c` to `a`"));
  EXPECT_EQ(platform.switching, Switching::cut_through);
}

TEST_F(SimgridMachine, RoutesBetweenZonesPassTheirGateways) {
  const Platform platform = read(nested_zones);
  EXPECT_EQ(route(platform, "a1", "a7"),
            "a_link_1_limiter a_link_1_UP a_backbone a_link_7_DOWN a_link_7_limiter");
  EXPECT_EQ(route(platform, "b1", "a2"),
            "b_link_1 ab_DOWN a_backbone a_link_2_DOWN a_link_2_limiter");
  EXPECT_EQ(route(platform, "e", "f1"), "le_UP spine link_f1_DOWN");
  EXPECT_EQ(route(platform, "f0", "b1"), "link_f0_UP spine x c2 c1 w b_link_1");
  EXPECT_EQ(route(platform, "b1", "e"), "b_link_1 shortcut spine le_DOWN");
}

TEST_F(SimgridMachine, SitesAreClustersAndClustersAreNetworks) {
  const Platform platform = read(nested_zones);
  const auto topology = platform.topology.make(8);
  EXPECT_EQ(topology->groups(), (Groups{{3, 2}, {1, 2}}));
  EXPECT_EQ(topology->vertex_name(2), "a7");
  EXPECT_EQ(platform.hosts.at(5).speed, 3e9);
  EXPECT_EQ(topology->find_node("rb"), std::nullopt);
  EXPECT_THAT(error_of([&] { platform.topology.make(9); }), HasSubstr("has 8 compute nodes"));
}

TEST_F(SimgridMachine, ShortestPathsCountLinksAndNotLatency) {
  for (const char* routing : {"Floyd", "Dijkstra", "DijkstraCache"}) {
    const Platform platform = read(fmt::format(R"(<AS id="z" routing="{}">
      <host id="a" speed="1"/><host id="b" speed="1"/><host id="c" speed="1"/><router id="r"/>
      <link id="f" bandwidth="9GBps"/><link id="slow" bandwidth="1Bps" latency="1s"/>
      <route src="a" dst="b"><link_ctn id="f"/><link_ctn id="f"/><link_ctn id="f"/></route>
      <route src="a" dst="r"><link_ctn id="slow"/></route>
      <route src="r" dst="b"><link_ctn id="f"/></route></AS>)",
                                               routing));
    EXPECT_EQ(route(platform, "b", "a"), "f slow");
    EXPECT_THAT(error_of([&] { route(platform, "a", "c"); }), HasSubstr("no links lead"));
  }
}

TEST_F(SimgridMachine, ShapedClustersRouteByTheirShape) {
  EXPECT_EQ(route(read(shaped_cluster("TORUS", "4,3", 12)), "n0", "n10"),
            "c_axis_0_link_0_UP c_axis_0_link_1_UP c_axis_1_link_10_DOWN");
  EXPECT_EQ(route(read(shaped_cluster("FAT_TREE", "2;2,2;1,2;1,1", 4)), "n0", "n3"),
            "c_level_0_link_0_UP c_level_1_link_1_UP c_level_1_link_3_DOWN c_level_0_link_3_DOWN");
  const Platform dragonfly = read(shaped_cluster("DRAGONFLY", "2,4;1,1;2,2;1", 4));
  EXPECT_EQ(route(dragonfly, "n0", "n3"),
            "c_local_link_0_UP c_green_link_0_UP c_blue_link_0_UP c_green_link_1_UP "
            "c_local_link_3_DOWN");
  EXPECT_EQ(links_crossed(dragonfly, 0, 3).at(2).cost.bytes_per_s, 4e9);
}

TEST_F(SimgridMachine, LargeZonesNeedNoTableOfPairs) {
  EXPECT_EQ(route(read("<cluster id='c' prefix='n' radical='0-199999' speed='1' bw='1'/>"), "n7",
                  "n199999"),
            "c_link_7_UP c_link_199999_DOWN");
  std::string star = "<zone id='z' routing='Floyd'><router id='r'/>";
  for (int host = 0; host < 50'000; ++host) {
    star += fmt::format(
        "<host id='h{0}' speed='1'/><link id='l{0}' bandwidth='1'/>"
        "<route src='h{0}' dst='r'><link_ctn id='l{0}'/></route>",
        host);
  }
  const Platform platform = read(star + "</zone>");
  // These are more routes than are remembered.
  for (NodeId host = 1; host < 50'000; ++host)
    ASSERT_EQ(links_crossed(platform, host, host - 1).at(1).name, fmt::format("l{}", host - 1));
}

TEST_F(SimgridMachine, UnitsAndSharingAreSimgrids) {
  using namespace std::chrono_literals;
  EXPECT_EQ(link_of("bandwidth='8Kibps' latency='2m'"), (Link{2min, 1024}));
  EXPECT_EQ(link_of("bandwidth='1.25E8' latency='3000ps'"), (Link{3ns, 1.25e8}));
  EXPECT_EQ(link_of("bandwidth='2EBps' latency='1w' sharing_policy='FATPIPE'"),
            (Link{168h, 2e18, false}));
  EXPECT_EQ(read("<host id='a' speed='2.5gigaflops'/>").hosts.at(0).speed, 2.5e9);
}

TEST_F(SimgridMachine, LoopbackJoinsTheCoresOfAHost) {
  const auto cluster = [](char id, int cores, int bandwidth) {
    return fmt::format(
        "<cluster id='{0}' prefix='{0}' radical='0' speed='1' core='{1}' bw='1' loopback_bw='{2}' "
        "loopback_lat='1s'/>",
        id, cores, bandwidth);
  };
  EXPECT_EQ(read(cluster('a', 4, 5) + cluster('b', 1, 6)).node.pair,
            (Link{std::chrono::seconds{1}, 5}));
  EXPECT_THAT(refusal(cluster('a', 4, 5) + cluster('b', 2, 6)), HasSubstr("loopbacks differ"));
}

TEST_F(SimgridMachine, SlowLinkOfTheFileIsTheRoute) {
  const auto links = links_crossed(read_case("two-hosts-slow-link"), 1, 0);
  ASSERT_EQ(links.size(), 1);
  EXPECT_EQ(links[0].cost.transit(1000), std::chrono::seconds{3});
}

TEST_F(SimgridMachine, HostsRunAtTheirPowerState) {
  EXPECT_EQ(read_case("pstate").speed_of(1), 1000);
}

TEST_F(SimgridMachine, FileWithNoLinksHasTheDefaultLinkBetweenAllHosts) {
  const auto links = links_crossed(read_case("pstate"), 0, 1);
  ASSERT_EQ(links.size(), 1);
  EXPECT_EQ(links[0].cost, (Link{std::chrono::microseconds{1}, 1e9}));
}

TEST_F(SimgridMachine, OnlyHostsThatComputeAreNodes) {
  EXPECT_EQ(read_case("master").topology.nodes, 1);
  EXPECT_EQ(read_case("master").speed_of(0), 1e9);
  EXPECT_EQ(read_case("storage-host").topology.nodes, 1);
  EXPECT_EQ(read_case("cabinet").topology.nodes, 4);
  EXPECT_EQ(read("<host id='master_host0' speed='1'/><host id='a' speed='1'/>").topology.nodes, 1);
}

TEST_F(SimgridMachine, PassesOverWhatTakesNoTime) {
  EXPECT_EQ(refusal(R"(<config><prop id="maxmin/precision" value="1e-4"/></config>
    <host id="a" speed="1" state_file=""><prop id="wattage_off" value="10"/>
    <disk id="d" read_bw="1" write_bw="1"><prop id="size" value="1"/></disk></host>)"),
            "no error");
}

TEST_F(SimgridMachine, RefusesWhatIsNotModelledByNameAndLine) {
  EXPECT_THAT(error_of([] { read_case("speed-file"); }),
              HasSubstr("platform-speed-file.xml:4: <host>: `speed_file` names a profile"));
  for (const auto& [element, cause] : std::map<std::string, std::string>{
           {"<zone id='z' routing='Vivaldi'/>", "Vivaldi"},
           {"<peer id='p'/>", "Vivaldi"},
           {"<zone id='z' routing='WIFI'/>", "Wi-Fi"},
           {"<link id='l' bandwidth='1' sharing_policy='WIFI'/>", "Wi-Fi"},
           {"<link id='l' bandwidth='1' bandwidth_file='b'/>", "bandwidth_file"},
           {"<trace_connect kind='SPEED' trace='t' element='a'/>", "profile"},
           {"<include file='more.xml'/>", "included files"},
           {"<config><prop id='smpi/bw-factor' value='2'/></config>", "smpi/bw-factor"}})
    EXPECT_THAT(refusal(element), AllOf(HasSubstr("p.xml:2: <"), HasSubstr(cause)));
}

TEST_F(SimgridMachine, NamesTheLineAndCauseOfAFault) {
  const std::string parts =
      "<host id='a' speed='1'/><host id='b' speed='1'/><link id='l' bandwidth='1'/>"
      "<link id='s' bandwidth='1' sharing_policy='SPLITDUPLEX'/>"
      "<zone id='y' routing='None'><router id='r'/></zone>\n";
  for (const auto& [element, cause] : std::map<std::string, std::string>{
           {"<host </zone>", "not valid XML"},
           {"<node id='c'/>", "cannot be inside a <platform>"},
           {"<host id='c' speed='fast'/>", "speed: `fast`"},
           {"<host id='c' speed='0f'/>", "speed of 0"},
           {"<host id='c' speed='1,2' pstate='2'/>", "pstate"},
           {"<host id='a' speed='1'/>", "already a host"},
           {"<link id='m' bandwidth='1' latancy='1s'/>", "`latency`"},
           {"<link id='m' bandwidth='0Bps'/>", "carries nothing"},
           {"<link id='m'/>", "no `bandwidth`"},
           {"<route src='a' dst='b'/>", "no links"},
           {"<route src='a' dst='r'><link_ctn id='l'/></route>", "not directly inside"},
           {"<route src='a' dst='b'><link_ctn id='m'/></route>", "no link named `m`"},
           {"<route src='a' dst='b'><link_ctn id='s'/></route>", "split-duplex"},
           {"<zoneRoute src='a' dst='y' gw_dst='b'><link_ctn id='l'/></zoneRoute>", "gateway `b`"},
           {"<backbone id='m' bandwidth='1'/>", "not Cluster"},
           {"<cluster id='c' radical='0-999999999' speed='1' bw='1'/>", "more than"},
           {"<host id='c' speed='1' core='4194303'/>", "more than"},
           {shaped_cluster("TORUS", "3,3", 8), "has 9 hosts"},
           {shaped_cluster("TORUS", "4e6,4e6,4e6,4e6", 8), "more than"},
           {shaped_cluster("FAT_TREE", "2;4;1;1", 4), "not a fat tree"},
           {shaped_cluster("DRAGONFLY", "3,1;1,1;2,1;1", 6), "3 groups"}})
    EXPECT_THAT(refusal(parts + element), AllOf(HasSubstr("p.xml:3: "), HasSubstr(cause)));
}

TEST_F(SimgridMachine, ZonesNestAtMost64Deep) {
  std::string zones = "<host id='a' speed='1'/>";
  for (int depth = 0; depth < 64; ++depth)
    zones = fmt::format("<zone id='z{}'>{}</zone>", depth, zones);
  EXPECT_EQ(refusal(zones), "no error");
  EXPECT_THAT(refusal("<zone id='top'>" + zones + "</zone>"), HasSubstr("nested over 64 deep"));
}

TEST_F(SimgridMachine, Grid5000HasItsPublishedTotals) {
  SKIP_WITHOUT(data_file("g5k.xml"));
  const Platform platform = read_simgrid_machine(data_file("g5k.xml"));
  const Groups sites = platform.topology.make(1528)->groups();
  std::size_t networks = 0;
  for (const auto& site : sites) networks += site.size();
  EXPECT_EQ(std::tuple(sites.size(), networks, platform.hosts.size()), std::tuple(9, 40, 1528));
  EXPECT_NEAR(platform.mean_speed(1528).value() * 1528, 19086.2769e9, 1e5);
}

}  // namespace gridcube::test
