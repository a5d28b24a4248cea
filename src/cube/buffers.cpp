#include "gridcube/cube/buffers.hpp"

namespace gridcube::cube::detail {

void refuse_unequal_sizes(NodeId source) {
  throw run_failed("its list in a collective is not as long as that of node {}", source);
}

std::span<const std::byte> GatherBuffer::read(const Blocks& blocks) {
  const auto first = runs_.lower_bound(blocks.first);
  const auto end = runs_.lower_bound(blocks.first + blocks.count);
  if (first != end && std::next(first) == end) return first->second.bytes;
  joined_.clear();
  for (auto run = first; run != end; ++run)
    joined_.insert(joined_.end(), run->second.bytes.begin(), run->second.bytes.end());
  return joined_;
}

void GatherBuffer::write(const Step& step, Message message) {
  const Blocks& blocks = step.receive.blocks;
  runs_.erase(runs_.lower_bound(blocks.first), runs_.lower_bound(blocks.first + blocks.count));
  const std::span<const std::byte> bytes = network::payload_of(message);
  runs_[blocks.first] = {bytes, std::move(message)};
}

// Blocks past the last go round again. The first nodes take one more item if need be.
std::int64_t ScatterBuffer::offset_of(std::int64_t block) const {
  const std::int64_t node = block % nodes_;
  const std::int64_t items =
      block / nodes_ * items_ + node * (items_ / nodes_) + std::min(node, items_ % nodes_);
  return items * item_bytes_;
}

std::span<const std::byte> ScatterBuffer::read(const Blocks& blocks) {
  const std::int64_t first = first_held_ + (blocks.first - first_held_ + nodes_) % nodes_;
  const std::int64_t begin = offset_of(first) - offset_of(first_held_);
  const std::int64_t size = offset_of(first + blocks.count) - offset_of(first);
  if (begin + size <= std::ssize(held_)) return held_.subspan(begin, size);
  joined_.assign(held_.begin() + begin, held_.end());
  joined_.insert(joined_.end(), held_.begin(), held_.begin() + (size - std::ssize(joined_)));
  return joined_;
}

void ScatterBuffer::write(const Step& step, Message message) {
  holder_ = std::move(message);
  held_ = network::payload_of(holder_);
  first_held_ = step.receive.blocks.first;
}

}  // namespace gridcube::cube::detail
