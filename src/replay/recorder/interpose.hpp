#pragma once

#include <dlfcn.h>

// Open MPI's Fortran bindings call PMPI_Send and never MPI_Send, so both names are taken over. That
// serves every language with one wrapper, which finds the library's own function behind it.
#define GRIDCUBE_WRAP(name, ...)                                                \
  extern "C" int MPI_##name(__VA_ARGS__) __attribute__((alias("PMPI_" #name))); \
  extern "C" int PMPI_##name(__VA_ARGS__)

#define GRIDCUBE_REAL(name)                                                        \
  ([] {                                                                            \
    static const auto real =                                                       \
        reinterpret_cast<decltype(&PMPI_##name)>(dlsym(RTLD_NEXT, "PMPI_" #name)); \
    return real;                                                                   \
  }())

namespace gridcube::replay {

// Makes the replay refuse the recording, and name this call.
void note_unmodelled(const char* call);

}  // namespace gridcube::replay
