#pragma once

#include <fmt/format.h>

#include <deque>
#include <list>
#include <map>
#include <stdexcept>

#include "gridcube/core/text.hpp"
#include "network/library.hpp"

namespace gridcube::test {

inline std::vector<network::Step> steps_of(const network::Library& library,
                                           const network::CollectiveCall& call) {
  const network::Schedule schedule = library.choose(call);
  std::vector<network::Step> steps;
  while (const auto step = schedule.step(call, std::ssize(steps))) steps.push_back(*step);
  return steps;
}

struct PairTraffic {
  std::int64_t messages = 0;
  std::int64_t bytes = 0;

  bool operator==(const PairTraffic&) const = default;
};
// By sender and receiver.
using TrafficMatrix = std::map<std::pair<network::Rank, network::Rank>, PairTraffic>;

inline void add_sends(const network::Library& library, const network::CollectiveCall& call,
                      TrafficMatrix& traffic) {
  for (const network::Step& step : steps_of(library, call)) {
    if (step.send.peer == network::nobody) continue;
    PairTraffic& pair = traffic[{call.rank, step.send.peer}];
    ++pair.messages;
    pair.bytes += step.send.bytes;
  }
}

inline TrafficMatrix traffic_of(const network::Library& library, network::CollectiveCall call) {
  TrafficMatrix traffic;
  for (call.rank = 0; call.rank < call.ranks; ++call.rank) add_sends(library, call, traffic);
  return traffic;
}

// Runs one collective on numbers, as strictly as a schedule may be read: a send is open until its
// receive is posted, and received data is there only once the schedule has waited for it. Throws
// at the first thing that is wrong.
class ScheduleExecutor {
  using Collective = network::Collective;
  using Rank = network::Rank;
  // 0 where a rank has nothing.
  using Values = std::vector<std::uint64_t>;

 public:
  ScheduleExecutor(const network::Library& library, network::CollectiveCall call) : call_(call) {
    for (call.rank = 0; call.rank < call.ranks; ++call.rank) {
      Member& member = members_.emplace_back(Member{call.rank, steps_of(library, call)});
      for (std::int64_t block = 0; block < block_count(); ++block) {
        member.data.push_back(starts_with(call.rank, block) ? value(call.rank, block) : 0);
      }
      member.heard.assign(call.ranks, false);
      member.heard[call.rank] = true;
      member.original = member.data;
    }
  }

