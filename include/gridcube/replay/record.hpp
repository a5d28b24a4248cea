#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace gridcube::replay {

// Runs this rank's copy of an MPI program under the recorder, and gives its exit status. Rank 0
// then makes the recording. The caller is one of the launcher's processes, and has not started MPI.
// An empty `file` is a name after the job.
int record(std::span<const std::string> command, std::filesystem::path file, bool replace);

}  // namespace gridcube::replay
