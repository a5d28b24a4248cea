#include "farm/output_capture.hpp"

#include <poll.h>
#include <unistd.h>

namespace gridcube::farm {

OutputCapture::OutputCapture(const std::filesystem::path& folder, int rank)
    : files_{AppendedFile(output_file(folder, rank, 0)),
             AppendedFile(output_file(folder, rank, 1))},
      block_(1 << 16, '\0') {}

std::array<Descriptor, 2> OutputCapture::begin() {
  std::array<Descriptor, 2> write_ends;
  for (const int stream : {0, 1}) {
    Pipe pipe;
    pipes_[stream] = std::move(pipe.read_end);
    write_ends[stream] = std::move(pipe.write_end);
    starts_[stream] = files_[stream].size();
  }
  return write_ends;
}

bool OutputCapture::copy(Duration patience) {
  std::array<pollfd, 2> ready{{{pipes_[0].number(), POLLIN, 0}, {pipes_[1].number(), POLLIN, 0}}};
  const timespec limit{patience / std::chrono::seconds{1},
                       (patience % std::chrono::seconds{1}).count()};
  if (ppoll(ready.data(), ready.size(), &limit, nullptr) <= 0) return false;
  for (const int stream : {0, 1}) {
    if ((ready[stream].revents & POLLIN) != 0) {
      const ssize_t bytes = read(ready[stream].fd, block_.data(), block_.size());
      if (bytes > 0) files_[stream].append(std::string_view(block_).substr(0, bytes));
    } else if (ready[stream].revents != 0) {
      pipes_[stream] = Descriptor();
    }
  }
  return true;
}

std::array<Extent, 2> OutputCapture::extents() const {
  return {
      {{starts_[0], files_[0].size() - starts_[0]}, {starts_[1], files_[1].size() - starts_[1]}}};
}

}  // namespace gridcube::farm
