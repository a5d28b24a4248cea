#pragma once

#include <filesystem>

#include "replay/recording.hpp"
#include "replay/spool.hpp"

namespace gridcube::replay {

std::filesystem::path spool_path(const std::filesystem::path& folder, std::uint64_t id);

// Has no ranks if there is no such spool.
SpoolHeader read_spool_header(const std::filesystem::path& spool);

// Publishes the spools that rank 0's lists, and removes them. Gives `about`, with what they add.
Record pack(const std::filesystem::path& first_spool, Record about, RecordingWriter& writer);

}  // namespace gridcube::replay
