#include "gridcube/runtime/world.hpp"

#include <algorithm>
#include <boost/mpi/collectives.hpp>
#include <cstring>
#include <numeric>

#include "runtime/session.hpp"

namespace gridcube {
namespace {

// MPI counts are `int`s.
template <class Byte, class Transfer>
void in_pieces(std::span<Byte> bytes, Transfer transfer) {
  for (std::size_t done = 0; done < bytes.size(); done += limits::message_bytes) {
    transfer(bytes.data() + done,
             static_cast<int>(std::min<std::size_t>(bytes.size() - done, limits::message_bytes)));
  }
}

void send_bytes(MPI_Comm ranks, int to, std::span<const std::byte> bytes) {
  in_pieces(bytes,
            [&](const void* data, int size) { MPI_Send(data, size, MPI_BYTE, to, 0, ranks); });
}

void receive_bytes(MPI_Comm ranks, int from, std::span<std::byte> bytes) {
  in_pieces(bytes, [&](void* data, int size) {
    MPI_Recv(data, size, MPI_BYTE, from, 0, ranks, MPI_STATUS_IGNORE);
  });
}

}  // namespace

World::World(bool joins_mpi)
    : session_(std::make_unique<Session>(joins_mpi)), rank_(session_->rank) {}

World::~World() = default;

const Allocation& World::allocation() const { return *session_->allocation; }

std::string World::mpi_library() const {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  if (session_->ranks) MPI_Get_library_version(text.data(), &length);
  // MPICH goes on for many lines.
  return {text.data(), std::strcspn(text.data(), "\n")};
}

void World::together(const std::function<void()>& work) {
  std::optional<Error> error;
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (...) {
    error = current_error();
  }
  session_->meet(error);
}

void World::broadcast_bytes(std::span<std::byte> bytes) {
  if (size() == 1) return;
  session_->meet();
  in_pieces(bytes, [&](std::byte* data, int size) {
    boost::mpi::broadcast(*session_->ranks, reinterpret_cast<char*>(data), size, 0);
  });
}

void World::gather_bytes(std::span<const std::byte> mine, const MakeRoom& make_room) {
  if (size() == 1) return;
  session_->meet();
  std::vector<std::size_t> sizes;
  boost::mpi::gather(*session_->ranks, mine.size(), sizes, 0);
  std::span<std::byte> room;
  together([&] {
    if (is_root()) room = make_room(std::accumulate(sizes.begin() + 1, sizes.end(), std::size_t{}));
  });
  if (!is_root()) return send_bytes(*session_->ranks, 0, mine);
  for (int rank = 1; rank < size(); room = room.subspan(sizes[rank++])) {
    receive_bytes(*session_->ranks, rank, room.first(sizes[rank]));
  }
}

void World::scatter_bytes(std::span<const std::span<const std::byte>> parts,
                          const MakeRoom& make_room) {
  if (size() == 1) return;
  session_->meet();
  std::vector<std::size_t> sizes;
  for (const auto& part : parts) sizes.push_back(part.size());
  sizes.resize(size());
  std::size_t mine = 0;
  boost::mpi::scatter(*session_->ranks, sizes, mine, 0);
  std::span<std::byte> room;
  together([&] {
    if (!is_root()) room = make_room(mine);
  });
  if (!is_root()) return receive_bytes(*session_->ranks, 0, room);
  for (int rank = 1; rank < size(); ++rank) send_bytes(*session_->ranks, rank, parts[rank]);
}

}  // namespace gridcube
