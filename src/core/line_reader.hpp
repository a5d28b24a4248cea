#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace gridcube {

// The lines of a UTF-8 text file, plain or gzipped, ending in LF, CRLF or CR.
class LineReader {
 public:
  // Most inputs are read again for each run or rank, and a pipe would then give only what is left.
  enum class Passes { several, one };

  explicit LineReader(const std::filesystem::path& path, Passes passes = Passes::several);

  // Valid until the next call.
  std::optional<std::string_view> next();
  // All that is left, with LF line ends. Its lines may be of any length.
  std::string rest();

  const std::string& name() const { return name_; }
  // `file:line` of the line last returned.
  std::string place() const;
  // CRC-32 of the text read so far, to tell later whether a run had the same input.
  std::uint32_t checksum() const { return checksum_; }

 private:
  bool refill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::int64_t line_ = 0;
  std::int64_t bytes_read_ = 0;
  std::uint32_t checksum_ = 0;
  bool after_return_ = false;
};

inline std::string read_text(const std::filesystem::path& path) { return LineReader(path).rest(); }

// CRC-32, continued from `before`.
std::uint32_t checksum_of(std::string_view text, std::uint32_t before = 0);

}  // namespace gridcube
