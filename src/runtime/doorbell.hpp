#pragma once

#include <atomic>
#include <cstdint>

#include "gridcube/core/time.hpp"

namespace gridcube {

// Lets a rank sleep instead of spinning inside MPI: whoever has something for it rings.
class alignas(64) Doorbell {
 public:
  // Frames that ranks of this host have sent here. Until it grows, MPI has nothing new from them.
  std::uint64_t frames() const { return frames_.load(); }
  void ring_for_frame() {
    ++frames_;
    ring();
  }
  void ring();

  // Read this, look for work, and pass it to `sleep`: a ring in between is then not missed.
  std::uint32_t rings() const { return rings_.load(); }
  void sleep(std::uint32_t rings_seen, Duration longest);

 private:
  std::atomic<std::uint32_t> rings_{0};
  std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<std::uint64_t> frames_{0};
};

}  // namespace gridcube
