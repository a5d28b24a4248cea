// Makes collective calls and nothing else, for Open MPI's monitoring to count.
// Usage: call_collectives FILE, whose lines are `collective root count item_bytes`.

#include <mpi.h>

#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace {

void call(const std::string& collective, int root, int count, int item_bytes) {
  MPI_Comm group = MPI_COMM_WORLD;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  MPI_Datatype type = item_bytes == 1 ? MPI_UINT8_T : MPI_UINT64_T;
  const bool one_block = collective == "bcast" || collective == "reduce" ||
                         collective == "allreduce" || collective == "scan";
  std::vector<char> input(std::size_t{1} * count * item_bytes * (one_block ? 1 : 2 * ranks) + 1);
  std::vector<char> output(input.size());
  void* in = input.data();
  void* out = output.data();

  std::vector<int> equal(ranks, count);
  std::vector<int> starts(ranks);
  // An alltoallv's blocks are 0, 1 or 2 times `count`.
  std::vector<int> sent(ranks);
  std::vector<int> received(ranks);
  for (int peer = 0; peer < ranks; ++peer) {
    starts[peer] = (collective == "alltoallv" ? 2 : 1) * peer * count;
    sent[peer] = (2 * rank + peer) % 3 * count;
    received[peer] = (2 * peer + rank) % 3 * count;
  }
  const int* counts = equal.data();
  const int* at = starts.data();

  const std::map<std::string, std::function<void()>> calls{
      {"barrier", [&] { MPI_Barrier(group); }},
      {"bcast", [&] { MPI_Bcast(in, count, type, root, group); }},
      {"reduce", [&] { MPI_Reduce(in, out, count, type, MPI_BOR, root, group); }},
      {"allreduce", [&] { MPI_Allreduce(in, out, count, type, MPI_BOR, group); }},
      {"scan", [&] { MPI_Scan(in, out, count, type, MPI_BOR, group); }},
      {"gather", [&] { MPI_Gather(in, count, type, out, count, type, root, group); }},
      {"gatherv", [&] { MPI_Gatherv(in, count, type, out, counts, at, type, root, group); }},
      {"scatter", [&] { MPI_Scatter(in, count, type, out, count, type, root, group); }},
      {"scatterv", [&] { MPI_Scatterv(in, counts, at, type, out, count, type, root, group); }},
      {"allgather", [&] { MPI_Allgather(in, count, type, out, count, type, group); }},
      {"allgatherv", [&] { MPI_Allgatherv(in, count, type, out, counts, at, type, group); }},
      {"alltoall", [&] { MPI_Alltoall(in, count, type, out, count, type, group); }},
      {"alltoallv",
       [&] { MPI_Alltoallv(in, sent.data(), at, type, out, received.data(), at, type, group); }},
      {"reduce_scatter", [&] { MPI_Reduce_scatter(in, out, counts, type, MPI_BOR, group); }},
      {"reduce_scatter_block",
       [&] { MPI_Reduce_scatter_block(in, out, count, type, MPI_BOR, group); }},
  };
  calls.at(collective)();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::ifstream calls(argv[1]);
  std::string collective;
  for (int root = 0, count = 0, bytes = 0; calls >> collective >> root >> count >> bytes;) {
    call(collective, root, count, bytes);
  }
  MPI_Finalize();
}
