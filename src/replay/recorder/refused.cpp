// Every call of the MPI library that is not in harmless.txt gets a weak wrapper here. Unless
// another file models the call, it still works, and the replay refuses the recording.
//
// mpi.h is left out, so that one signature can serve for all: every argument of these is an integer
// or a pointer, and none has more than 14.
#include "replay/recorder/interpose.hpp"

#define GRIDCUBE_WORDS                                                                             \
  (Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, \
   Word m, Word n)

#define GRIDCUBE_CALL(symbol)                                                         \
  extern "C" [[gnu::visibility("default"), gnu::weak]] int P##symbol GRIDCUBE_WORDS { \
    gridcube::replay::refuse_call(#symbol);                                           \
    static const auto next = GRIDCUBE_NEXT(symbol);                                   \
    return next(a, b, c, d, e, f, g, h, i, j, k, l, m, n);                            \
  }                                                                                   \
  extern "C" [[gnu::visibility("default"), gnu::weak,                                 \
               gnu::alias("P" #symbol)]] int symbol GRIDCUBE_WORDS;

#include <mpi_calls.inc>
