#pragma once

#include <boost/mpi/environment.hpp>
#include <optional>

#include "gridcube/runtime/world.hpp"
#include "runtime/shared_cores.hpp"
#include "runtime/transport.hpp"

namespace gridcube {

// What the engines need of the world.
struct World::Session {
  explicit Session(bool joins_mpi);
  ~Session();

  // Collective. Sleeps until all ranks are here, then throws on all of them if any brought an
  // error.
  void meet(const std::optional<Error>& error = std::nullopt);

  // Collective. This host's clock minus rank 0's.
  Duration clock_offset();

  // The first two are empty without a launcher.
  std::optional<boost::mpi::environment> environment;
  std::optional<MpichYield> mpich_yield;
  std::optional<boost::mpi::communicator> ranks;
  int rank = 0;
  int useful_virtual_ranks = 1;
  std::optional<Allocation> allocation;
  std::optional<Transport> transport;
};

}  // namespace gridcube
