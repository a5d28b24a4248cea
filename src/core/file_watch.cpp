#include "core/file_watch.hpp"

#include <unistd.h>

#include "core/digest.hpp"

namespace gridcube {

FileWatch::FileWatch(std::function<FileNames()> find_files) : find_files_(std::move(find_files)) {
  for (const std::string& name : find_files_()) {
    const std::string stamp = stamp_of(name);
    seen_[name] = {{name, digest_of_file(name)}, stamp};
  }
}

void FileWatch::after_launch() {
  ++launches_;
  for (const std::string& name : find_files_()) seen_.try_emplace(name, Seen{{name}});
  for (auto& [name, seen] : seen_) {
    const std::string stamp = stamp_of(name);
    if (stamp != seen.stamp) ++seen.file.changes;
    seen.stamp = stamp;
  }
}

std::vector<WatchedFile> FileWatch::files() const {
  std::vector<WatchedFile> files;
  for (const auto& [name, seen] : seen_) {
    WatchedFile& file = files.emplace_back(seen.file);
    // A program that changed once was rebuilt by its user, and is no output.
    const bool is_program = access(name.c_str(), X_OK) == 0;
    if (is_program && !file.digest.empty() && file.changes == 1) file.changes = 0;
  }
  return files;
}

std::vector<WatchedFile> FileWatch::inputs() const {
  std::vector<WatchedFile> inputs = files();
  std::erase_if(inputs, [&](const WatchedFile& file) {
    return file.digest.empty() || file.changes == launches_;
  });
  return inputs;
}

std::string digest_of_contents(std::span<const WatchedFile> files) {
  std::string all;
  for (const WatchedFile& file : files) all += file.digest;
  return digest_of(all);
}

}  // namespace gridcube
