#pragma once

#include <cstddef>
#include <memory>

#include "gridcube/core/error.hpp"

namespace gridcube {

// Zeroed memory that every process of this host gets by giving the same key and size. Null if it
// cannot be had. It is POSIX shared memory rather than an MPI window, which hangs MPI_Finalize once
// a rank has died.
std::shared_ptr<void> map_shared_memory(unsigned key, std::size_t bytes);
// Once all have mapped it. It then lasts until the last of them lets go, however they end.
void unlink_shared_memory(unsigned key);

Error no_shared_memory();

}  // namespace gridcube
