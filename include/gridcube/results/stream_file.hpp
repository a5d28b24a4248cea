#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "gridcube/results/run.hpp"

// A recording: an HDF5 file of attributes and numbered byte streams, each block with a checksum.
// Streams are written and read a piece at a time.
namespace gridcube {

inline constexpr std::size_t stream_block_bytes = 16 << 10;

class StreamWriter {
 public:
  StreamWriter(const std::filesystem::path& file, bool replace);
  ~StreamWriter();

  void start_stream();
  void append(std::span<const std::uint8_t> bytes);
  void publish(const Record& attributes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class StreamReader {
 public:
  explicit StreamReader(const std::filesystem::path& file);
  ~StreamReader();

  const Record& attributes() const;
  // Gives how many bytes there were, which is fewer than asked for at the stream's end.
  std::size_t read(int stream, std::size_t offset, std::span<std::uint8_t> into) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

bool is_recording(const std::filesystem::path& file);

}  // namespace gridcube
