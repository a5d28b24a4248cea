// Times one MPI call under SMPI at each of several sizes, which mean what they do in the Intel MPI
// Benchmarks. Prints a line for each size: the bytes, and the slowest rank's simulated seconds.
// It needs smpi/privatization:no, under which all ranks share its static variables.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <vector>

// Under SMPI a shared buffer is the same few pages throughout, and is not copied.
#ifndef SMPI_SHARED_MALLOC
#define SMPI_SHARED_MALLOC std::malloc
#endif

namespace {

struct Job {
  int rank = 0;
  int ranks = 0;
  void* out = nullptr;
  void* in = nullptr;
};

// One way only, since the way back takes as long. It goes from the first rank to the last.
void pingpong(const Job& job, int bytes) {
  if (job.rank == 0) MPI_Send(job.out, bytes, MPI_BYTE, job.ranks - 1, 0, MPI_COMM_WORLD);
  if (job.rank == job.ranks - 1)
    MPI_Recv(job.in, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void sendrecv(const Job& job, int bytes) {
  MPI_Sendrecv(job.out, bytes, MPI_BYTE, (job.rank + 1) % job.ranks, 0, job.in, bytes, MPI_BYTE,
               (job.rank + job.ranks - 1) % job.ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void allgather(const Job& job, int bytes) {
  MPI_Allgather(job.out, bytes, MPI_BYTE, job.in, bytes, MPI_BYTE, MPI_COMM_WORLD);
}

void allreduce(const Job& job, int bytes) {
  MPI_Allreduce(job.out, job.in, bytes / static_cast<int>(sizeof(float)), MPI_FLOAT, MPI_SUM,
                MPI_COMM_WORLD);
}

void alltoall(const Job& job, int bytes) {
  MPI_Alltoall(job.out, bytes, MPI_BYTE, job.in, bytes, MPI_BYTE, MPI_COMM_WORLD);
}

using Call = void (*)(const Job&, int);

Call call_named(std::string_view name) {
  if (name == "pingpong") return pingpong;
  if (name == "sendrecv") return sendrecv;
  if (name == "allgather") return allgather;
  if (name == "allreduce") return allreduce;
  if (name == "alltoall") return alltoall;
  return nullptr;
}

// SMPI's ranks share one clock, so they can meet at its next full minute. A barrier would let them
// go at different times.
void meet() {
  const double pause = 60 - std::fmod(MPI_Wtime() + 1e-3, 60) + 1e-3;
  const double seconds = std::floor(pause);
  const timespec span{std::lround(seconds), static_cast<long>((pause - seconds) * 1e9)};
  nanosleep(&span, nullptr);
}

double time_of(Call call, const Job& job, int bytes) {
  static double slowest = 0;
  // An algorithm that knows of nodes makes its communicators in its first call.
  if (call == allreduce) allreduce(job, bytes);
  if (call == allgather) allgather(job, 1);
  meet();
  slowest = 0;
  const double start = MPI_Wtime();
  call(job, bytes);
  slowest = std::max(slowest, MPI_Wtime() - start);
  meet();
  return slowest;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Job job;
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  const Call call = argc > 2 ? call_named(argv[1]) : nullptr;
  if (call == nullptr) {
    if (job.rank == 0) std::fputs("usage: timed_call CALL BYTES...\n", stderr);
    MPI_Finalize();
    return 2;
  }
  std::vector<int> sizes;
  for (int i = 2; i < argc; ++i) sizes.push_back(std::atoi(argv[i]));

  // A pair of buffers for each rank would run out of memory mappings.
  const auto room = static_cast<std::size_t>(*std::max_element(sizes.begin(), sizes.end())) *
                    static_cast<std::size_t>(job.ranks);
  static void* const out = SMPI_SHARED_MALLOC(room);
  static void* const in = SMPI_SHARED_MALLOC(room);
  job.out = out;
  job.in = in;

  for (const int bytes : sizes) {
    const double seconds = time_of(call, job, bytes);
    if (job.rank == 0) {
      std::printf("%d %.9g\n", bytes, seconds);
      std::fflush(stdout);
    }
  }
  MPI_Finalize();
  return 0;
}
