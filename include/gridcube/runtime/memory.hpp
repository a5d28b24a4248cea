#pragma once

namespace gridcube {

// Makes this process keep the memory that it frees. Otherwise each repeat of a benchmark gets fresh
// pages from the kernel, and times their faults instead of the program.
void keep_heap_warm();

}  // namespace gridcube
