#include "replay/recorder/spool_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>

namespace gridcube::replay {

constexpr std::size_t buffered_events = 1024;

SpoolWriter::SpoolWriter(std::string path, const SpoolHeader& first_header)
    : header(first_header),
      path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  buffer_.reserve(buffered_events);
  if (file_ >= 0 || errno != EEXIST) {
    write(&header, sizeof header, 0);
    return;
  }
  file_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  const bool yes = true;
  write(&yes, sizeof yes, offsetof(SpoolHeader, has_second_program));
  close(file_);
  file_ = -1;
}

std::uint64_t SpoolWriter::id() const {
  return std::stoull(path_.substr(path_.size() - spool_id_digits), nullptr, 16);
}

void SpoolWriter::write(const void* data, std::size_t bytes, std::int64_t offset) {
  errno = ENOSPC;
  if (file_ < 0 || pwrite(file_, data, bytes, offset) == static_cast<ssize_t>(bytes)) return;
  std::fprintf(stderr, "gridcube: cannot write %s: %s.\n", path_.c_str(), std::strerror(errno));
  close(file_);
  file_ = -1;
}

std::int64_t SpoolWriter::flush() {
  const std::size_t bytes = std::span(buffer_).size_bytes();
  write(buffer_.data(), bytes, spool_offset(flushed_));
  flushed_ += std::ssize(buffer_);
  buffer_.clear();
  return static_cast<std::int64_t>(bytes);
}

std::int64_t SpoolWriter::add(const SpooledEvent& event) {
  const std::int64_t written = buffer_.size() == buffered_events ? flush() : 0;
  buffer_.push_back(event);
  return written;
}

void SpoolWriter::amend(std::int64_t position, const Event& event) {
  constexpr std::size_t bytes = offsetof(Event, cpu_ns);
  if (position < flushed_) return write(&event, bytes, spool_offset(position));
  std::memcpy(static_cast<void*>(&buffer_[position - flushed_].event), &event, bytes);
}

void SpoolWriter::finish(std::string_view sites) {
  flush();
  write(sites.data(), sites.size(), spool_offset(flushed_));
  header.events = flushed_;
  header.site_bytes = std::ssize(sites);
  header.is_finalized = true;
  write(&header, sizeof header, 0);
  // On a network file system, other hosts see the data only after this.
  if (file_ >= 0) close(dup(file_));
}

void SpoolWriter::append_ids(std::span<const std::uint64_t> ids) {
  write(ids.data(), ids.size_bytes(), spool_offset(flushed_) + header.site_bytes);
  close(file_);
}

}  // namespace gridcube::replay
