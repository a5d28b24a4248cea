// Plain MPI programs whose replays have known answers. Usage: mpi_patterns MODE [ARGUMENTS].
// A message has 100 kB unless BYTES is given, and SECONDS are CPU time. No mode adds a barrier.
//
//   late-receives [SECONDS=1.2]    ten Isends from rank 0 to rank 1, which posts its Irecvs late
//   far-send [SECONDS=0.5]         one Send from rank 0 to the last rank, which receives late
//   late-broadcast [SECONDS=0.5]   a Bcast from rank 0, which the others join late
//   probes                         ten Sends from rank 0 to rank 1, each met by Probe and Recv
//   self                           ten Sendrecvs of each rank to itself
//   allreduce [BYTES=8388608]      one Allreduce of doubles
//   rabenseifner [BYTES=8388608]   the same written with Sendrecv, on a power of two ranks
//   sparse-alltoallv               an Alltoallv in which rank r has a block only for rank r xor 1
//   overlap [SECONDS=0.1]          Irecv and Isend with rank r xor 1, computation, and Waitall
//   overlap-testall [SECONDS=0.1]  the same, with a hundred Testalls during the computation
//   collective NAME BYTES          one call, rooted at rank 0; reductions sum floats. NAME is MPI's
//                                  in lower case, such as bcast or reduce_scatter_block. BYTES is
//                                  one rank's block, or the buffer of bcast, (all)reduce and scan
//   exchange ROUNDS BYTES          each round, a swap across each dimension of the hypercube
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "compute.hpp"

