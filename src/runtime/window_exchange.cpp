#include "runtime/window_exchange.hpp"

#include "runtime/session.hpp"

namespace gridcube {

WindowExchange::Horizon WindowExchange::finish_window(Horizon own, EventQueue& queue) {
  own.next = std::min(own.next, std::exchange(earliest_posted_, never));
  sent_.clear();
  for (const auto& outbox : outboxes_) sent_.push_back({own, outbox.size()});
  received_.resize(sent_.size());
  MPI_Alltoall(sent_.data(), sizeof(Header), MPI_BYTE, received_.data(), sizeof(Header), MPI_BYTE,
               *world_.session().ranks);

  const int ranks = world_.size();
  for (int step = 1; step < ranks; ++step) {
    swap_messages((world_.rank() + step) % ranks, (world_.rank() + ranks - step) % ranks, queue);
  }
  for (const Header& header : received_) {
    own = {std::min(own.next, header.horizon.next), std::min(own.end, header.horizon.end)};
  }
  return own;
}

// In pieces that stay in the cache, so that an arriving message reuses the memory of one just sent.
void WindowExchange::swap_messages(int to, int from, EventQueue& queue) {
  constexpr std::size_t piece_bytes = 128 << 10;
  MPI_Comm ranks = *world_.session().ranks;
  std::vector<Message>& outbox = outboxes_[to];
  std::size_t& awaited = received_[from].messages;
  for (std::size_t sent = 0; sent < outbox.size() || awaited > 0;) {
    outgoing_.clear();
    while (sent < outbox.size() && outgoing_.size() < piece_bytes) {
      const Message message = std::move(outbox[sent++]);
      outgoing_.insert(outgoing_.end(), message.bytes().begin(), message.bytes().end());
    }
    MPI_Request sending = MPI_REQUEST_NULL;
    if (!outgoing_.empty()) {
      MPI_Isend(outgoing_.data(), static_cast<int>(outgoing_.size()), MPI_BYTE, to, 0, ranks,
                &sending);
    }
    if (awaited > 0) {
      MPI_Status status;
      int size = 0;
      MPI_Probe(from, 0, ranks, &status);
      MPI_Get_count(&status, MPI_BYTE, &size);
      incoming_.resize(std::max<std::size_t>(incoming_.size(), size));
      MPI_Recv(incoming_.data(), size, MPI_BYTE, from, 0, ranks, MPI_STATUS_IGNORE);
      for (std::span<const std::byte> rest(incoming_.data(), size); !rest.empty(); --awaited) {
        queue.push(Event::of(Message::take_from(rest)));
      }
    }
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
  }
  outbox.clear();
}

}  // namespace gridcube
