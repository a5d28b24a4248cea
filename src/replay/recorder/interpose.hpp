#pragma once

#include <dlfcn.h>

// Open MPI's Fortran bindings call PMPI_Send and never MPI_Send, so both names are taken over. That
// serves every language with one wrapper, which finds the library's own function behind it.
#define GRIDCUBE_NEXT(symbol) reinterpret_cast<decltype(&P##symbol)>(dlsym(RTLD_NEXT, "P" #symbol))

#define GRIDCUBE_DEFINE(symbol, parameters)                                                 \
  extern "C" [[gnu::visibility("default"), gnu::alias("P" #symbol)]] int symbol parameters; \
  extern "C" [[gnu::visibility("default")]] int P##symbol parameters

// The last argument is an expression that gives the result. It has `call`, and `real()` passes the
// parameters on as they then are.
#define GRIDCUBE_INTERPOSE(symbol, kind, parameters, arguments, ...)                 \
  GRIDCUBE_DEFINE(symbol, parameters) {                                              \
    static const auto next = GRIDCUBE_NEXT(symbol);                                  \
    const Call call(#symbol, __builtin_return_address(0), kind);                     \
    if (!call) return next arguments;                                                \
    const auto real = [&] { return call.unlocked([&] { return next arguments; }); }; \
    return __VA_ARGS__;                                                              \
  }

#define GRIDCUBE_WRAP(name, ...) GRIDCUBE_INTERPOSE(MPI_##name, CallKind::plain, __VA_ARGS__)
#define GRIDCUBE_POLL(name, ...) GRIDCUBE_INTERPOSE(MPI_##name, CallKind::poll, __VA_ARGS__)

// Since MPI 4 a call with a `Count` or a `Displacement` has a twin, in which they have 64 bits.
#define GRIDCUBE_NARROW(symbol, ...)                       \
  namespace narrow {                                       \
  using Count = int;                                       \
  using Displacement = int;                                \
  GRIDCUBE_INTERPOSE(symbol, CallKind::plain, __VA_ARGS__) \
  }
#if MPI_VERSION >= 4
#define GRIDCUBE_WIDE(name, ...)       \
  namespace wide {                     \
  using Count = MPI_Count;             \
  using Displacement = MPI_Aint;       \
  GRIDCUBE_WRAP(name##_c, __VA_ARGS__) \
  }
#else
#define GRIDCUBE_WIDE(name, ...)
#endif
#define GRIDCUBE_COUNTED(name, ...)        \
  GRIDCUBE_NARROW(MPI_##name, __VA_ARGS__) \
  GRIDCUBE_WIDE(name, __VA_ARGS__)

#define GRIDCUBE_LIST(...) __VA_ARGS__

// An argument that does not matter. To pass on more of them than there are does no harm.
using Word = void*;

namespace gridcube::replay {

void refuse_call(const char* name);

}  // namespace gridcube::replay
