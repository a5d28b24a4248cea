#include <mpi.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

// Under SMPI all ranks' buffers are the same few pages, and what is sent from them is not copied.
#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC std::malloc
#define SMPI_SHARED_FREE std::free
#endif

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 2 || std::atoi(argv[1]) < 1) {
    if (rank == 0) std::fputs("usage: alltoall BYTES (for each pair of ranks)\n", stderr);
    MPI_Finalize();
    return 2;
  }
  const int bytes = std::atoi(argv[1]);
  void* out = SMPI_SHARED_MALLOC(static_cast<std::size_t>(bytes) * size);
  void* in = SMPI_SHARED_MALLOC(static_cast<std::size_t>(bytes) * size);

  const double start = MPI_Wtime();
  MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);

  if (rank == 0) {
    std::printf("{\"messages\": %" PRId64 ", \"mpi_time_s\": %.9g}\n",
                std::int64_t{size} * (size - 1), MPI_Wtime() - start);
  }
  SMPI_SHARED_FREE(in);
  SMPI_SHARED_FREE(out);
  MPI_Finalize();
  return 0;
}
