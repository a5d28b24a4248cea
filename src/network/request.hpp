#pragma once

#include "network/stamp.hpp"

namespace gridcube::network {

// Whoever started a send or a receive. It stays where it is until that has ended.
class Request {
 public:
  virtual void on_sent() {}
  // `number` is the one that its receive was posted with.
  virtual void on_received(Message message, std::int64_t number) = 0;

  // In a profiled run, when its transfers so far would have ended on a free network.
  IdealTime ideal_end;

 protected:
  ~Request() = default;
};

}  // namespace gridcube::network
