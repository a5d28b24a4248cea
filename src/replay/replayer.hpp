#pragma once

#include <boost/container/flat_map.hpp>
#include <deque>
#include <unordered_map>

#include "network/collective_run.hpp"
#include "replay/recording.hpp"

namespace gridcube::replay {

// Where one recorded rank's time went.
struct RankTimes {
  Rank rank = 0;
  Duration compute{};
  // For the network, or for the processor's own overhead.
  Duration transfer{};
  // For another rank.
  Duration waiting{};
  // Of those two, what passed in tests, after which the real program would have gone on.
  Duration in_tests{};
  // By `Idle`.
  std::array<Duration, idle_kinds> idle{};
  std::int64_t events = 0;

  Duration idle_in(Idle kind) const { return idle[static_cast<std::size_t>(kind)]; }
  // Replayed as the time that it took.
  Duration copied() const {
    return idle_in(Idle::sleep) + idle_in(Idle::file) + idle_in(Idle::untraced_call);
  }
};

// Point-to-point messages from one recorded rank to another.
struct Flow {
  Rank from = 0;
  Rank to = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

// What has not been waited for: a collective, or some transfers.
struct OpenRequest final : network::Request {
  void on_sent() override { --transfers; }
  void on_received(Message message, std::int64_t /*number*/) override {
    --transfers;
    slowdown = message.head<network::Transit>().slowdown;
  }

  struct Collective {
    std::vector<std::int64_t> sent_bytes;
    std::vector<std::int64_t> received_bytes;
    std::optional<network::CollectiveRun> run;
  };

  bool is_over() const { return collective ? collective->run->has_ended() : transfers == 0; }

  Event call;
  std::int32_t transfers = 0;
  // Whose overhead the processor pays when it has waited.
  std::int32_t receives = 0;
  // Of the message that it received.
  float slowdown = 1;
  std::unique_ptr<Collective> collective;
};

// What the replayers in one process share.
struct Shared {
  struct Group {
    // As ranks of the network, whose order is that of the nodes' cores.
    std::vector<Rank> members;
    std::optional<network::Layout> layout;
  };

  const Recording& recording;
  // By recorded rank, its rank in the network.
  std::span<const Rank> places;
  // By a communicator's identity, so that its members are kept once.
  std::unordered_map<std::int64_t, Group> groups;
  std::deque<OpenRequest> requests;
  std::vector<OpenRequest*> spare_requests;
};

// Plays one rank's events.
class Replayer final : public network::Endpoint {
 public:
  Replayer(network::Network& network, Shared& shared, Rank recorded_rank);

  const RankTimes& times() const { return times_; }
  const boost::container::flat_map<Rank, Flow>& flows() const { return flows_; }
  std::string describe_wait() const override;

 private:
  struct Communicator {
    network::Communicator state;
    const Shared::Group* group = nullptr;
    Rank own_rank = 0;
  };

  void on_program_start() override { play(); }
  void on_wake() override { play(); }
  void on_arrival(Time since) override;
  void on_progress() override;

  // Until it has to wait.
  void play();
  void call(const Event& event);
  bool is_blocked() const { return awaited_ != nullptr || probed_; }
  // Ends the wait, if what it is for has happened.
  void try_to_go_on();

  Communicator& communicator(const Event& event);
  void join_group(std::int64_t identity, std::vector<Rank> members);
  network::Channel channel_of(const Event& event);
  OpenRequest& new_request(const Event& event);
  void release(OpenRequest& request);
  // Waits for it, or keeps it for a later wait.
  void await_or_keep(OpenRequest& request);
  void start_send(const Event& event);
  void start_collective(const Event& event);
  void start_with_neighbours(const Event& event);
  void start_one_sided(const Event& event);
  // Gathers the transfers that the next flush of this communicator waits for.
  OpenRequest& unflushed(std::int32_t communicator);
  void await(std::int64_t request);
  void pass_time(const Event& event);
  void profile_call(const Event& event);
  void define_communicator(const Event& event);
  network::Outgoing outgoing_of(const Event& event);
  std::string describe_call(const Event& event) const;

  Shared& shared_;
  EventReader events_;
  double nanoseconds_per_s_;
  RankTimes times_;
  boost::container::flat_map<Rank, Flow> flows_;
  std::vector<Communicator> communicators_;
  std::vector<Event> parts_;
  // By request, and below 0 by the communicator that flushes them.
  absl::flat_hash_map<std::int64_t, OpenRequest*> open_;
  std::int32_t open_collectives_ = 0;

  OpenRequest* awaited_ = nullptr;
  std::optional<Event> probed_;
  std::optional<Time> testing_since_;
  // The time before this is in `times_` already.
  Time accounted_until_{};
};

}  // namespace gridcube::replay
