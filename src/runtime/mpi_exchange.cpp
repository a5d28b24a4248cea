#include "runtime/session.hpp"
#include "runtime/window_exchange.hpp"

namespace gridcube {
namespace {

// Ranks on different hosts cannot wake each other, so they wait inside MPI.
class MpiExchange final : public WindowExchange {
 public:
  explicit MpiExchange(const boost::mpi::communicator& ranks)
      : WindowExchange(ranks.size()), ranks_(ranks) {}

 private:
  struct Header {
    Horizon horizon;
    std::size_t messages = 0;
  };

  Horizon exchange(Horizon own, Outboxes& outboxes, EventQueue& queue) override;
  void swap_messages(std::vector<Message>& outbox, int to, int from, EventQueue& queue);

  boost::mpi::communicator ranks_;
  std::vector<Header> sent_;
  std::vector<Header> received_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

Horizon MpiExchange::exchange(Horizon own, Outboxes& outboxes, EventQueue& queue) {
  sent_.clear();
  for (const auto& outbox : outboxes) sent_.push_back({own, outbox.size()});
  received_.resize(sent_.size());
  MPI_Alltoall(sent_.data(), sizeof(Header), MPI_BYTE, received_.data(), sizeof(Header), MPI_BYTE,
               ranks_);

  const int rank = ranks_.rank();
  const int ranks = ranks_.size();
  for (int step = 1; step < ranks; ++step) {
    const int to = (rank + step) % ranks;
    swap_messages(outboxes[to], to, (rank + ranks - step) % ranks, queue);
  }
  for (const Header& header : received_) own.include(header.horizon);
  return own;
}

// In pieces that stay in the cache, so that an arriving message reuses the memory of one just sent.
void MpiExchange::swap_messages(std::vector<Message>& outbox, int to, int from, EventQueue& queue) {
  constexpr std::size_t piece_bytes = 128 << 10;
  std::size_t& awaited = received_[from].messages;
  for (std::size_t sent = 0; sent < outbox.size() || awaited > 0;) {
    outgoing_.clear();
    while (sent < outbox.size() && outgoing_.size() < piece_bytes) {
      const Message message = std::move(outbox[sent++]);
      outgoing_.insert(outgoing_.end(), message.bytes().begin(), message.bytes().end());
    }
    MPI_Request sending = MPI_REQUEST_NULL;
    if (!outgoing_.empty()) {
      MPI_Isend(outgoing_.data(), static_cast<int>(outgoing_.size()), MPI_BYTE, to, 0, ranks_,
                &sending);
    }
    if (awaited > 0) {
      MPI_Status status;
      int size = 0;
      MPI_Probe(from, 0, ranks_, &status);
      MPI_Get_count(&status, MPI_BYTE, &size);
      incoming_.resize(std::max<std::size_t>(incoming_.size(), size));
      MPI_Recv(incoming_.data(), size, MPI_BYTE, from, 0, ranks_, MPI_STATUS_IGNORE);
      for (std::span<const std::byte> rest(incoming_.data(), size); !rest.empty(); --awaited) {
        queue.push(Event::of(Message::take_from(rest)));
      }
    }
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
  }
}

}  // namespace

std::unique_ptr<WindowExchange> exchange_across_hosts(World& world, int ranks) {
  const bool takes_part = world.rank() < ranks;
  const boost::mpi::communicator group = world.session().ranks->split(takes_part ? 0 : 1);
  return takes_part ? std::make_unique<MpiExchange>(group) : nullptr;
}

}  // namespace gridcube
