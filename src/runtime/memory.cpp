#include "gridcube/runtime/memory.hpp"

#include <malloc.h>

namespace gridcube {

void keep_heap_warm() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_ARENA_MAX, 1);
}

}  // namespace gridcube
