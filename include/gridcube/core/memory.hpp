#pragma once

#include <cstdint>
#include <string_view>

namespace gridcube {

// Throws if `count` things, named by `noun`, cannot fit within this host's free memory, the job's
// control group or the process's own limits. `bytes` is all that the process will then hold, and
// `sharers` processes on this host will each hold as much. Cheap enough to call for every row.
void require_memory(double bytes, std::int64_t count, std::string_view noun, int sharers = 1);

// Makes this process keep the memory that it frees. Otherwise each repeat of a benchmark gets fresh
// pages from the kernel, and times their faults instead of the program.
void keep_heap_warm();

}  // namespace gridcube
