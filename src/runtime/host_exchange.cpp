#include <sched.h>

#include <array>
#include <random>

#include "runtime/doorbell.hpp"
#include "runtime/session.hpp"
#include "runtime/shared_memory.hpp"
#include "runtime/window_exchange.hpp"

namespace gridcube {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t cache_line_bytes = 64;

// Moves this thread to another of its processors, and leaves it free to move again.
void leave_cpu(int cpu) {
  std::array<cpu_set_t, 8> allowed{};
  sched_getaffinity(0, sizeof allowed, allowed.data());
  auto others = allowed;
  CPU_CLR_S(cpu, sizeof others, others.data());
  sched_setaffinity(0, sizeof others, others.data());
  sched_setaffinity(0, sizeof allowed, allowed.data());
}

// What one rank tells all the others in one round.
struct alignas(cache_line_bytes) Bulletin {
  Horizon horizon;
  // Whether its messages need another round.
  bool has_more;
  // A table of offsets, then a segment for the rank after this one, for the rank after that, and so
  // on. Messages follow one another in a segment, and the last may go on in the next round.
  std::array<std::byte, 64 << 10> bytes;

  // Where the segment for the rank `step` further on ends. With 0, where the first one begins.
  std::uint32_t end_of(int step) const {
    std::uint32_t offset = 0;
    std::memcpy(&offset, &bytes[step * sizeof offset], sizeof offset);
    return offset;
  }
  void set_end_of(int step, std::size_t end) {
    const auto offset = static_cast<std::uint32_t>(end);
    std::memcpy(&bytes[step * sizeof offset], &offset, sizeof offset);
  }
};

// A rank's part of the shared memory, which it alone writes.
struct Board {
  // Rung once for each round.
  Doorbell published;
  // The processor on which it last ran.
  alignas(cache_line_bytes) std::atomic<int> cpu;
  // Used in turn. No rank starts a round before all have finished reading the one before the last.
  std::array<Bulletin, 2> bulletins;
};

// Ranks of one host read each other's messages straight from shared memory, which takes a few cache
// misses where a call of MPI takes microseconds.
class HostExchange final : public WindowExchange {
 public:
  HostExchange(std::shared_ptr<Board[]> boards, int rank, int ranks, bool has_own_core)
      : WindowExchange(ranks),
        boards_(std::move(boards)),
        rank_(rank),
        ranks_(ranks),
        has_own_core_(has_own_core),
        peers_(ranks) {}

 private:
  struct Peer {
    // How far its outbox has been written: whole messages, and bytes of the next.
    std::size_t messages_sent = 0;
    std::size_t bytes_sent = 0;
    // One that has come only in part.
    Message arriving;
    std::size_t bytes_arrived = 0;
  };

  Horizon exchange(Horizon own, Outboxes& outboxes, EventQueue& queue) override {
    for (Peer& peer : peers_) peer.messages_sent = 0;
    for (bool has_more = true; has_more;) {
      ++round_;
      has_more = publish(own, outboxes);
      for (int step = 1; step < ranks_; ++step) {
        const int from = (rank_ + ranks_ - step) % ranks_;
        const Bulletin& bulletin = await(from);
        const std::uint32_t begin = bulletin.end_of(step - 1);
        read(std::span(bulletin.bytes).subspan(begin, bulletin.end_of(step) - begin), peers_[from],
             queue);
        own.include(bulletin.horizon);
        has_more = has_more || bulletin.has_more;
      }
    }
    return own;
  }

  // True if some messages did not fit.
  bool publish(Horizon horizon, Outboxes& outboxes) {
    Board& board = boards_[rank_];
    Bulletin& bulletin = board.bulletins[round_ % 2];
    std::size_t end = ranks_ * sizeof(std::uint32_t);
    bool has_more = false;
    bulletin.set_end_of(0, end);
    for (int step = 1; step < ranks_; ++step) {
      const int to = (rank_ + step) % ranks_;
      end += write(outboxes[to], peers_[to], std::span(bulletin.bytes).subspan(end));
      bulletin.set_end_of(step, end);
      has_more = has_more || peers_[to].messages_sent < outboxes[to].size();
    }
    bulletin.horizon = horizon;
    bulletin.has_more = has_more;
    note_cpu();
    board.published.ring();
    return has_more;
  }

