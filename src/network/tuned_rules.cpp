#include "network/rules.hpp"

// The fixed decisions of Open MPI's `tuned` component from 4.1 to 5.0, for operations that commute.
// They ask for no segments and a single chain, so their `segmented_ring` stands here as `ring`, and
// their `chain` as `pipeline`.
namespace gridcube::network::algorithms {
namespace tuned {
namespace {

using enum Algorithm;

struct Row {
  Algorithm algorithm = linear;
  // 0 in the last row of a band, which takes all larger sizes.
  std::int32_t bytes_below = 0;
};

struct Band {
  Rank ranks_below;
  Row rows[10];
};

// clang-format off
constexpr auto allreduce_bands = std::to_array<Band>({
    {4, {{ring, 8}, {recursive_doubling, 4 * KiB}, {ring, 8 * KiB}, {recursive_doubling, 16 * KiB},
        {ring, 256 * KiB}, {rabenseifner}}},
    {8, {{ring, 16}, {recursive_doubling, 8 * KiB}, {rabenseifner}}},
    {16, {{recursive_doubling, 8 * KiB}, {rabenseifner}}},
    {32, {{ring, 64}, {recursive_doubling, 4 * KiB}, {rabenseifner}}},
    {64, {{ring, 128}, {rabenseifner}}},
    {128, {{recursive_doubling, 256 * KiB}, {rabenseifner}}},
    {256, {{reduce_bcast, 128 * KiB}, {recursive_doubling, 256 * KiB}, {rabenseifner}}},
    {512, {{reduce_bcast, 4 * KiB}, {rabenseifner}}},
    {2048, {{reduce_bcast, 2 * KiB}, {recursive_doubling, 16 * KiB}, {rabenseifner}}},
    {4096, {{reduce_bcast, 2 * KiB}, {ring, 4 * KiB}, {recursive_doubling, 16 * KiB},
        {rabenseifner}}},
    {any_number, {{reduce_bcast, 2 * KiB}, {ring, 16 * KiB}, {recursive_doubling, 32 * KiB},
        {rabenseifner}}},
});
constexpr auto alltoall_bands = std::to_array<Band>({
    {3, {{pairwise, 2}, {two_proc, 4}, {pairwise, 16}, {two_proc, 64}, {pairwise, 256},
        {two_proc, 4 * KiB}, {pairwise, 32 * KiB}, {linear_sync, 256 * KiB}, {two_proc, 1 * MiB},
        {pairwise}}},
    {8, {{linear_sync, 8 * KiB}, {linear, 16 * KiB}, {linear_sync, 64 * KiB}, {linear, 512 * KiB},
        {pairwise, 1 * MiB}, {linear}}},
    {16, {{linear_sync, 256 * KiB}, {linear}}},
    {32, {{linear_sync, 4}, {bruck, 512}, {linear_sync, 8 * KiB}, {linear, 32 * KiB},
        {linear_sync, 256 * KiB}, {linear, 512 * KiB}, {linear_sync}}},
    {64, {{bruck, 512}, {linear, 512 * KiB}, {linear_sync}}},
    {128, {{bruck, 1 * KiB}, {linear, 2 * KiB}, {linear_sync, 4 * KiB}, {linear, 256 * KiB},
        {pairwise}}},
    {256, {{bruck, 1 * KiB}, {linear_sync, 2 * KiB}, {linear, 256 * KiB}, {pairwise}}},
    {512, {{bruck, 1 * KiB}, {linear_sync, 8 * KiB}, {linear, 32 * KiB}, {pairwise}}},
    {1024, {{bruck, 512}, {linear_sync, 8 * KiB}, {linear, 16 * KiB}, {linear_sync, 128 * KiB},
        {linear, 256 * KiB}, {pairwise}}},
    {2048, {{bruck, 512}, {linear_sync, 1 * KiB}, {linear, 2 * KiB}, {linear_sync, 16 * KiB},
        {linear, 256 * KiB}, {linear_sync}}},
    {4096, {{bruck, 1 * KiB}, {linear_sync, 4 * KiB}, {linear, 8 * KiB}, {linear_sync, 128 * KiB},
        {linear}}},
    {any_number, {{bruck, 2 * KiB}, {linear_sync, 8 * KiB}, {linear, 16 * KiB},
        {linear_sync, 32 * KiB}, {linear, 64 * KiB}, {linear_sync}}},
});
constexpr auto alltoallv_bands = std::to_array<Band>({
    {4, {{pairwise}}},
    {64, {{linear}}},
    {128, {{pairwise}}},
    {256, {{linear}}},
    {1024, {{pairwise}}},
    {any_number, {{linear}}},
});
constexpr auto barrier_bands = std::to_array<Band>({
    {4, {{recursive_doubling}}},
    {8, {{linear}}},
    {64, {{recursive_doubling}}},
    {256, {{bruck}}},
    {512, {{tree}}},
    {1024, {{bruck}}},
    {4096, {{tree}}},
    {any_number, {{bruck}}},
});
constexpr auto bcast_bands = std::to_array<Band>({
    {4, {{pipeline, 32}, {binary, 256}, {pipeline, 512}, {knomial, 1 * KiB}, {linear, 32 * KiB},
        {binary, 128 * KiB}, {pipeline, 256 * KiB}, {linear, 512 * KiB}, {binomial, 1 * MiB},
        {binary}}},
    {8, {{binary, 64}, {binomial, 128}, {binary, 2 * KiB}, {binomial, 8 * KiB}, {linear, 1 * MiB},
        {pipeline}}},
    {16, {{knomial, 8}, {binary, 64}, {knomial, 4 * KiB}, {binary, 16 * KiB}, {binomial, 32 * KiB},
        {linear}}},
    {32, {{knomial, 4 * KiB}, {binomial, 1 * MiB}, {scatter_allgather}}},
    {64, {{binomial, 2 * KiB}, {knomial}}},
    {128, {{knomial}}},
    {256, {{binomial, 2}, {binary, 16 * KiB}, {linear, 32 * KiB}, {binary, 64 * KiB}, {knomial}}},
    {1024, {{knomial, 16 * KiB}, {split_binary, 32 * KiB}, {knomial}}},
    {2048, {{knomial, 512 * KiB}, {scatter_allgather}}},
    {4096, {{knomial, 256 * KiB}, {scatter_allgather}}},
    {any_number, {{knomial, 8 * KiB}, {binary, 16 * KiB}, {knomial, 256 * KiB},
        {scatter_allgather}}},
});
constexpr auto reduce_bands = std::to_array<Band>({
    {4, {{rabenseifner, 8}, {binary, 16}, {pipeline, 32}, {linear, 256 * KiB}, {pipeline}}},
    {8, {{binary, 4 * KiB}, {pipeline, 64 * KiB}, {binomial, 256 * KiB}, {linear, 512 * KiB},
        {binomial, 1 * MiB}, {linear}}},
    {16, {{binary, 8 * KiB}, {binomial}}},
    {32, {{binary, 4 * KiB}, {binomial}}},
    {256, {{binomial}}},
    {512, {{binomial, 8 * KiB}, {in_order_binary, 16 * KiB}, {binomial}}},
    {2048, {{binomial}}},
    {4096, {{binomial, 512}, {in_order_binary, 1 * KiB}, {binomial, 8 * KiB},
        {in_order_binary, 16 * KiB}, {binomial}}},
    {any_number, {{binomial, 16}, {in_order_binary, 32}, {binomial, 1 * KiB},
        {in_order_binary, 2 * KiB}, {binomial, 8 * KiB}, {in_order_binary, 16 * KiB}, {binomial}}},
});
constexpr auto reduce_scatter_bands = std::to_array<Band>({
    {4, {{ring, 64 * KiB}, {butterfly, 128 * KiB}, {ring}}},
    {8, {{reduce_then_scatterv, 8}, {recursive_halving, 256 * KiB}, {ring}}},
    {32, {{recursive_halving, 256 * KiB}, {ring}}},
    {64, {{reduce_then_scatterv, 64}, {recursive_halving, 2 * KiB}, {butterfly, 512 * KiB},
        {ring}}},
    {128, {{reduce_then_scatterv, 256}, {recursive_halving, 512}, {butterfly, 2 * KiB},
        {recursive_halving, 4 * KiB}, {butterfly}}},
    {256, {{reduce_then_scatterv, 256}, {recursive_halving, 512}, {butterfly}}},
    {512, {{reduce_then_scatterv, 256}, {recursive_halving, 1 * KiB}, {butterfly}}},
    {1024, {{reduce_then_scatterv, 512}, {recursive_halving, 2 * KiB}, {butterfly, 8 * KiB},
        {recursive_halving, 16 * KiB}, {butterfly}}},
    {2048, {{reduce_then_scatterv, 512}, {recursive_halving, 4 * KiB}, {butterfly, 16 * KiB},
        {recursive_halving, 32 * KiB}, {butterfly}}},
    {4096, {{reduce_then_scatterv, 512}, {recursive_halving, 4 * KiB}, {butterfly}}},
    {any_number, {{reduce_then_scatterv, 1 * KiB}, {recursive_halving, 8 * KiB}, {butterfly}}},
});
constexpr auto reduce_scatter_block_bands = std::to_array<Band>({
    {4, {{recursive_doubling, 4}, {butterfly, 8}, {recursive_halving, 16}, {butterfly, 128},
        {recursive_halving, 256}, {butterfly, 4 * KiB}, {recursive_halving, 8 * KiB},
        {butterfly, 128 * KiB}, {reduce_then_scatter}}},
    {8, {{recursive_halving, 8}, {recursive_doubling, 32}, {butterfly, 256},
        {recursive_halving, 8 * KiB}, {butterfly, 16 * KiB}, {recursive_halving, 1 * MiB},
        {reduce_then_scatter}}},
    {16, {{reduce_then_scatter, 4}, {recursive_halving, 32}, {butterfly, 128},
        {recursive_halving, 512 * KiB}, {reduce_then_scatter, 4 * MiB}, {butterfly}}},
    {32, {{reduce_then_scatter, 32}, {recursive_halving, 512 * KiB}, {reduce_then_scatter, 2 * MiB},
        {recursive_halving, 4 * MiB}, {butterfly}}},
    {any_number, {{recursive_halving, 4}, {reduce_then_scatter, 16}, {butterfly, 64 * KiB},
        {reduce_then_scatter, 256 * KiB}, {butterfly}}},
});
constexpr auto allgather_bands = std::to_array<Band>({
    {3, {{two_proc}}},
    {32, {{recursive_doubling}}},
    {64, {{recursive_doubling, 1 * KiB}, {neighbor, 64 * KiB}, {ring}}},
    {128, {{recursive_doubling, 512}, {neighbor, 64 * KiB}, {ring}}},
    {256, {{recursive_doubling, 512}, {neighbor, 128 * KiB}, {ring, 512 * KiB}, {neighbor, 1 * MiB},
        {ring}}},
    {512, {{recursive_doubling, 32}, {bruck, 128}, {recursive_doubling, 1 * KiB},
        {neighbor, 128 * KiB}, {ring, 512 * KiB}, {neighbor, 1 * MiB}, {ring}}},
    {1024, {{recursive_doubling, 64}, {bruck, 256}, {recursive_doubling, 2 * KiB}, {neighbor}}},
    {2048, {{recursive_doubling, 4}, {bruck, 8}, {recursive_doubling, 16}, {bruck, 32},
        {recursive_doubling, 256}, {bruck, 512}, {recursive_doubling, 4 * KiB}, {neighbor}}},
    {4096, {{bruck, 32}, {recursive_doubling, 128}, {bruck, 512}, {recursive_doubling, 4 * KiB},
        {neighbor}}},
    {any_number, {{recursive_doubling, 2}, {bruck, 8}, {recursive_doubling, 16}, {bruck, 512},
        {recursive_doubling, 4 * KiB}, {neighbor}}},
});
constexpr auto allgatherv_bands = std::to_array<Band>({
    {3, {{ring, 2 * KiB}, {two_proc, 4 * KiB}, {ring, 8 * KiB}, {two_proc}}},
    {8, {{gatherv_bcast, 256}, {neighbor, 4 * KiB}, {ring, 8 * KiB}, {neighbor, 16 * KiB},
        {bruck, 256 * KiB}, {neighbor}}},
    {16, {{gatherv_bcast, 1 * KiB}, {bruck}}},
    {32, {{gatherv_bcast, 128}, {bruck, 256 * KiB}, {ring}}},
    {64, {{gatherv_bcast, 256}, {bruck, 8 * KiB}, {ring}}},
    {128, {{gatherv_bcast, 256}, {bruck, 4 * KiB}, {ring}}},
    {256, {{bruck, 1 * KiB}, {neighbor, 64 * KiB}, {ring}}},
    {512, {{bruck, 1 * KiB}, {ring}}},
    {1024, {{bruck, 512}, {gatherv_bcast, 1 * KiB}, {bruck, 4 * KiB}, {neighbor, 1 * MiB}, {ring}}},
    {any_number, {{bruck, 4 * KiB}, {neighbor}}},
});
constexpr auto gather_bands = std::to_array<Band>({
    {4, {{linear_sync, 2}, {linear, 4}, {binomial, 32 * KiB}, {linear, 64 * KiB},
        {binomial, 128 * KiB}, {linear_sync}}},
    {8, {{binomial, 1 * KiB}, {linear, 8 * KiB}, {binomial, 32 * KiB}, {linear, 256 * KiB},
        {linear_sync}}},
    {256, {{binomial}}},
    {512, {{binomial, 2 * KiB}, {linear, 8 * KiB}, {binomial}}},
    {any_number, {{binomial}}},
});
constexpr auto scatter_bands = std::to_array<Band>({
    {4, {{linear_nb, 2}, {linear, 128 * KiB}, {linear_nb, 256 * KiB}, {linear}}},
    {8, {{binomial, 2 * KiB}, {linear, 4 * KiB}, {binomial, 8 * KiB}, {linear, 32 * KiB},
        {linear_nb, 1 * MiB}, {linear}}},
    {16, {{binomial, 16 * KiB}, {linear_nb, 1 * MiB}, {linear}}},
    {32, {{binomial, 16 * KiB}, {linear, 32 * KiB}, {linear_nb}}},
    {64, {{binomial, 512}, {linear_nb, 8 * KiB}, {binomial, 16 * KiB}, {linear_nb}}},
    {any_number, {{binomial, 512}, {linear_nb}}},
});
// clang-format on

Choice look_up(std::span<const Band> bands, Rank ranks, std::int64_t bytes) {
  const Band& band = *std::ranges::upper_bound(bands, ranks, {}, &Band::ranks_below);
  const Row* row = std::ranges::find_if(
      band.rows, [&](Row each) { return each.bytes_below == 0 || bytes < each.bytes_below; });
  return {row->algorithm};
}

}  // namespace
}  // namespace tuned

Choice tuned_choice(const Call& call) {
  using enum Collective;
  const auto from = [&](std::span<const tuned::Band> bands, std::int64_t blocks = 1) {
    return tuned::look_up(bands, call.ranks, blocks * call.bytes());
  };
  switch (call.collective) {
    case barrier:
      return from(tuned::barrier_bands);
    case bcast:
      return from(tuned::bcast_bands);
    case reduce:
      return from(tuned::reduce_bands);
    case allreduce:
      return from(tuned::allreduce_bands);
    case gather:
      return from(tuned::gather_bands);
    case scatter:
      return from(tuned::scatter_bands);
    case allgather:
      return from(tuned::allgather_bands);
    case allgatherv:
      return from(tuned::allgatherv_bands);
    case alltoall:
      return from(tuned::alltoall_bands);
    case alltoallv:
      return from(tuned::alltoallv_bands);
    case reduce_scatter:
      return from(tuned::reduce_scatter_bands, call.ranks);
    case reduce_scatter_block:
      return from(tuned::reduce_scatter_block_bands);
    default:
      return {Algorithm::linear};
  }
}

}  // namespace gridcube::network::algorithms
