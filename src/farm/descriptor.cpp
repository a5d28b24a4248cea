#include "farm/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "gridcube/core/error.hpp"

namespace gridcube::farm {

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw run_failed("cannot make a pipe: {}.", std::strerror(errno));
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

AppendedFile::AppendedFile(std::filesystem::path path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_.is_open())
    throw run_failed("cannot open {}: {}.\nAll ranks must share the journal's folder.",
                     path_.string(), std::strerror(errno));
  size_ = lseek(file_.number(), 0, SEEK_END);
}

void AppendedFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file_.number(), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0)
      throw run_failed("cannot write {}: {}.\nCheck whether the disk is full, and then resume.",
                       path_.string(), std::strerror(errno));
    bytes.remove_prefix(written);
    size_ += written;
  }
}

}  // namespace gridcube::farm
