#pragma once

#include "gridcube/core/pooled.hpp"
#include "network/endpoint.hpp"

namespace gridcube::network {

// A rank's place in a communicator.
struct Communicator {
  std::int64_t context = 0;
  // The job's rank of each member, or null if those are their own.
  const Rank* members = nullptr;
  // The rank's calls so far. All members make the same ones, so this tells their messages apart.
  std::uint32_t collectives = 0;

  Tag next_tag() const { return -2 - static_cast<Tag>(collectives % (1U << 30)); }
};

// Takes the steps of one rank's call, as far as they can be taken, whenever a transfer ends.
class CollectiveRun final : public Request, public Pooled {
 public:
  // Without a buffer its messages have only their sizes.
  CollectiveRun(Endpoint& endpoint, Communicator& communicator, const CollectiveCall& call,
                Buffer* buffer = nullptr, std::int64_t whole_count = 0);
  CollectiveRun(const CollectiveRun&) = delete;
  CollectiveRun& operator=(const CollectiveRun&) = delete;
  ~CollectiveRun() = default;

  bool has_ended() const { return took_all_steps_ && open_ == 0; }
  // Like `in allreduce for its member 4`.
  std::string describe_wait() const;

 private:
  void on_sent() override;
  void on_received(Message message, std::int64_t number) override;
  void advance();
  void take(const Step& step, std::int64_t number);
  void spend_on_bytes(std::int64_t bytes, double bytes_per_s);
  Rank member(Rank peer) const { return members_ != nullptr ? members_[peer] : peer; }

  Endpoint& endpoint_;
  CollectiveCall call_;
  Schedule schedule_;
  std::optional<Slowdown> slowdown_;
  Buffer* buffer_;
  std::int64_t whole_count_;
  std::int64_t context_;
  const Rank* members_;
  Tag tag_;
  std::int32_t open_ = 0;
  std::int32_t most_open_ = 0;
  std::int64_t steps_taken_ = 0;
  // The last step's receive is what the next waits for.
  bool awaits_receive_ = false;
  bool took_all_steps_ = false;
  bool is_advancing_ = false;
};

}  // namespace gridcube::network
