#pragma once

#include "gridcube/workload/trace.hpp"

namespace gridcube {

Trace read_swf(const std::filesystem::path& file, std::int64_t limit);
Trace read_sacct(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit);
Trace read_batsim(const std::filesystem::path& file, std::int64_t limit);

// Throws if any is given, since `file` is not a dump.
void refuse_sacct_options(const std::filesystem::path& file, const TraceOptions& options);

// Adds the job, or counts why it cannot run.
void add_if_usable(Trace& trace, Job job);

}  // namespace gridcube
