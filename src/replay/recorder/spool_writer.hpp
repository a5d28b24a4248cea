#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replay/spool.hpp"

namespace gridcube::replay {

// Writes one rank's spool, through a buffer of fixed size. If that fails it says so, and the
// program goes on; the spool is then never marked as whole.
class SpoolWriter {
 public:
  SpoolWriter(std::string path, const SpoolHeader& first_header);

  std::uint64_t id() const;
  std::int64_t events() const { return flushed_ + std::ssize(buffer_); }

  // Gives the bytes that it wrote to make room.
  std::int64_t add(const SpooledEvent& event);
  // Replaces an earlier event, but for its time and its call.
  void amend(std::int64_t position, const Event& event);
  void finish(std::string_view sites);
  void append_ids(std::span<const std::uint64_t> ids);

  SpoolHeader header;

 private:
  void write(const void* data, std::size_t bytes, std::int64_t offset);
  std::int64_t flush();

  std::string path_;
  int file_;
  std::vector<SpooledEvent> buffer_;
  std::int64_t flushed_ = 0;
};

}  // namespace gridcube::replay
