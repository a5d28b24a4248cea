#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>
#include <unordered_map>

#include "gridcube/cube/machine.hpp"
#include "replay/collective_steps.hpp"
#include "replay/event_codec.hpp"
#include "replay/pending.hpp"

namespace gridcube::replay {

// What the players of one replay share.
struct Theatre {
  const StreamReader& recording;
  const cube::Machine& machine;
  // By rank.
  std::vector<NodeId> node_of;
  // A larger send waits for its receive.
  std::int64_t eager_bytes = 0;
  // World ranks, by identity, so that a communicator's members are kept once.
  std::unordered_map<std::int64_t, std::vector<std::int32_t>> members;
};

// One rank's time, and what it sent.
struct Tally {
  std::int32_t rank = 0;
  Duration compute{};
  Duration transfer{};
  Duration waiting{};
  std::int64_t collective_messages = 0;
  std::int64_t events = 0;
};

// Point-to-point messages from one rank to another.
struct Flow {
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
};

// Plays one rank's events as a node program. Like MPI, it makes progress only inside its calls.
class RankPlayer {
 public:
  RankPlayer(Theatre& theatre, std::int32_t rank)
      : theatre_(theatre), events_(theatre.recording, rank), tally_{rank} {}

  cube::Program play(cube::Node& node);

  const Tally& tally() const { return tally_; }
  const boost::container::flat_map<std::int32_t, Flow>& flows() const { return flows_; }

 private:
  // Messages that MPI keeps in order. A collective's have a negative tag, from its position.
  struct Channel {
    std::int64_t communicator = 0;
    std::int32_t source = 0;
    std::int32_t tag = 0;

    bool operator==(const Channel&) const = default;
    bool operator<(const Channel& other) const {
      return std::tie(communicator, source, tag) <
             std::tie(other.communicator, other.source, other.tag);
    }
  };
  // A packet's payload. Links time it as `bytes`.
  struct Note {
    Channel channel;
    Time sent{};
    std::int64_t bytes = 0;
    // A send that waits for its receive, or the one that this acknowledges.
    std::int64_t request = 0;
    bool acknowledges = false;
  };
  struct Posted {
    std::int64_t request;
    Time at;
  };
  struct Communicator {
    std::int64_t identity = 0;
    const std::vector<std::int32_t>* members = nullptr;
    std::int32_t own_rank = 0;
    std::int32_t collectives = 0;
  };
  struct Collective {
    Channel channel;
    const std::vector<std::int32_t>* members;
    std::vector<Step> steps;
    std::size_t taken = 0;
  };
  // Not yet waited for. It ends at `done`, once that is known.
  struct Open {
    Time done = never;
    std::unique_ptr<Collective> collective;
  };

  // Gives the request that the call waits for, or 0.
  std::int64_t call(const Event& event);
  Communicator& communicator(const Event& event);
  void define_communicator(const Event& event);
  void send(const Event& event, std::int64_t request);
  void start_collective(const Event& event, std::int64_t request);
  void transmit(std::int32_t to, const Note& note);
  // True if its message was there already.
  bool post(Channel channel, std::int64_t request);
  void deliver(const Note& note);
  void match(const Note& note, const Posted& receive);
  void advance(std::int64_t request);
  Open& opened(std::int64_t request);
  // Gives the time that has passed.
  Duration resume();
  void account(Time sent);

  Theatre& theatre_;
  cube::Node* node_ = nullptr;
  Time now_{};
  EventReader events_;
  Tally tally_;
  boost::container::flat_map<std::int32_t, Flow> flows_;
  std::vector<Communicator> communicators_;
  std::vector<Event> parts_;
  Pending<Channel, Posted> posted_;
  Pending<Channel, Note> unexpected_;
  Pending<std::int64_t, Open> open_;
};

}  // namespace gridcube::replay
