#include "runtime/transport.hpp"

#include <algorithm>
#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_reduce.hpp>
#include <boost/mpi/collectives/broadcast.hpp>
#include <numeric>
#include <random>

#include "runtime/launcher.hpp"
#include "runtime/shared_memory.hpp"

namespace gridcube {
namespace {

using namespace std::chrono_literals;

constexpr int frame_tag = 0;
constexpr int large_tag = 1;
// Below Open MPI's eager limit for TCP.
constexpr std::size_t frame_capacity = 60'000;
// A larger message follows its frame on its own, so that it is not copied.
constexpr std::size_t largest_batched = 8192;

struct FrameHeader {
  int source = 0;
  int large_bytes = 0;
};

std::size_t wire_bytes(const Message& message) {
  return message.bytes().size() + message.envelope().ballast_bytes;
}

void append_with_ballast(std::vector<std::byte>& bytes, const Message& message) {
  bytes.insert(bytes.end(), message.bytes().begin(), message.bytes().end());
  bytes.resize(bytes.size() + message.envelope().ballast_bytes);
}

}  // namespace

Transport::Transport() : bells_(new Doorbell[1]), bell_of_{0} {}

Transport::Transport(const boost::mpi::communicator& world, double crowding)
    : rank_(world.rank()), bell_of_(world.size(), -1), peers_(world.size()) {
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared);
  const boost::mpi::communicator host(shared, boost::mpi::comm_take_ownership);
  std::vector<int> neighbours;
  boost::mpi::all_gather(host, rank_, neighbours);
  for (int bell = 0; bell < host.size(); ++bell) bell_of_[neighbours[bell]] = bell;

  unsigned key = std::random_device{}();
  boost::mpi::broadcast(host, key, 0);
  bells_ =
      std::static_pointer_cast<Doorbell[]>(map_shared_memory(key, host.size() * sizeof(Doorbell)));
  // On all ranks, or the others would wait for ever.
  const bool mapped = boost::mpi::all_reduce(world, bells_ != nullptr, std::logical_and<bool>{});
  if (host.rank() == 0) unlink_shared_memory(key);
  if (!mapped) throw no_shared_memory();

  has_remote_peers_ = host.size() < world.size();
  // A poll costs under 10 us, so the ranks of a core together spend under a tenth of it.
  longest_poll_ = std::chrono::duration_cast<Duration>(100us * std::max(crowding, 1.0));

  channels_.push_back({{world, boost::mpi::comm_duplicate}, Bytes(frame_capacity)});
  regroup({});
}

Transport::~Transport() {
  stop_listening();
  if (!sends_.empty())
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
}

void Transport::regroup(const std::vector<Grouping>& groupings) {
  if (channels_.empty()) return;
  stop_listening();
  channels_.resize(1);
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    peers_[rank].channel = 0;
    peers_[rank].rank_in_channel = rank;
  }
  for (const Grouping& group_of : groupings) {
    int rank_in_group = 0;
    for (std::size_t rank = 0; rank < peers_.size(); ++rank) {
      if (group_of[rank] != group_of[rank_]) continue;
      peers_[rank].channel = static_cast<int>(channels_.size());
      peers_[rank].rank_in_channel = rank_in_group++;
    }
    channels_.push_back({channels_[0].communicator.split(group_of[rank_]), Bytes(frame_capacity)});
  }
  receives_.resize(channels_.size());
  for (std::size_t channel = 0; channel < channels_.size(); ++channel) listen(channel);
  channels_[0].communicator.barrier();
}

// With MPICH 4.3 over UCX, a posted wildcard receive loses messages when they come both from this
// host and from others. So there a receive is posted only for a frame that a probe has found.
void Transport::listen(std::size_t channel) {
  receives_[channel] = MPI_REQUEST_NULL;
  if (!is_open_mpi()) return;
  MPI_Irecv(channels_[channel].inbox.data(), frame_capacity, MPI_BYTE, MPI_ANY_SOURCE, frame_tag,
            channels_[channel].communicator, &receives_[channel]);
}

void Transport::probe_idle_channels() {
  for (std::size_t channel = 0; channel < receives_.size(); ++channel) {
    if (receives_[channel] != MPI_REQUEST_NULL) continue;
    int found = 0;
    MPI_Message frame = MPI_MESSAGE_NULL;
    MPI_Improbe(MPI_ANY_SOURCE, frame_tag, channels_[channel].communicator, &found, &frame,
                MPI_STATUS_IGNORE);
    if (found != 0)
      MPI_Imrecv(channels_[channel].inbox.data(), frame_capacity, MPI_BYTE, &frame,
                 &receives_[channel]);
  }
}