  // Only that every message meets a receive for the same blocks.
  void run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (Member& member : members_) {
        while (advance(member)) moved = true;
      }
    }
    for (const Member& member : members_) {
      require(member.done, member, "is stuck");
    }
  }

  void check_results() const {
    for (const Member& member : members_) {
      if (is(Collective::barrier)) {
        require(std::ranges::count(member.heard, false) == 0, member, "leaves early");
      }
      for (std::int64_t block = 0; block < block_count(); ++block) {
        const std::optional<std::uint64_t> wanted = result(member.rank, block);
        require(!wanted || member.data[block] == *wanted, member, "ends with a wrong block");
      }
    }
  }

 private:
  struct Message {
    network::Blocks blocks;
    Values values;
    std::vector<bool> heard;
  };
  struct Receive {
    network::Step step;
    std::optional<Message> message;
  };
  struct Member {
    Rank rank;
    std::vector<network::Step> steps;
    std::size_t next = 0;
    bool done = false;
    bool has_received = false;
    int open = 0;
    Values original;
    Values data;
    std::vector<bool> heard;
    // Posted, and not yet waited for.
    std::list<Receive> receives;
  };
  struct Channel {
    std::deque<Message> sends;
    std::deque<Receive*> receives;
  };

  template <class... Others>
  bool is(Others... collectives) const {
    return ((call_.collective == collectives) || ...);
  }
  bool is_alltoall() const { return is(Collective::alltoall, Collective::alltoallv); }
  bool is_scatter() const { return is(Collective::scatter, Collective::scatterv); }
  bool on_vector() const {
    return is(Collective::bcast, Collective::reduce, Collective::allreduce, Collective::scan);
  }
  std::int64_t block_count() const {
    if (is(Collective::barrier)) return 0;
    return on_vector() ? call_.count : call_.ranks;
  }

  static std::uint64_t value(Rank rank, std::int64_t block) {
    const std::uint64_t mixed = (rank * 1'000'003ULL + block + 1) * 0x9e3779b97f4a7c15;
    return (mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9;
  }
  static std::uint64_t sum(Rank ranks, std::int64_t block) {
    std::uint64_t total = 0;
    for (Rank rank = 0; rank < ranks; ++rank) total += value(rank, block);
    return total;
  }

  bool starts_with(Rank rank, std::int64_t block) const {
    using enum network::Collective;
    if (is(bcast) || is_scatter()) return rank == call_.root;
    return !is(gather, gatherv, allgather, allgatherv) || block == rank;
  }

  std::optional<std::uint64_t> result(Rank rank, std::int64_t block) const {
    using enum network::Collective;
    if (is(reduce, gather, gatherv) && rank != call_.root) return std::nullopt;
    if ((is_scatter() || is(reduce_scatter, reduce_scatter_block)) && block != rank) {
      return std::nullopt;
    }
    if (is(bcast) || is_scatter()) return value(call_.root, block);
    if (is(gather, gatherv, allgather, allgatherv)) return value(static_cast<Rank>(block), block);
    if (is_alltoall()) {
      return value(static_cast<Rank>((rank - block + call_.ranks) % call_.ranks), block);
    }
    return sum(is(scan) ? rank + 1 : call_.ranks, block);
  }

  void require(bool holds, const Member& member, const char* fault) const {
    if (holds) return;
    throw std::runtime_error(
        fmt::format("{} of {} items on {} ranks with root {}: after {} steps, rank {} {}",
                    name_of(call_.collective, network::collective_names), call_.count, call_.ranks,
                    call_.root, member.next, member.rank, fault));
  }

  std::vector<std::int64_t> numbers_in(network::Blocks blocks, const Member& member) const {
    std::vector<std::int64_t> numbers;
    if (blocks.bit != 0) {
      for (std::int64_t block = 0; block < block_count(); ++block) {
        if ((block & blocks.bit) != 0) numbers.push_back(block);
      }
      require(std::ssize(numbers) == blocks.count, member, "miscounts the blocks with a bit");
      return numbers;
    }
    const std::int64_t room = block_count() - (on_vector() ? blocks.first : 0);
    require(blocks.first >= 0 && blocks.count >= 0 && blocks.count <= room, member,
            "names blocks that do not exist");
    for (std::int64_t index = 0; index < blocks.count; ++index) {
      numbers.push_back((blocks.first + index) % block_count());
    }
    return numbers;
  }

  void take_in(Member& member, const Receive& receive) {
    const network::Blocks blocks = receive.step.receive.blocks;
    const std::vector<std::int64_t> numbers = numbers_in(blocks, member);
    require(numbers == numbers_in(receive.message->blocks, member), member,
            "expects other blocks than were sent");
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      std::uint64_t& cell = member.data[numbers[index]];
      cell = receive.message->values[index] + (receive.step.combines ? cell : 0);
    }
    for (Rank rank = 0; rank < call_.ranks; ++rank) {
      if (receive.message->heard[rank]) member.heard[rank] = true;
    }
    member.has_received = true;
  }

  void match(Rank from, Rank to) {
    Channel& channel = channels_[{from, to}];
    if (channel.sends.empty() || channel.receives.empty()) return;
    channel.receives.front()->message = std::move(channel.sends.front());
    channel.sends.pop_front();
    channel.receives.pop_front();
    --members_[from].open;
    --members_[to].open;
  }

  void post_send(Member& member, const network::Transfer& send) {
    require(send.peer >= 0 && send.peer < call_.ranks && send.peer != member.rank, member,
            "sends to no other rank");
    if (call_.carries_data && (is(Collective::bcast) || is_scatter())) {
      require(member.rank == call_.root || member.has_received, member, "sends before it receives");
    }
    const Values& source = is_alltoall() && send.blocks.bit == 0 ? member.original : member.data;
    Message message{send.blocks, {}, member.heard};
    for (const std::int64_t block : numbers_in(send.blocks, member)) {
      require(!call_.carries_data || source[block] != 0, member, "sends a block that it lacks");
      message.values.push_back(source[block]);
    }
    channels_[{member.rank, send.peer}].sends.push_back(std::move(message));
    ++member.open;
    match(member.rank, send.peer);
  }

  // Whether the wait that follows the last posted step is over.
  bool finish_wait(Member& member) {
    if (member.next == 0) return true;
    const network::Step& last = member.steps[member.next - 1];
    const int most_open = member.next == member.steps.size() ? 0 : last.most_open;
    const bool awaits = last.awaits_receive && last.receive.peer != network::nobody;
    if (member.open > most_open || (awaits && !member.receives.back().message)) return false;
    if (most_open == 0) {
      for (const Receive& receive : member.receives) take_in(member, receive);
      member.receives.clear();
    } else if (awaits) {
      take_in(member, member.receives.back());
      member.receives.pop_back();
    }
    return true;
  }

  bool advance(Member& member) {
    if (member.done || !finish_wait(member)) return false;
    member.done = member.next == member.steps.size();
    if (member.done) return true;
    const network::Step& step = member.steps[member.next++];
    if (step.receive.peer != network::nobody) {
      channels_[{step.receive.peer, member.rank}].receives.push_back(
          &member.receives.emplace_back(Receive{step}));
      ++member.open;
      match(step.receive.peer, member.rank);
    }
    if (step.send.peer != network::nobody) post_send(member, step.send);
    return true;
  }

  network::CollectiveCall call_;
  std::deque<Member> members_;
  std::map<std::pair<Rank, Rank>, Channel> channels_;
};

}  // namespace gridcube::test
