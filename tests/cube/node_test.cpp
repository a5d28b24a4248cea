#include <bit>
#include <numeric>

#include "gridcube/cube/machine.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "support/support.hpp"

namespace gridcube::test {

using namespace cube;
using namespace std::chrono_literals;

// Each test runs with a node on each real rank, and on the virtual clock at several node counts.
class NodeOnRanks : public testing::TestWithParam<NodeId> {
 protected:
  static NodeId nodes() { return GetParam() == 0 ? world().size() : GetParam(); }
  static Execution run(const std::function<Program(Node&)>& program) {
    const Machine machine =
        GetParam() == 0 ? Machine{Clock::wall} : Machine{Clock::virtual_time, {1us, 1e9}};
    return execute(world(), Hypercube(nodes()), machine, program);
  }
};

INSTANTIATE_TEST_SUITE_P(Clock, NodeOnRanks, testing::Values(0, 6, 16, 45), [](const auto& nodes) {
  return nodes.param == 0 ? "wall" : fmt::format("virtual{}", nodes.param);
});

TEST_P(NodeOnRanks, HopsAndLinkCountsFollowTheRoutes) {
  const Execution execution = run([](Node& node) -> Program {
    for (NodeId to = 0; to < node.count(); ++to) node.send(to, node.id());
    for (NodeId left = node.count(); left > 0; --left) {
      const Packet packet = co_await node.recv();
      EXPECT_EQ(packet.as<NodeId>(), packet.source());
      EXPECT_EQ(packet.hops(), std::popcount<unsigned>(packet.source() ^ node.id()));
    }
  });
  if (!world().is_root()) return;
  std::map<std::pair<NodeId, NodeId>, std::int64_t> expected;
  for (NodeId pair = 0; pair < nodes() * nodes(); ++pair) {
    const auto path = Hypercube(nodes()).route(pair / nodes(), pair % nodes());
    for (std::size_t hop = 1; hop < path.size(); ++hop) ++expected[{path[hop - 1], path[hop]}];
  }
  decltype(expected) counted;
  for (const network::LinkLoad& link : execution.links)
    counted[{link.from, link.port}] = link.messages;
  EXPECT_EQ(counted, expected);
  EXPECT_EQ(execution.messages, nodes() * (nodes() - 1));
}

TEST_P(NodeOnRanks, ReceivesBySourceAndTagInTheOrderSent) {
  run([](Node& node) -> Program {
    for (int number = 0; number < 20; ++number) node.send(host, number, number % 2);
    co_await node.barrier();
    if (node.id() != host) co_return;
    for (NodeId source = node.count() - 1; source >= 0; --source) {
      for (int odd = 1; odd < 20; odd += 2) {
        const int number = co_await node.recv<int>(source, 1);
        EXPECT_EQ(number, odd);
      }
      const int first_left = co_await node.recv<int>(source);
      EXPECT_EQ(first_left, 0);
    }
    std::vector<int> last(node.count());
    for (int left = 9 * node.count(); left > 0; --left) {
      const Packet packet = co_await node.recv(any_source, 0);
      EXPECT_EQ(packet.as<int>(), last[packet.source()] += 2);
    }
  });
}

TEST_P(NodeOnRanks, CollectivesWorkFromEveryRoot) {
  run([](Node& node) -> Program {
    const NodeId count = node.count();
    for (NodeId root = 0; root < count; ++root) {
      const NodeId heard = co_await node.broadcast(node.id(), root);
      EXPECT_EQ(heard, root);
      const NodeId sum = co_await node.reduce(node.id(), std::plus{}, root);
      EXPECT_TRUE(node.id() != root || sum == count * (count - 1) / 2);

      std::vector<int> all(node.id() == root ? 2 * count + root : 0);
      std::iota(all.begin(), all.end(), 0);
      const std::vector<int> share = co_await node.scatter(all, root);
      EXPECT_EQ(share.size(), node.id() < root ? 3 : 2);
      const std::vector<int> gathered = co_await node.gather(share, root);
      EXPECT_EQ(gathered, all);
    }
  });
}

std::vector<int> join(std::vector<int> left, const std::vector<int>& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

TEST_P(NodeOnRanks, AllreduceCombinesInNodeOrderAndAllToAllTransposes) {
  run([](Node& node) -> Program {
    std::vector<int> ids(node.count());
    std::iota(ids.begin(), ids.end(), 0);
    const std::vector<int> own(1, node.id());
    const std::vector<int> joined = co_await node.allreduce(own, join);
    EXPECT_EQ(joined, ids);

    for (int& part : ids) part += 100 * node.id();
    const std::vector<int> parts = co_await node.all_to_all(ids);
    for (NodeId from = 0; from < node.count(); ++from)
      EXPECT_EQ(parts[from], 100 * from + node.id());
  });
}

TEST_P(NodeOnRanks, BarrierHoldsAllUntilTheLastArrives) {
  run([](Node& node) -> Program {
    if (node.id() == node.count() - 1) co_await node.compute(2e7, usleep, 20'000);
    co_await node.barrier();
    EXPECT_GE(node.now(), 20ms);
  });
}

TEST_P(NodeOnRanks, DeadlockNamesWhoWaitsForWhom) {
  const auto program = [](Node& node) -> Program {
    co_await node.recv((node.id() + 1) % node.count(), 7);
  };
  EXPECT_THAT(error_of([&] { run(program); }),
              AllOf(HasSubstr(fmt::format("deadlock: {0} of {0} nodes", nodes())),
                    HasSubstr(fmt::format("node 0 waits for node {} (tag 7)", 1 % nodes()))));
}

TEST_P(NodeOnRanks, AThrowInsideAComputationNamesItsNode) {
  const auto program = [](Node& node) -> Program {
    if (node.id() == node.count() - 1)
      co_await node.compute(1e6, [] { throw std::runtime_error("out of luck"); });
    co_await node.barrier();
  };
  EXPECT_EQ(error_of([&] { run(program); }),
            fmt::format("the program on node {} failed: out of luck", nodes() - 1));
}

Routine<int> depth_of(int levels) {
  if (levels == 0) co_return 0;
  co_return 1 + co_await depth_of(levels - 1);
}

TEST(Routine, LongChainsNeedNoStack) {
  int depth = 0;
  execute(world(), Hypercube(1), {}, [&](Node&) -> Program { depth = co_await depth_of(300'000); });
  EXPECT_EQ(depth, 300'000);
}

TEST_P(NodeOnRanks, PaddingIsCountedButNotReceived) {
  const Execution execution = run([](Node& node) -> Program {
    node.send_as((node.id() + 1) % node.count(), 7, 100'000);
    const std::vector<int> payload = co_await node.recv<std::vector<int>>();
    EXPECT_THAT(payload, ElementsAre(7));
  });
  for (const network::LinkLoad& link : execution.links)
    EXPECT_EQ(link.bytes, link.messages * 100'000);
}

}  // namespace gridcube::test
