#pragma once

#include "gridcube/workload/workload.hpp"

namespace gridcube {

// The bytes of a task whose row gives none.
inline constexpr std::int64_t unknown_bytes = -1;

// The first `limit` rows of `id,submit,instructions,bytes,priority,pe`, for a grid of `pes`.
Workload read_task_table(const std::filesystem::path& file, std::int64_t limit, std::int32_t pes);

// Rounds, and refuses a size past the limit.
std::int64_t task_bytes(double bytes);

}  // namespace gridcube
