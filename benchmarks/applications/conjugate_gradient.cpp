// Solves Poisson's equation on a strip, for several right-hand sides. Each rank has a band of rows,
// and an iteration takes one halo exchange and two allreduces.
#include <mpi.h>

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <vector>

#include "../peers/mix.hpp"

namespace {

constexpr int columns = 1024;
constexpr int rows_per_rank = 64;
constexpr int solves = 6;
constexpr double tolerance = 1e-8;

// A field has a halo row above and below its band, and a zero at each end of a row.
using Field = std::vector<double>;
constexpr std::size_t stride = columns + 2;
constexpr std::size_t band_begin = stride;
constexpr std::size_t band_end = (rows_per_rank + 1) * stride;
constexpr std::size_t field_size = band_end + stride;

struct Neighbours {
  int above = MPI_PROC_NULL;
  int below = MPI_PROC_NULL;
};

void exchange_halos(Field& field, Neighbours neighbours) {
  std::vector<MPI_Request> requests;
  const auto swap_with = [&](int rank, std::size_t edge, std::size_t halo) {
    MPI_Irecv(&field[halo + 1], columns, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
    MPI_Isend(&field[edge + 1], columns, MPI_DOUBLE, rank, 0, MPI_COMM_WORLD,
              &requests.emplace_back());
  };
  swap_with(neighbours.above, band_begin, 0);
  swap_with(neighbours.below, band_end - stride, band_end);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void apply_laplacian(Field& in, Field& out, Neighbours neighbours) {
  exchange_halos(in, neighbours);
  for (std::size_t row = band_begin; row < band_end; row += stride) {
    for (std::size_t i = row + 1; i <= row + columns; ++i)
      out[i] = 4 * in[i] - in[i - 1] - in[i + 1] - in[i - stride] - in[i + stride];
  }
}

double dot(const Field& a, const Field& b) {
  double sum = std::transform_reduce(&a[band_begin], &a[band_end], &b[band_begin], 0.0);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

Field solve(const Field& source, Neighbours neighbours) {
  Field solution(field_size);
  Field product(field_size);
  Field residual = source;
  Field direction = source;
  double norm = dot(residual, residual);
  const double goal = tolerance * tolerance * norm;
  while (norm > goal) {
    apply_laplacian(direction, product, neighbours);
    const double step = norm / dot(direction, product);
    for (std::size_t i = band_begin; i < band_end; ++i) {
      solution[i] += step * direction[i];
      residual[i] -= step * product[i];
    }
    const double next_norm = dot(residual, residual);
    const double kept = next_norm / norm;
    for (std::size_t i = band_begin; i < band_end; ++i)
      direction[i] = residual[i] + kept * direction[i];
    norm = next_norm;
  }
  return solution;
}

double relative_residual(Field solution, const Field& source, Neighbours neighbours) {
  Field residual(field_size);
  apply_laplacian(solution, residual, neighbours);
  for (std::size_t i = band_begin; i < band_end; ++i) residual[i] -= source[i];
  const double norm = dot(residual, residual);
  return std::sqrt(norm / dot(source, source));
}

Field random_source(std::size_t seed) {
  Field source(field_size);
  for (std::size_t row = band_begin; row < band_end; row += stride) {
    for (std::size_t i = row + 1; i <= row + columns; ++i)
      source[i] = std::ldexp(static_cast<double>(mix(seed * field_size + i)), -64);
  }
  return source;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Neighbours neighbours;
  if (rank > 0) neighbours.above = rank - 1;
  if (rank + 1 < ranks) neighbours.below = rank + 1;

  bool is_solved = true;
  for (std::size_t i = 0; i < solves && is_solved; ++i) {
    const Field source = random_source(i * ranks + rank);
    is_solved = relative_residual(solve(source, neighbours), source, neighbours) < 2 * tolerance;
  }
  if (!is_solved && rank == 0) std::fputs("conjugate_gradient: a solution is wrong\n", stderr);
  MPI_Finalize();
  return is_solved ? 0 : 1;
}
