#pragma once

#include <filesystem>

namespace gridcube {

// A file that appears whole and on the disk, or not at all: it is written under a hidden name
// beside its target.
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

  // From now on the draft is a sound file of the work so far, whenever a signal can be handled.
  void keep_if_interrupted() { worth_keeping_ = true; }
  // Publishes work that ended early, and gives its name. That is the target only if it is free and
  // `as_target`, so that a part never replaces a whole. Null if it fails. Safe in a signal handler.
  const char* publish_part(bool as_target) noexcept;

  struct Interrupted {
    bool had_draft = false;
    // Null if the draft was removed.
    const char* kept_as = nullptr;
  };
  // For a signal handler: removes or publishes the newest draft of this process.
  static Interrupted on_interrupt() noexcept;

 private:
  std::filesystem::path target_;
  std::filesystem::path folder_;
  std::filesystem::path draft_;
  std::filesystem::path spare_target_;
  bool replace_;
  bool worth_keeping_ = false;
  bool published_ = false;
};

// Removes the drafts that killed processes left in a folder in which nobody is writing.
void remove_drafts(const std::filesystem::path& folder);

}  // namespace gridcube
