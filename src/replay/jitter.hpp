#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>

#include "replay/spool.hpp"

namespace gridcube::replay {

// Compares each of a rank's intervals with the last few between the same two call sites.
//
// A longer one may be the program's own doing, so its excess is only noted. But where the system
// is known to have interrupted it, as much as an interruption costs is taken out.
class JitterFilter {
 public:
  // A rank's events come in order.
  Event filter(const SpooledEvent& spooled);
  std::int64_t removed_ns() const { return removed_ns_; }

 private:
  struct Recent {
    std::array<std::int64_t, 5> lengths_ns{};
    std::size_t count = 0;
  };

  absl::flat_hash_map<std::pair<std::int32_t, std::int32_t>, Recent> steps_;
  std::int32_t last_site_ = 0;
  std::int64_t removed_ns_ = 0;
};

}  // namespace gridcube::replay
