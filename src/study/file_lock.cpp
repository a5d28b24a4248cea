#include "study/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "gridcube/core/error.hpp"

namespace gridcube::study {

FileLock::FileLock(const std::filesystem::path& file, Mode mode, std::string_view subject)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0)
    throw bad_input("cannot write {}: {}.\nChoose another --out.", file.string(),
                    std::strerror(errno));
  const int operation =
      (mode == Mode::shared ? LOCK_SH : LOCK_EX) | (mode == Mode::queued ? 0 : LOCK_NB);
  // Any other error is that of a file system without locks, on which a study still runs.
  if (flock(descriptor_, operation) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw run_failed("another study is running {}.\nWait for it to end, or choose another --out.",
                   subject);
}

FileLock::~FileLock() { close(descriptor_); }

FileLock lock_folder(const std::filesystem::path& folder, FileLock::Mode mode) {
  // If this fails, so does the lock, which says why.
  std::error_code ignored;
  create_directories(folder / "points", ignored);
  return {folder / ".lock", mode, "in " + folder.string()};
}

}  // namespace gridcube::study
