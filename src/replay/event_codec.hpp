#pragma once

#include <vector>

#include "gridcube/results/stream_file.hpp"
#include "replay/event.hpp"

// In a recording each of an event's fields, in order, is a zigzag LEB128 number, but the site is
// doubled and has `continues_call` added. Before version 3 they end with `cpu_ns`.
namespace gridcube::replay {

void encode(const Event& event, std::vector<std::uint8_t>& bytes);

// One rank's events, a block at a time.
class EventReader {
 public:
  EventReader(const StreamReader& file, int rank)
      : file_(file), rank_(rank), has_sites_(file.attributes().number("format_version") >= 3) {}

  // False at the end.
  bool next(Event& event);

 private:
  void refill();

  const StreamReader& file_;
  int rank_;
  bool has_sites_;
  std::size_t offset_ = 0;
  std::vector<std::uint8_t> block_;
  std::size_t position_ = 0;
  std::size_t end_ = 0;
  bool is_last_block_ = false;
};

}  // namespace gridcube::replay