namespace {

constexpr int message_bytes = 100'000;
constexpr int repeats = 10;

int rank = 0;
int size = 0;
std::vector<std::string> arguments;

double argument(std::size_t index, double otherwise) {
  return index < arguments.size() ? std::stod(arguments[index]) : otherwise;
}

[[noreturn]] void fail(const char* why) {
  std::fprintf(stderr, "mpi_patterns: %s\n", why);
  MPI_Abort(MPI_COMM_WORLD, 2);
  std::abort();
}

// Untouched zeros, so that a replay has no time for filling them. They last as long as the program.
template <class T = char>
T* zeros(std::size_t count) {
  static std::vector<void*> blocks;
  return static_cast<T*>(blocks.emplace_back(std::calloc(count + 1, sizeof(T))));
}

int partner() { return (rank ^ 1) < size ? rank ^ 1 : MPI_PROC_NULL; }

void send(int to) {
  MPI_Send(zeros(message_bytes), message_bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

void receive(int from) {
  MPI_Recv(zeros(message_bytes), message_bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

void late_receives() {
  if (rank > 1) return;
  if (rank == 1) compute(argument(1, 1.2));
  std::array<MPI_Request, repeats> requests{};
  for (MPI_Request& request : requests) {
    char* data = zeros(message_bytes);
    if (rank == 0) MPI_Isend(data, message_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 1) MPI_Irecv(data, message_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  }
  MPI_Waitall(repeats, requests.data(), MPI_STATUSES_IGNORE);
}

void far_send() {
  if (rank == 0) send(size - 1);
  if (rank != size - 1) return;
  compute(argument(1, 0.5));
  receive(0);
}

void late_broadcast() {
  if (rank != 0) compute(argument(1, 0.5));
  MPI_Bcast(zeros(message_bytes), message_bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

void probes() {
  for (int repeat = 0; repeat < repeats; ++repeat) {
    if (rank == 0) send(1);
    if (rank != 1) continue;
    MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    receive(0);
  }
}

void swap_with(int other, const void* out, void* in, int count, MPI_Datatype type) {
  MPI_Sendrecv(out, count, type, other, 0, in, count, type, other, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

void self() {
  for (int repeat = 0; repeat < repeats; ++repeat)
    swap_with(rank, zeros(message_bytes), zeros(message_bytes), message_bytes, MPI_BYTE);
}

int doubles_to_reduce() { return static_cast<int>(argument(1, 8 << 20) / sizeof(double)); }

void allreduce() {
  const int count = doubles_to_reduce();
  MPI_Allreduce(zeros<double>(count), zeros<double>(count), count, MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
}

// Recursive halving and then doubling, with the nearest partner first, as in Open MPI and MPICH.
// The sums are left out, as the time inside MPI_Allreduce is left out of a recording.
void rabenseifner() {
  int count = doubles_to_reduce();
  if ((size & (size - 1)) != 0 || count % size != 0)
    fail("rabenseifner needs a power of two ranks, with as many doubles for each");
  const double* out = zeros<double>(count);
  auto* in = zeros<double>(count);
  for (int bit = 1; bit < size; bit *= 2) {
    count /= 2;
    swap_with(rank ^ bit, out, in, count, MPI_DOUBLE);
  }
  for (int bit = size / 2; bit > 0; bit /= 2) {
    swap_with(rank ^ bit, out, in, count, MPI_DOUBLE);
    count *= 2;
  }
}

void sparse_alltoallv() {
  std::vector<int> counts(size);
  const std::vector<int> places(size);
  if (partner() != MPI_PROC_NULL) counts[partner()] = message_bytes;
  MPI_Alltoallv(zeros(message_bytes), counts.data(), places.data(), MPI_BYTE, zeros(message_bytes),
                counts.data(), places.data(), MPI_BYTE, MPI_COMM_WORLD);
}

void overlap(bool tests) {
  constexpr int slices = 100;
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(zeros(message_bytes), message_bytes, MPI_BYTE, partner(), 0, MPI_COMM_WORLD,
            requests.data());
  MPI_Isend(zeros(message_bytes), message_bytes, MPI_BYTE, partner(), 0, MPI_COMM_WORLD,
            &requests[1]);
  const double slice_s = argument(1, 0.1) / slices;
  for (int slice = 0, done = 0; slice < slices; ++slice) {
    compute(slice_s);
    if (tests) MPI_Testall(2, requests.data(), &done, MPI_STATUSES_IGNORE);
  }
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

bool reduction(const std::string& name, int floats, const void* in, void* out) {
  MPI_Comm all = MPI_COMM_WORLD;
  const std::vector<int> counts(size, floats);
  if (name == "reduce") {
    MPI_Reduce(in, out, floats, MPI_FLOAT, MPI_SUM, 0, all);
  } else if (name == "allreduce") {
    MPI_Allreduce(in, out, floats, MPI_FLOAT, MPI_SUM, all);
  } else if (name == "scan") {
    MPI_Scan(in, out, floats, MPI_FLOAT, MPI_SUM, all);
  } else if (name == "exscan") {
    MPI_Exscan(in, out, floats, MPI_FLOAT, MPI_SUM, all);
  } else if (name == "reduce_scatter") {
    MPI_Reduce_scatter(in, out, counts.data(), MPI_FLOAT, MPI_SUM, all);
  } else if (name == "reduce_scatter_block") {
    MPI_Reduce_scatter_block(in, out, floats, MPI_FLOAT, MPI_SUM, all);
  } else {
    return false;
  }
  return true;
}

void collective() {
  if (arguments.size() != 3) fail("collective needs a name and a number of bytes");
  const std::string& name = arguments[1];
  const int bytes = std::stoi(arguments[2]);
  char* in = zeros(static_cast<std::size_t>(bytes) * size);
  char* out = zeros(static_cast<std::size_t>(bytes) * size);
  const std::vector<int> all_counts(size, bytes);
  std::vector<int> all_places(size);
  for (int member = 0; member < size && name.ends_with('v'); ++member)
    all_places[member] = member * bytes;
  const int* counts = all_counts.data();
  const int* places = all_places.data();
  MPI_Comm all = MPI_COMM_WORLD;
  if (name == "barrier") {
    MPI_Barrier(all);
  } else if (name == "bcast") {
    MPI_Bcast(in, bytes, MPI_BYTE, 0, all);
  } else if (name == "gather") {
    MPI_Gather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 0, all);
  } else if (name == "gatherv") {
    MPI_Gatherv(in, bytes, MPI_BYTE, out, counts, places, MPI_BYTE, 0, all);
  } else if (name == "scatter") {
    MPI_Scatter(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, 0, all);
  } else if (name == "scatterv") {
    MPI_Scatterv(in, counts, places, MPI_BYTE, out, bytes, MPI_BYTE, 0, all);
  } else if (name == "allgather") {
    MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, all);
  } else if (name == "allgatherv") {
    MPI_Allgatherv(in, bytes, MPI_BYTE, out, counts, places, MPI_BYTE, all);
  } else if (name == "alltoall") {
    MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, all);
  } else if (name == "alltoallv") {
    MPI_Alltoallv(in, counts, places, MPI_BYTE, out, counts, places, MPI_BYTE, all);
  } else if (!reduction(name, bytes / int{sizeof(float)}, in, out)) {
    fail("there is no such collective");
  }
}

void exchange() {
  if (arguments.size() != 3) fail("exchange needs a number of rounds and a number of bytes");
  const int rounds = std::stoi(arguments[1]);
  const int bytes = std::stoi(arguments[2]);
  const char* out = zeros(bytes);
  char* in = zeros(bytes);
  // A node program does not wait for its sends either.
  std::vector<MPI_Request> sends;
  for (int round = 0; round < rounds; ++round) {
    for (int bit = 1; bit < size; bit *= 2) {
      const int partner = rank ^ bit;
      if (partner >= size) continue;
      MPI_Isend(out, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, &sends.emplace_back());
      MPI_Recv(in, bytes, MPI_BYTE, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  MPI_Waitall(static_cast<int>(sends.size()), sends.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> modes{
      {"late-receives", late_receives},
      {"far-send", far_send},
      {"late-broadcast", late_broadcast},
      {"probes", probes},
      {"self", self},
      {"allreduce", allreduce},
      {"rabenseifner", rabenseifner},
      {"sparse-alltoallv", sparse_alltoallv},
      {"overlap", [] { overlap(false); }},
      {"overlap-testall", [] { overlap(true); }},
      {"collective", collective},
      {"exchange", exchange}};
  arguments.assign(argv + 1, argv + argc);
  const auto mode = modes.find(arguments.empty() ? "" : arguments[0]);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (mode == modes.end()) fail("the modes are listed at the top of mpi_patterns.cpp");
  mode->second();
  MPI_Finalize();
}
