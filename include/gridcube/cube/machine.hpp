#pragma once

#include <functional>

#include "gridcube/cube/node.hpp"
#include "gridcube/network/job.hpp"

namespace gridcube::cube {

using gridcube::Switching;
using network::Execution;

// The short way to name the paper's machine: a rank on each node, every link alike, and sends that
// cost no processor time. On the wall clock node k is rank k, and a link that is not free holds
// real messages back.
struct Machine {
  Clock clock = Clock::virtual_time;
  Link link;
  Switching switching = Switching::store_and_forward;
  // Operations per second, drawn for each node.
  Distribution speed{Distribution::Shape::constant, 1e9};
  std::uint64_t seed = 1;
};

// Collective. Runs `program` as each of the job's ranks, which it sees as its nodes. Throws on all
// real ranks if one throws or they deadlock. `prepare` is called for each, where it will run,
// before the clock starts.
Execution execute(World& world, const network::Job& job,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare = {});

Execution execute(World& world, const Topology& topology, const Machine& machine,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare = {});

}  // namespace gridcube::cube
