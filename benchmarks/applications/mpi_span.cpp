// Preloaded into an MPI program, has each rank print the wall-clock seconds from the return of
// MPI_Init to the call of MPI_Finalize, which is the span that a recording covers. Fortran's
// bindings and the recorder call the PMPI names, so those are taken over too.
#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>

namespace {

double start_s = 0;

template <class... Arguments>
int call_next(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

int started(int status) {
  start_s = PMPI_Wtime();
  return status;
}

}  // namespace

extern "C" {

int PMPI_Init(int* argc, char*** argv) { return started(call_next("PMPI_Init", argc, argv)); }

int PMPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return started(call_next("PMPI_Init_thread", argc, argv, required, provided));
}

int PMPI_Finalize() {
  std::printf("mpi_span_s %.6f\n", PMPI_Wtime() - start_s);
  std::fflush(stdout);
  return call_next("PMPI_Finalize");
}

[[gnu::alias("PMPI_Init")]] int MPI_Init(int* argc, char*** argv);
[[gnu::alias("PMPI_Init_thread")]] int MPI_Init_thread(int* argc, char*** argv, int required,
                                                       int* provided);
[[gnu::alias("PMPI_Finalize")]] int MPI_Finalize();
}
