#include <mpi.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "mix.hpp"

namespace {

// Every message starts with its sender's running sum, so that rank 0's final
// sum depends on the traffic of all ranks without a closing collective.
std::uint64_t exchange(int rank, int size, int rounds, int bytes) {
  std::vector<char> out(bytes);
  std::vector<char> in(bytes);
  std::uint64_t sum = mix(rank);
  for (int round = 0; round < rounds; ++round) {
    for (int bit = 1; bit < size; bit *= 2) {
      std::memcpy(out.data(), &sum, sizeof sum);
      MPI_Sendrecv(out.data(), bytes, MPI_BYTE, rank ^ bit, 0, in.data(), bytes, MPI_BYTE,
                   rank ^ bit, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      std::uint64_t theirs = 0;
      std::memcpy(&theirs, in.data(), sizeof theirs);
      // Plain addition would double the sum at each step until it wraps to 0.
      sum += mix(theirs);
    }
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || std::atoi(argv[2]) < 8 || (size & (size - 1)) != 0) {
    if (rank == 0) std::fputs("usage: exchange ROUNDS BYTES (BYTES >= 8, 2^d ranks)\n", stderr);
    MPI_Finalize();
    return 2;
  }
  const int rounds = std::atoi(argv[1]);

  const double start = MPI_Wtime();
  const std::uint64_t sum = exchange(rank, size, rounds, std::atoi(argv[2]));

  if (rank == 0) {
    std::int64_t messages = 0;
    for (int bit = 1; bit < size; bit *= 2) messages += std::int64_t{size} * rounds;
    std::printf("{\"messages\": %" PRId64 ", \"checksum\": \"%016" PRIx64
                "\", \"mpi_time_s\": %.9g}\n",
                messages, sum, MPI_Wtime() - start);
  }
  MPI_Finalize();
  return 0;
}
