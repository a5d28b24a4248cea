#pragma once

#include <filesystem>

namespace gridcube {

// A file that appears whole or not at all: it is written under a hidden name beside its target.
class PendingFile {
 public:
  // Throws at once if the target exists and may not be replaced, or if its folder is not writable.
  PendingFile(std::filesystem::path target, bool replace);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& target() const { return target_; }
  // Where to write.
  const std::filesystem::path& draft() const { return draft_; }

  void publish();
  // Writes the whole of a text file, and publishes it.
  void publish(std::string_view text);

  // Removes the newest draft of this process, if it has one. Safe in a signal handler.
  static bool discard_draft();

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
  bool replace_;
  bool published_ = false;
};

}  // namespace gridcube
