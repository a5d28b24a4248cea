// Preloaded into an MPI program, has each rank print the wall-clock seconds from the return of
// MPI_Init to the call of MPI_Finalize, which is the span that a recording covers.
#include <mpi.h>

#include <cstdio>

namespace {

double& start_s() {
  static double seconds = 0;
  return seconds;
}

}  // namespace

extern "C" int MPI_Init(int* argc, char*** argv) {
  const int status = PMPI_Init(argc, argv);
  start_s() = PMPI_Wtime();
  return status;
}

extern "C" int MPI_Finalize() {
  std::printf("mpi_span_s %.6f\n", PMPI_Wtime() - start_s());
  std::fflush(stdout);
  return PMPI_Finalize();
}
