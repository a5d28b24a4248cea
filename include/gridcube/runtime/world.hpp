#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gridcube/runtime/allocation.hpp"
#include "gridcube/runtime/message.hpp"

namespace gridcube {

// An error that every rank already knows.
struct AgreedError : Error {
  using Error::Error;
};

// The ranks of this job. Make one, before any other thread. Without a launcher it is a single rank,
// and MPI is never initialised.
//
// Collective calls first wait asleep for all ranks. There they also learn of any rank that has
// thrown inside `together`, and throw its error, so that a failure on one rank never hangs the
// rest.
class World {
 public:
  // Without `joins_mpi` it is a lone process even under a launcher.
  explicit World(bool joins_mpi = true);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return allocation().ranks(); }
  bool is_root() const { return rank_ == 0; }
  const Allocation& allocation() const;
  // Empty if MPI is not in use.
  std::string mpi_library() const;

  // Collective. If `work` throws on any rank, the same Error is thrown on all.
  void together(const std::function<void()>& work);

  // Collective. Rank 0's value.
  template <Plain T>
  T broadcast(T value) {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  // Collective. On rank 0, every rank's items in rank order; elsewhere nothing.
  template <Plain T>
  std::vector<T> gather(std::vector<T> items) {
    const std::size_t own = items.size();
    gather_bytes(std::as_bytes(std::span(items)), [&](std::size_t others) {
      items.resize(own + others / sizeof(T));
      return std::as_writable_bytes(std::span(items).subspan(own));
    });
    if (!is_root()) items = {};
    return items;
  }

  // Collective. This rank's part of what rank 0 holds, which is one part for each rank.
  template <Plain T>
  std::vector<T> scatter(std::vector<std::vector<T>> parts) {
    std::vector<std::span<const std::byte>> views;
    for (const auto& part : parts) views.push_back(std::as_bytes(std::span(part)));
    std::vector<T> mine;
    scatter_bytes(views, [&](std::size_t bytes) {
      mine.resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(mine));
    });
    return is_root() ? std::move(parts.front()) : std::move(mine);
  }

  // For the engines.
  struct Session;
  Session& session() const { return *session_; }

 private:
  using MakeRoom = std::function<std::span<std::byte>(std::size_t)>;

  void broadcast_bytes(std::span<std::byte> bytes);
  void gather_bytes(std::span<const std::byte> mine, const MakeRoom& make_room);
  void scatter_bytes(std::span<const std::span<const std::byte>> parts, const MakeRoom& make_room);

  std::unique_ptr<Session> session_;
  int rank_ = 0;
};

// Known before MPI starts, and still known if it cannot: this process's rank by the launcher's
// word.
int launcher_rank();

}  // namespace gridcube
