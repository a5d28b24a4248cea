#include "cube/programs/built_in.hpp"

namespace gridcube::cube {

Registry<Benchmark>& programs() {
  static Registry<Benchmark> registry{
      {"pi", pi_benchmark()},
      {"sort", sort_benchmark()},
      {"stencil", stencil_benchmark()},
      {"amdahl", amdahl_benchmark()},
      {"exchange", exchange_benchmark()},
      {"traffic", traffic_benchmark()},
      {"pingpong", mpi_benchmark(MpiBenchmark::pingpong)},
      {"sendrecv", mpi_benchmark(MpiBenchmark::sendrecv)},
      {"barrier", mpi_benchmark(MpiBenchmark::barrier)},
      {"bcast", mpi_benchmark(MpiBenchmark::bcast)},
      {"reduce", mpi_benchmark(MpiBenchmark::reduce)},
      {"allreduce", mpi_benchmark(MpiBenchmark::allreduce)},
      {"allgather", mpi_benchmark(MpiBenchmark::allgather)},
      {"alltoall", mpi_benchmark(MpiBenchmark::alltoall)},
  };
  return registry;
}

bool only_communicates(std::string_view program) {
  return mpi_call_of(program) || program == "exchange" || program == "traffic";
}

}  // namespace gridcube::cube
