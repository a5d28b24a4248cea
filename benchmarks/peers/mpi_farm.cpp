#include <mpi.h>

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr std::int64_t stop = -1;

void send(std::int64_t task, int rank) { MPI_Send(&task, 1, MPI_INT64_T, rank, 0, MPI_COMM_WORLD); }

std::int64_t receive(int rank, MPI_Status* status = MPI_STATUS_IGNORE) {
  std::int64_t task = 0;
  MPI_Recv(&task, 1, MPI_INT64_T, rank, 0, MPI_COMM_WORLD, status);
  return task;
}

void spin(std::chrono::microseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
  }
}

void work(std::chrono::microseconds length) {
  for (std::int64_t task = receive(0); task != stop; task = receive(0)) {
    // Reading the clock would be a visible share of an empty task.
    if (length.count() > 0) spin(length);
    send(task, 0);
  }
}

std::int64_t dispatch(int size, std::int64_t tasks, int in_flight) {
  std::int64_t next = 0;
  for (int slot = 0; slot < in_flight && next < tasks; ++slot)
    for (int worker = 1; worker < size && next < tasks; ++worker) send(next++, worker);

  std::int64_t checksum = 0;
  for (std::int64_t done = 0; done < tasks; ++done) {
    MPI_Status status;
    checksum += receive(MPI_ANY_SOURCE, &status);
    if (next < tasks) send(next++, status.MPI_SOURCE);
  }
  for (int worker = 1; worker < size; ++worker) send(stop, worker);
  return checksum;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 4 || size < 2 || std::atoi(argv[3]) < 1) {
    if (rank == 0)
      std::fputs("usage: mpi_farm TASKS TASK_US IN_FLIGHT (2 ranks or more)\n", stderr);
    MPI_Finalize();
    return 2;
  }
  const std::int64_t tasks = std::atoll(argv[1]);

  bool ok = true;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    const double start = MPI_Wtime();
    const std::int64_t checksum = dispatch(size, tasks, std::atoi(argv[3]));
    std::printf("{\"checksum\": %" PRId64 ", \"dispatch_s\": %.9g}\n", checksum,
                MPI_Wtime() - start);
    ok = checksum == tasks * (tasks - 1) / 2;
  } else {
    work(std::chrono::microseconds(std::atoll(argv[2])));
  }
  MPI_Finalize();
  return ok ? 0 : 1;
}
