#include "core/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "gridcube/core/error.hpp"
#include "gridcube/core/limits.hpp"

namespace gridcube {

LineReader::LineReader(const std::filesystem::path& path, Passes passes)
    : name_(path.string()), file_(nullptr, gzclose) {
  if (std::error_code ignored; passes == Passes::several && is_other(status(path, ignored))) {
    throw bad_input(
        "{} is a pipe or a device, which cannot be read twice.\nSave it as a file, which may be "
        "gzipped.",
        name_);
  }
  file_.reset(gzopen(path.c_str(), "rb"));
  if (!file_) throw bad_input("cannot read {}: {}.\nCheck the path.", name_, std::strerror(errno));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (refill() && buffer_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

bool LineReader::refill() {
  constexpr unsigned chunk = 1 << 16;
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  const int count = gzread(file_.get(), &buffer_[kept], chunk);
  int status = Z_OK;
  const char* cause = gzerror(file_.get(), &status);
  if (status != Z_OK) throw bad_input("cannot read {}.\nCheck that the file is whole.", cause);
  buffer_.resize(kept + count);

  if (buffer_.find('\0', kept) != std::string::npos) {
    throw bad_input("{} is not UTF-8 text.\nSave it as plain text or as \"CSV UTF-8\".", name_);
  }
  bytes_read_ += count;
  if (bytes_read_ > limits::text_bytes) {
    throw bad_input("{} holds more than {} bytes of text.\nSplit it.", name_, limits::text_bytes);
  }
  constexpr std::int64_t harmless_bytes = 1 << 24;
  if (const std::int64_t packed = gzoffset(file_.get());
      packed > 0 && bytes_read_ > harmless_bytes + limits::gzip_ratio * packed) {
    throw bad_input(
        "{} unpacks to over {} times its size.\nIf it is the right file, unpack it first.", name_,
        limits::gzip_ratio);
  }
  checksum_ = checksum_of(std::string_view(buffer_).substr(kept), checksum_);
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  while (true) {
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    const auto* end = std::find_if(rest.begin(), rest.end(),
                                   [](char letter) { return letter == '\n' || letter == '\r'; });
    if (end - rest.begin() > limits::line_bytes) {
      throw bad_input(
          "{}:{}: the line is longer than {} bytes.\nCheck that this is the right file.", name_,
          line_ + 1, limits::line_bytes);
    }
    if (end == rest.end()) {
      if (refill()) continue;
      if (buffer_.empty()) return std::nullopt;
      buffer_ += '\n';
      continue;
    }
    const std::string_view line(rest.begin(), end);
    position_ += line.size() + 1;
    if (std::exchange(after_return_, *end == '\r') && line.empty() && *end == '\n') continue;
    ++line_;
    return line;
  }
}

std::string LineReader::rest() {
  std::string text;
  do {
    for (const char letter :
         std::string_view(buffer_).substr(std::exchange(position_, buffer_.size()))) {
      if (!std::exchange(after_return_, letter == '\r') || letter != '\n')
        text += after_return_ ? '\n' : letter;
    }
    if (text.size() > limits::document_bytes)
      throw bad_input("{} is over 256 MiB.\nCheck that this is the right file.", name_);
  } while (refill());
  return text;
}

std::string LineReader::place() const { return fmt::format("{}:{}", name_, line_); }

std::uint32_t checksum_of(std::string_view text, std::uint32_t before) {
  return static_cast<std::uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace gridcube