  // Gives the bytes written. An envelope is never split, since it holds its message's size.
  static std::size_t write(std::vector<Message>& outbox, Peer& peer, std::span<std::byte> room) {
    std::size_t written = 0;
    while (peer.messages_sent < outbox.size() &&
           room.size() - written >= sizeof(Message::Envelope)) {
      const std::span<const std::byte> rest =
          outbox[peer.messages_sent].bytes().subspan(peer.bytes_sent);
      const std::size_t size = std::min(rest.size(), room.size() - written);
      std::memcpy(&room[written], rest.data(), size);
      written += size;
      peer.bytes_sent += size;
      if (size < rest.size()) break;
      // At once, so that an arriving message can reuse its memory.
      outbox[peer.messages_sent++] = {};
      peer.bytes_sent = 0;
    }
    return written;
  }

  static void read(std::span<const std::byte> segment, Peer& peer, EventQueue& queue) {
    // The lines are in another core's cache, and come sooner if they are asked for together.
    constexpr std::size_t most_prefetched = 4096;
    for (std::size_t at = 0; at < std::min(segment.size(), most_prefetched); at += cache_line_bytes)
      __builtin_prefetch(&segment[at]);
    while (!segment.empty()) {
      if (!peer.arriving) {
        Message::Envelope envelope;
        std::memcpy(&envelope, segment.data(), sizeof envelope);
        peer.arriving = Message::with_body(envelope.body_bytes);
        peer.bytes_arrived = 0;
      }
      const std::span<std::byte> rest = peer.arriving.bytes().subspan(peer.bytes_arrived);
      const std::size_t size = std::min(rest.size(), segment.size());
      std::memcpy(rest.data(), segment.data(), size);
      segment = segment.subspan(size);
      peer.bytes_arrived += size;
      if (size == rest.size()) queue.push(Event::of(std::move(peer.arriving)));
    }
  }

  void note_cpu() {
    if (const int cpu = sched_getcpu(); cpu != cpu_) boards_[rank_].cpu = cpu_ = cpu;
  }

  const Bulletin& await(int rank) {
    Board& board = boards_[rank];
    // Where other programs keep all cores busy, Linux puts ranks that wake each other on one, and
    // every window then costs two context switches.
    if (has_own_core_ && board.cpu == cpu_ && rank < rank_) {
      leave_cpu(cpu_);
      note_cpu();
    }
    // A rank is never more than one round ahead of another, or behind it.
    const std::uint32_t behind = round_ - 1;
    if (has_own_core_ && board.cpu != cpu_) spin_while(board.published, behind);
    while (board.published.rings() == behind) board.published.sleep(behind, 1s);
    return board.bulletins[round_ % 2];
  }

  // For longer than a sleeper takes to wake, or else one sleep would lead to the next for ever.
  static void spin_while(const Doorbell& doorbell, std::uint32_t rings) {
    constexpr Duration longest_spin = 100us;
    constexpr int looks_between_clocks = 1000;
    for (Time deadline = never;;) {
      for (int look = 0; look < looks_between_clocks; ++look) {
        if (doorbell.rings() != rings) return;
      }
      const Time now = real_now();
      if (now > deadline) return;
      deadline = std::min(deadline, now + longest_spin);
    }
  }

  std::shared_ptr<Board[]> boards_;
  int rank_;
  int ranks_;
  bool has_own_core_;
  std::vector<Peer> peers_;
  std::uint32_t round_ = 0;
  int cpu_ = -1;
};

}  // namespace

std::unique_ptr<WindowExchange> exchange_within_host(World& world, int ranks) {
  const unsigned key = world.broadcast(std::random_device{}());
  const bool takes_part = world.rank() < ranks;
  const std::shared_ptr<void> memory =
      takes_part ? map_shared_memory(key, ranks * sizeof(Board)) : nullptr;
  world.session().meet();
  if (world.is_root()) unlink_shared_memory(key);
  world.together([&] {
    if (takes_part && !memory) throw no_shared_memory();
  });
  if (!takes_part) return nullptr;
  return std::make_unique<HostExchange>(std::static_pointer_cast<Board[]>(memory), world.rank(),
                                        ranks, world.allocation().crowding(ranks) <= 1);
}

}  // namespace gridcube
