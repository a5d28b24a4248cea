// Real data through each library's algorithms.
#include <numeric>

#include "gridcube/cube/machine.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "support/support.hpp"

namespace gridcube::test {
namespace {

using Values = std::vector<std::int64_t>;

// Item i of node n is `n * 1000003 + i`.
Values values_of_node(std::int64_t node, std::int64_t length) {
  Values values(length);
  std::iota(values.begin(), values.end(), node * 1'000'003);
  return values;
}

Values sums_over(std::int64_t nodes, std::int64_t first, std::int64_t length) {
  Values sums;
  for (std::int64_t i = first; i < first + length; ++i)
    sums.push_back(nodes * (nodes - 1) / 2 * 1'000'003 + nodes * i);
  return sums;
}

cube::Program check_rooted(cube::Node& node, std::int64_t length, NodeId root) {
  const NodeId nodes = node.count();
  const Values own = values_of_node(node.id(), length);
  const Values only_at_root = node.id() == root ? own : Values{};
  const Values heard = co_await node.broadcast(only_at_root, root);
  EXPECT_TRUE(heard == values_of_node(root, length)) << "broadcast";
  const Values sums = co_await node.reduce_each(own, std::plus{}, root);
  EXPECT_TRUE(node.id() != root || sums == sums_over(nodes, 0, length)) << "reduce_each";
  const NodeId ids = co_await node.reduce(node.id(), std::plus{}, root);
  EXPECT_TRUE(node.id() != root || ids == nodes * (nodes - 1) / 2) << "reduce";
  const Values share = co_await node.scatter(only_at_root, root);
  EXPECT_EQ(std::ssize(share), length / nodes + (node.id() < length % nodes ? 1 : 0)) << "scatter";
  const Values gathered = co_await node.gather(share, root);
  EXPECT_TRUE(gathered == only_at_root) << "gather";
}

Values longer(const Values& one, const Values& other) {
  return one.size() > other.size() ? one : other;
}

cube::Program check_unrooted(cube::Node& node, std::int64_t length) {
  const NodeId nodes = node.count();
  const Values own = values_of_node(node.id(), length);
  const Values sums = co_await node.allreduce_each(own, std::plus{});
  EXPECT_TRUE(sums == sums_over(nodes, 0, length)) << "allreduce_each";
  const Values of_own_length = values_of_node(0, node.id());
  const Values longest = co_await node.allreduce(of_own_length, longer);
  EXPECT_EQ(std::ssize(longest), nodes - 1) << "allreduce";

  const std::int64_t block = length / nodes;
  const Values whole = values_of_node(node.id(), block * nodes);
  const Values share = co_await node.reduce_scatter(whole, std::plus{});
  EXPECT_TRUE(share == sums_over(nodes, node.id() * block, block)) << "reduce_scatter";
  const Values all = co_await node.allgather(share);
  EXPECT_TRUE(all == sums_over(nodes, 0, block * nodes)) << "allgather";

  const Values for_each = values_of_node(node.id(), nodes);
  const Values parts = co_await node.all_to_all(for_each);
  std::vector<Values> lists;
  for (NodeId to = 0; to < nodes; ++to) lists.push_back(values_of_node(node.id(), to % 3));
  lists = co_await node.all_to_all(lists);
  for (NodeId from = 0; from < nodes; ++from) {
    EXPECT_EQ(parts[from], values_of_node(from, nodes)[node.id()]) << "all_to_all";
    EXPECT_EQ(lists[from], values_of_node(from, node.id() % 3)) << "all_to_all of lists";
  }
  co_await node.barrier();
}

}  // namespace

TEST(NodeCollectives, GiveTheRightDataUnderEveryLibrary) {
  for (const char* library : {"hypercube", "openmpi-4.0", "openmpi-4.1", "openmpi-5", "mpich"}) {
    for (const auto& [ranks, ranks_per_node] :
         {std::pair{1, 1}, {2, 1}, {3, 1}, {7, 3}, {8, 2}, {14, 4}, {33, 8}}) {
      for (const std::int64_t length : {0, 1, 50, 3001, ranks < 15 ? 140'000 : 9000}) {
        SCOPED_TRACE(fmt::format("{} on {} ranks, {} items", library, ranks, length));
        const Platform platform{.link = {Duration{1000}, 1e9},
                                .mpi = {.library = library, .eager_bytes = 100}};
        cube::execute(world(),
                      {platform, Hypercube(ranks), Clock::virtual_time, ranks, ranks_per_node},
                      [&](cube::Node& node) -> cube::Program {
                        co_await check_rooted(node, length, 0);
                        co_await check_rooted(node, length, node.count() * 2 / 3);
                        co_await check_unrooted(node, length);
                      });
        if (HasFailure()) return;
      }
    }
  }
}

TEST(NodeCollectives, RefuseListsOfUnequalLength) {
  const auto program = [](cube::Node& node) -> cube::Program {
    const Values own = values_of_node(0, 4 + node.id());
    co_await node.allreduce_each(own, std::plus{});
  };
  EXPECT_THAT(error_of([&] { cube::execute(world(), Hypercube(2), {}, program); }),
              HasSubstr("not as long as that of node 1"));
}

}  // namespace gridcube::test
