#include <fmt/ranges.h>

#include <numeric>
#include <random>
#include <set>

#include "gridcube/core/text.hpp"
#include "platform/simgrid_routes.hpp"

namespace gridcube::test {

// Compares routes, link by link, with those of SimGrid's `Host::route_to`.
class SimgridPeer : public testing::Test {
 protected:
  // SimGrid gives no meaning to the order of a route's links, and its Dijkstra zones reverse some.
  enum class Order { same, any };

  void SetUp() override {
    if (!std::filesystem::exists(peer)) GTEST_SKIP() << "install SimGrid to compare routes with it";
  }

  void compare_zones(std::string_view zones, Order order = Order::same) {
    SCOPED_TRACE(zones);
    compare_file(scratch_.write("p.xml", simgrid_file(zones)), order);
  }

  void compare_file(const std::string& file, Order order = Order::same) {
    const Platform platform = read_simgrid_machine(file);
    const auto topology = platform.topology.make(1);
    const auto pairs = pairs_among(topology->nodes());
    std::string names;
    for (const auto& [from, to] : pairs)
      names += fmt::format("{}\t{}\n", topology->vertex_name(from), topology->vertex_name(to));
    const std::string answer = ask_simgrid(file, names);
    const auto lines = split(trim(answer), '\n');
    ASSERT_EQ(lines.size(), pairs.size());
    their_name_.clear();
    our_name_.clear();
    for (std::size_t index = 0; index < pairs.size() && !HasFailure(); ++index) {
      const auto [from, to] = pairs[index];
      SCOPED_TRACE(fmt::format("{}, from {} to {}: {}", file, from, to, lines[index]));
      compare_route(platform, from, to, split(lines[index], '\t'), order);
    }
  }

  // A connected graph in which many routes are equally short. Its members are hosts, or clusters.
  static std::string random_zone(std::string_view routing, bool of_clusters, unsigned seed) {
    constexpr int members = 14;
    std::mt19937 random(seed);
    std::vector<int> order(members);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::string parts;
    std::string routes;
    std::set<std::pair<int, int>> joined;
    for (int member = 0; member < members; ++member) {
      parts += of_clusters ? fmt::format(
                                 "<cluster id='m{0}' prefix='h{0}-' suffix='' radical='0-1' "
                                 "speed='1f' bw='1GBps' lat='{0}us' bb_bw='2GBps'/>\n",
                                 member)
                           : fmt::format("<host id='m{}' speed='1f'/>\n", member);
    }
    for (int edge = 1; edge < 2 * members; ++edge) {
      const int from = order[edge < members ? edge : random() % members];
      const int to = order[random() % std::min(edge, members)];
      if (from == to || !joined.insert(std::minmax(from, to)).second) continue;
      std::string links;
      for (int link = random() % 4 == 0 ? 2 : 1; link > 0; --link) {
        parts +=
            fmt::format("<link id='l{0}-{1}' bandwidth='{0}MBps' latency='{0}us'/>\n", edge, link);
        links += fmt::format("<link_ctn id='l{}-{}'/>", edge, link);
      }
      const std::string gateways =
          fmt::format("gw_src='h{}-{}' gw_dst='h{}-0'", from, random() % 2, to);
      routes +=
          fmt::format("<{0} src='m{1}' dst='m{2}' {3} symmetrical='{4}'>{5}</{0}>\n",
                      of_clusters ? "zoneRoute" : "route", from, to, of_clusters ? gateways : "",
                      edge < members || random() % 2 == 0 ? "YES" : "NO", links);
    }
    return fmt::format("<zone id='world' routing='{}'>{}{}</zone>", routing, parts, routes);
  }

 private:
  static constexpr const char* peer = BUILD_DIR "/benchmarks/s4u_routes";

  // All of them, or else a sample.
  static std::vector<std::pair<NodeId, NodeId>> pairs_among(NodeId nodes) {
    constexpr std::int64_t most = 20'000;
    const std::int64_t all = std::int64_t{nodes} * nodes;
    std::mt19937_64 random(nodes);
    std::vector<std::pair<NodeId, NodeId>> pairs;
    for (std::int64_t index = 0; index < std::min(all, most); ++index) {
      const auto pair = static_cast<NodeId>(all > most ? random() % all : index);
      if (pair / nodes != pair % nodes) pairs.emplace_back(pair / nodes, pair % nodes);
    }
    return pairs;
  }

