#pragma once

#include <filesystem>

namespace gridcube::study {

// A lock on a file, which ends with the process however that ends.
class FileLock {
 public:
  enum class Mode { exclusive, shared, queued };

  // `queued` is exclusive, but waits its turn. The others throw, saying that `subject` is in use.
  FileLock(const std::filesystem::path& file, Mode mode, std::string_view subject = {});
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

// Makes a study's folder if need be.
FileLock lock_folder(const std::filesystem::path& folder, FileLock::Mode mode);

}  // namespace gridcube::study
