#include <mpi.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 2) {
    if (rank == 0) std::fputs("usage: pi PANELS\n", stderr);
    MPI_Finalize();
    return 2;
  }

  const double start = MPI_Wtime();
  std::int64_t panels = rank == 0 ? std::atoll(argv[1]) : 0;
  MPI_Bcast(&panels, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);

  const double width = 1.0 / static_cast<double>(panels);
  double heights = 0;
  for (std::int64_t panel = rank; panel < panels; panel += size) {
    const double x = (static_cast<double>(panel) + 0.5) * width;
    heights += 4.0 / (1.0 + x * x);
  }

  const double area = heights * width;
  double pi = 0;
  MPI_Reduce(&area, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);

  if (rank == 0)
    std::printf("{\"value\": %.17g, \"error\": %.3g, \"mpi_time_s\": %.9g}\n", pi,
                std::fabs(pi - M_PI), MPI_Wtime() - start);
  MPI_Finalize();
  return 0;
}