  std::string ask_simgrid(const std::string& file, const std::string& pairs) const {
    const auto log = scratch_.write("log", "");
    const std::string command = fmt::format("{} {} {} >{}", shell_quote(peer), shell_quote(file),
                                            shell_quote(scratch_.write("pairs", pairs).string()),
                                            shell_quote((scratch_.path() / "routes").string()));
    EXPECT_EQ(run_shell(command, log), 0) << scratch_.read("log");
    return scratch_.read("routes");
  }

  void compare_route(const Platform& platform, NodeId from, NodeId to,
                     const std::vector<std::string_view>& fields, Order order) {
    const auto number = [&](std::size_t field) { return std::stod(std::string(fields[field])); };
    std::vector<NamedLink> theirs;
    for (std::size_t field = 1; field < fields.size(); field += 4) {
      theirs.push_back(
          {std::string(fields[field]),
           {from_seconds(number(field + 1)), number(field + 2), number(field + 3) > 0}});
    }
    if (theirs.empty()) {
      EXPECT_THAT(error_of([&] { links_crossed(platform, from, to); }), HasSubstr("no links lead"));
      return;
    }
    std::vector<NamedLink> ours = links_crossed(platform, from, to);
    ASSERT_EQ(ours.size(), theirs.size());
    if (order == Order::any) {
      std::ranges::sort(ours, {}, &NamedLink::name);
      std::ranges::sort(theirs, {}, &NamedLink::name);
    }
    Duration latency{};
    for (std::size_t index = 0; index < ours.size(); ++index) {
      compare_link(ours[index], theirs[index]);
      latency += ours[index].cost.latency;
    }
    // Each link's latency is rounded to a nanosecond.
    EXPECT_NEAR(to_seconds(latency), number(0), 0.5e-9 * static_cast<double>(ours.size()));
  }

  // The links of a shaped cluster have other names here, but the same routes must share each.
  void compare_link(const NamedLink& ours, const NamedLink& theirs) {
    EXPECT_EQ(ours.cost, theirs.cost) << ours.name;
    EXPECT_EQ(their_name_.try_emplace(ours.name, theirs.name).first->second, theirs.name);
    EXPECT_EQ(our_name_.try_emplace(theirs.name, ours.name).first->second, ours.name);
  }

  Scratch scratch_;
  std::map<std::string, std::string> their_name_;
  std::map<std::string, std::string> our_name_;
};

TEST_F(SimgridPeer, AgreesOnTheRoutesWorkedOutByHand) {
  compare_zones(listed_routes);
  compare_zones(nested_zones, Order::any);
}

TEST_F(SimgridPeer, AgreesOnWhichOfTheShortestPathsIsTaken) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    compare_zones(random_zone("Floyd", false, seed));
    compare_zones(random_zone("Floyd", true, seed));
    compare_zones(random_zone(seed % 2 == 0 ? "Dijkstra" : "DijkstraCache", false, seed),
                  Order::any);
  }
}

TEST_F(SimgridPeer, AgreesOnShapedClusters) {
  for (const char* more : {"", "limiter_link='3GBps' sharing_policy='SHARED'"}) {
    compare_zones(shaped_cluster("TORUS", "4,1,5,2", 40, more));
    compare_zones(shaped_cluster("TORUS", "6", 9, more));
    compare_zones(shaped_cluster("FAT_TREE", "3;5,3,4;2,2,2;1,1,1", 60, more));
    compare_zones(shaped_cluster("FAT_TREE", "3;4,3,4;1,2,2;2,3,2", 48, more));
    compare_zones(shaped_cluster("DRAGONFLY", "3,4;2,3;3,2;2", 36, more));
    compare_zones(shaped_cluster("DRAGONFLY", "1,1;3,1;2,1;1", 6, more));
  }
}

TEST_F(SimgridPeer, AgreesOnGrid5000) {
  SKIP_WITHOUT(data_file("g5k.xml"));
  compare_file(data_file("g5k.xml"));
}

TEST_F(SimgridPeer, AgreesOnPublishedPlatforms) {
  SKIP_WITHOUT(data_file("platforms"));
  const std::map<std::string, std::string> refused{{"vivaldi.xml", "Vivaldi"},
                                                   {"two_hosts_profiles.xml", "speed_file"}};
  for (const auto& entry : std::filesystem::directory_iterator(data_file("platforms"))) {
    if (const auto cause = refused.find(entry.path().filename()); cause != refused.end()) {
      EXPECT_THAT(error_of([&] { read_simgrid_machine(entry.path()); }), HasSubstr(cause->second));
    } else {
      compare_file(entry.path());
    }
  }
}

}  // namespace gridcube::test
