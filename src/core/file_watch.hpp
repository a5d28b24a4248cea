#pragma once

#include <functional>
#include <map>

#include "core/named_files.hpp"

namespace gridcube {

struct WatchedFile {
  std::string name;
  // Before the first launch. Empty if a launch made the file.
  std::string digest;
  // The launches during which it was written.
  std::int64_t changes = 0;
};

// Tells which of a command's files it only reads, by looking at them around each of its launches.
class FileWatch {
 public:
  explicit FileWatch(std::function<FileNames()> find_files);

  void after_launch();

  std::vector<WatchedFile> files() const;
  // Those that were there before, and that not every launch wrote.
  std::vector<WatchedFile> inputs() const;

 private:
  struct Seen {
    WatchedFile file;
    std::string stamp;
  };

  std::function<FileNames()> find_files_;
  std::map<std::string, Seen> seen_;
  std::int64_t launches_ = 0;
};

// Of their contents, in order.
std::string digest_of_contents(std::span<const WatchedFile> files);

}  // namespace gridcube
