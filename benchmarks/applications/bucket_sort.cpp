// Sorts several sets of random keys. Each rank owns an equal range of values, gets its keys in one
// large all-to-all, and sorts them.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#include "../peers/mix.hpp"

namespace {

constexpr std::uint64_t keys_per_rank = 1 << 19;
constexpr std::uint64_t sets = 12;

using Keys = std::vector<std::uint32_t>;
using Counts = std::vector<int>;

Keys random_keys(std::uint64_t seed) {
  Keys keys(keys_per_rank);
  for (std::uint64_t i = 0; i < keys_per_rank; ++i)
    keys[i] = static_cast<std::uint32_t>(mix(seed * keys_per_rank + i) >> 32);
  return keys;
}

int owner_of(std::uint32_t key, int ranks) {
  return static_cast<int>((std::uint64_t{key} * ranks) >> 32);
}

Counts offsets_of(const Counts& counts) {
  Counts offsets(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  return offsets;
}

Keys send_to_owners(const Keys& keys, int ranks) {
  Counts sent(ranks);
  for (const std::uint32_t key : keys) ++sent[owner_of(key, ranks)];
  Keys buckets(keys.size());
  Counts next = offsets_of(sent);
  for (const std::uint32_t key : keys) buckets[next[owner_of(key, ranks)]++] = key;

  Counts received(ranks);
  MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, MPI_COMM_WORLD);
  Keys mine(std::reduce(received.begin(), received.end()));
  MPI_Alltoallv(buckets.data(), sent.data(), offsets_of(sent).data(), MPI_UINT32_T, mine.data(),
                received.data(), offsets_of(received).data(), MPI_UINT32_T, MPI_COMM_WORLD);
  return mine;
}

std::uint64_t sum_on_all_ranks(const Keys& keys) {
  std::uint64_t sum = std::accumulate(keys.begin(), keys.end(), std::uint64_t{0});
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  bool is_sorted = true;
  for (std::uint64_t set = 0; set < sets; ++set) {
    const Keys keys = random_keys(set * ranks + rank);
    const std::uint64_t sum = sum_on_all_ranks(keys);
    Keys mine = send_to_owners(keys, ranks);
    std::sort(mine.begin(), mine.end());
    if (sum_on_all_ranks(mine) != sum || owner_of(mine.front(), ranks) != rank ||
        owner_of(mine.back(), ranks) != rank)
      is_sorted = false;
  }
  if (!is_sorted) std::fputs("bucket_sort: keys were lost, or went to the wrong rank\n", stderr);
  MPI_Finalize();
  return is_sorted ? 0 : 1;
}