void Transport::stop_listening() {
  for (MPI_Request& request : receives_) {
    if (request == MPI_REQUEST_NULL) continue;
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  receives_.clear();
}

Transport::Bytes& Transport::frame_for(int rank) {
  Bytes& frame = peers_[rank].frame;
  if (frame.empty()) {
    frame.reserve(1000);
    frame.resize(sizeof(FrameHeader));
    unflushed_.push_back(rank);
  }
  return frame;
}

void Transport::post(int rank, Message message) {
  const std::size_t size = wire_bytes(message);
  if (size <= largest_batched) {
    if (peers_[rank].frame.size() + size > frame_capacity) send_frame(rank);
    append_with_ballast(frame_for(rank), message);
  } else if (message.envelope().ballast_bytes == 0) {
    send_frame(rank, {{}, std::move(message)});
  } else {
    Parcel large;
    append_with_ballast(large.bytes, message);
    send_frame(rank, std::move(large));
  }
}

void Transport::send_frame(int rank, Parcel large) {
  Peer& peer = peers_[rank];
  const std::size_t large_bytes = large.message ? wire_bytes(large.message) : large.bytes.size();
  const FrameHeader header{rank_, static_cast<int>(large_bytes)};
  std::memcpy(frame_for(rank).data(), &header, sizeof header);
  open_send(peer, frame_tag, {std::exchange(peer.frame, {}), {}});
  if (large_bytes > 0) open_send(peer, large_tag, std::move(large));
  ++peer.frames_sent;
  if (bell_of_[rank] >= 0) bells_[bell_of_[rank]].ring_for_frame();
}

void Transport::open_send(const Peer& peer, int tag, Parcel parcel) {
  const std::span<std::byte> bytes = parcel.message ? parcel.message.bytes() : parcel.bytes;
  parcels_.push_back(std::move(parcel));
  MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer.rank_in_channel, tag,
            channels_[peer.channel].communicator, &sends_.emplace_back());
}

void Transport::close_sends() {
  finished_.resize(sends_.size());
  int count = 0;
  MPI_Testsome(static_cast<int>(sends_.size()), sends_.data(), &count, finished_.data(),
               MPI_STATUSES_IGNORE);
  std::sort(finished_.begin(), finished_.begin() + count);
  while (count-- > 0) {
    sends_[finished_[count]] = sends_.back();
    std::swap(parcels_[finished_[count]], parcels_.back());
    sends_.pop_back();
    parcels_.pop_back();
  }
}

void Transport::flush() {
  for (const int rank : unflushed_) {
    if (!peers_[rank].frame.empty()) send_frame(rank);
  }
  unflushed_.clear();
  if (!sends_.empty()) close_sends();
}

bool Transport::receive(std::vector<Message>& messages) {
  if (!has_remote_peers_ && !frames_announced()) return false;
  int channel = 0;
  int arrived = 0;
  MPI_Status status;
  // Open MPI looks at the requests before it makes progress, so the first test after an arrival
  // misses.
  for (int test = 0; test < 2 && arrived == 0; ++test) {
    probe_idle_channels();
    MPI_Testany(static_cast<int>(receives_.size()), receives_.data(), &channel, &arrived, &status);
    if (channel == MPI_UNDEFINED) arrived = 0;
  }
  if (arrived == 0) return false;

  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  FrameHeader header;
  std::span<const std::byte> frame(channels_[channel].inbox.data(), size);
  std::memcpy(&header, frame.data(), sizeof header);
  for (frame = frame.subspan(sizeof header); !frame.empty();) {
    messages.push_back(Message::take_from(frame));
    frame = frame.subspan(messages.back().envelope().ballast_bytes);
  }
  listen(channel);
  if (header.large_bytes > 0) {
    messages.push_back(Message::with_body(header.large_bytes - sizeof(Message::Envelope)));
    MPI_Recv(messages.back().bytes().data(), header.large_bytes, MPI_BYTE, status.MPI_SOURCE,
             large_tag, channels_[channel].communicator, MPI_STATUS_IGNORE);
  }
  ++frames_received_;
  if (bell_of_[header.source] >= 0) ++local_frames_received_;
  return true;
}

void Transport::drain() {
  if (channels_.empty()) return;
  flush();
  std::vector<std::uint64_t> sent;
  for (const Peer& peer : peers_) sent.push_back(peer.frames_sent);
  std::uint64_t expected = 0;
  MPI_Reduce_scatter_block(sent.data(), &expected, 1, MPI_UINT64_T, MPI_SUM,
                           channels_[0].communicator);
  for (std::vector<Message> discarded; frames_received_ < expected || !sends_.empty(); flush()) {
    receive(discarded);
    discarded.clear();
  }
  channels_[0].communicator.barrier();
}

void Transport::sleep(std::uint32_t rings_seen, Duration longest, Duration quiet) {
  const Duration backoff = std::max<Duration>(quiet / 4, 20us);
  // An announced frame that has not come needs its sender to run, as do our own open sends.
  if (frames_announced() || !sends_.empty()) longest = std::min({longest, backoff, Duration{1ms}});
  if (has_remote_peers_) longest = std::min({longest, backoff, longest_poll_});
  doorbell().sleep(rings_seen, longest);
}

Duration Transport::typical_delay() const {
  return has_remote_peers_ ? longest_poll_ * 5 / 4 : Duration{};
}

}  // namespace gridcube
