#pragma once

#include "gridcube/workload/trace.hpp"

namespace gridcube {

Trace read_swf(const std::filesystem::path& file, std::int64_t limit);
Trace read_sacct(const std::filesystem::path& file, const TraceOptions& options,
                 std::int64_t limit);
Trace read_batsim(const std::filesystem::path& file, std::int64_t limit);

// If the line is the header of a dump, what separates its fields.
std::optional<char> sacct_header_separator(std::string_view line);

// Adds the job, or counts why it cannot run.
void add_if_usable(Trace& trace, Job job);

}  // namespace gridcube
