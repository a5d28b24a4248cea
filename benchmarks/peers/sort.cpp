#include <mpi.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "mix.hpp"

namespace {

using Keys = std::vector<std::uint32_t>;

std::int64_t first_index(std::int64_t total, int rank, int size) {
  return total * std::min(rank, size) / size;
}

Keys sorted_share(std::int64_t begin, std::int64_t end) {
  Keys keys(end - begin);
  for (std::int64_t i = begin; i < end; ++i)
    keys[i - begin] = static_cast<std::uint32_t>(mix(i) >> 32);
  std::sort(keys.begin(), keys.end());
  return keys;
}

Keys merge_to_root(Keys keys, std::int64_t total, int rank, int size) {
  for (int bit = 1; bit < size; bit *= 2) {
    const int partner = rank ^ bit;
    if (partner < rank) {
      MPI_Send(keys.data(), static_cast<int>(keys.size()), MPI_UINT32_T, partner, 0,
               MPI_COMM_WORLD);
      return {};
    }
    if (partner >= size) continue;
    // Both sides can compute the length, which saves a probe or a message.
    Keys theirs(first_index(total, partner + bit, size) - first_index(total, partner, size));
    MPI_Recv(theirs.data(), static_cast<int>(theirs.size()), MPI_UINT32_T, partner, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    Keys merged(keys.size() + theirs.size());
    std::merge(keys.begin(), keys.end(), theirs.begin(), theirs.end(), merged.begin());
    keys.swap(merged);
  }
  return keys;
}

// Weighting by position makes the checksum depend on the order.
std::uint64_t checksum(const Keys& keys) {
  std::uint64_t sum = 0;
  std::uint64_t position = 0;
  for (const std::uint32_t key : keys) sum += ++position * key;
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 2) {
    if (rank == 0) std::fputs("usage: sort KEYS\n", stderr);
    MPI_Finalize();
    return 2;
  }
  const std::int64_t total = std::atoll(argv[1]);

  const double start = MPI_Wtime();
  const Keys keys = merge_to_root(
      sorted_share(first_index(total, rank, size), first_index(total, rank + 1, size)), total, rank,
      size);

  bool ok = true;
  if (rank == 0) {
    const double elapsed = MPI_Wtime() - start;
    ok =
        static_cast<std::int64_t>(keys.size()) == total && std::is_sorted(keys.begin(), keys.end());
    std::printf("{\"sorted\": %s, \"checksum\": \"%016" PRIx64 "\", \"mpi_time_s\": %.9g}\n",
                ok ? "true" : "false", checksum(keys), elapsed);
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
