#pragma once

#include <boost/mpi/communicator.hpp>
#include <memory>
#include <vector>

#include "gridcube/runtime/engine.hpp"
#include "runtime/doorbell.hpp"

namespace gridcube {

// Carries messages between ranks as plain bytes, batched into one frame for each destination.
// Messages from one rank to another stay in order. Sending never blocks.
class Transport {
 public:
  // A lone process, which can only sleep and be woken.
  Transport();
  Transport(const boost::mpi::communicator& world, double crowding);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  // Collective, with nothing in flight. Splits the ranks into one communicator for each group; a
  // frame then travels on the narrowest that holds both of its ends.
  void regroup(const std::vector<Grouping>& groupings);

  void post(int rank, Message message);
  // Sends what was posted.
  void flush();
  // Appends the messages of one frame. False if none has come.
  bool receive(std::vector<Message>& messages);
  // Collective. Discards all that is in flight.
  void drain();

  bool shares_memory_with(int rank) const { return bell_of_[rank] >= 0; }
  Doorbell& doorbell() { return bells_[bell_of_[rank_]]; }
  // Until a ring, or for at most `longest`. Less where MPI needs polling: while sends are open, and
  // for other hosts, which cannot ring. The longer it has been `quiet`, the rarer the polls.
  void sleep(std::uint32_t rings_seen, Duration longest, Duration quiet);

  // How late a message is typically handled, for choosing a time scale.
  Duration typical_delay() const;

 private:
  using Bytes = std::vector<std::byte>;

  struct Channel {
    boost::mpi::communicator communicator;
    Bytes inbox;
  };
  struct Peer {
    int channel = 0;
    int rank_in_channel = 0;
    Bytes frame;
    std::uint64_t frames_sent = 0;
  };
  // What an open send reads from.
  struct Parcel {
    Bytes bytes;
    Message message;
  };

  void listen(std::size_t channel);
  void probe_idle_channels();
  void stop_listening();
  Bytes& frame_for(int rank);
  void send_frame(int rank, Parcel large = {});
  void open_send(const Peer& peer, int tag, Parcel parcel);
  void close_sends();
  bool frames_announced() { return doorbell().frames() > local_frames_received_; }

  int rank_ = 0;
  std::shared_ptr<Doorbell[]> bells_;
  // Negative for ranks on other hosts.
  std::vector<int> bell_of_;
  bool has_remote_peers_ = false;
  Duration longest_poll_{};

  std::vector<Channel> channels_;
  std::vector<MPI_Request> receives_;
  std::vector<Peer> peers_;
  std::vector<int> unflushed_;
  std::vector<MPI_Request> sends_;
  std::vector<Parcel> parcels_;
  std::vector<int> finished_;
  std::uint64_t frames_received_ = 0;
  std::uint64_t local_frames_received_ = 0;
};

}  // namespace gridcube
