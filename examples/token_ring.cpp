// The library without the command: a token goes once round the nodes of a topology of your own,
// on the real ranks and then on 1,000 virtual nodes.
//
//   mpirun -n 2 build/examples/token_ring
#include "gridcube/cube/machine.hpp"

namespace {

using namespace gridcube;

class OneWayRing final : public Topology {
 public:
  using Topology::Topology;

  NodeId next_hop(NodeId here, NodeId /*destination*/) const override {
    return (here + 1) % nodes();
  }
};

cube::Program pass_token(cube::Node& node) {
  int token = 0;
  if (node.id() != cube::host) token = co_await node.recv<int>(node.id() - 1);
  node.send((node.id() + 1) % node.count(), token + 1);
  if (node.id() != cube::host) co_return;
  token = co_await node.recv<int>();
  fmt::print("The token met {} nodes.\n", token);
}

}  // namespace

int main() try {
  using namespace std::chrono_literals;
  World world;
  const auto real = cube::execute(world, OneWayRing(world.size()), {Clock::wall}, pass_token);
  if (world.is_root()) fmt::print("Wall clock, measured: {} ns\n", real.time.count());

  const cube::Machine machine{Clock::virtual_time, {.latency = 1us, .bytes_per_s = 1e9}};
  const auto emulated = cube::execute(world, OneWayRing(1000), machine, pass_token);
  if (world.is_root()) fmt::print("Virtual clock, emulated: {} ns\n", emulated.time.count());
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
