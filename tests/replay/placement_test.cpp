#include <fmt/ranges.h>

#include <numeric>

#include "cli/shell.hpp"
#include "gridcube/core/random.hpp"
#include "replay/written_recordings.hpp"

namespace gridcube::test {

// Three steps of a halo exchange on a grid of cells, whose ranks are shuffled.
class Halo {
 public:
  using Sides = std::array<int, 3>;

  Halo(Sides sides, bool wraps)
      : sides_(sides), rank_of_(sides[0] * sides[1] * sides[2]), ranks_(rank_of_.size()) {
    std::iota(rank_of_.begin(), rank_of_.end(), 0);
    Random(7, Stream::homes).shuffle(rank_of_);
    for (int cell = 0; cell < std::ssize(rank_of_); ++cell) {
      for (int step = 0; step < 3; ++step) add_step(cell, wraps);
    }
  }

  double time_s(const std::string& options) const {
    return replayed(ranks_, options).number("time_s");
  }

  // With a block of cells on each node, and the blocks in order.
  double time_s_in_blocks(const std::string& options, Sides block) const {
    std::vector<int> nodes(rank_of_.size());
    for (int cell = 0; cell < std::ssize(rank_of_); ++cell) {
      const auto at = [&](int axis) { return coordinate(cell, axis) / block.at(axis); };
      nodes[rank_of_[cell]] = at(0) + sides_[0] / block[0] * (at(1) + sides_[1] / block[1] * at(2));
    }
    return time_s(fmt::format("{} --placement [{}]", options, fmt::join(nodes, ",")));
  }

 private:
  int stride(int axis) const { return axis == 0 ? 1 : stride(axis - 1) * sides_.at(axis - 1); }
  int coordinate(int cell, int axis) const { return cell / stride(axis) % sides_.at(axis); }

  void add_step(int cell, bool wraps) {
    Events& events = ranks_[rank_of_[cell]];
    std::int64_t requests = 0;
    for (int way = 0; way < 6; ++way) {
      const int side = sides_.at(way / 2);
      const int from = coordinate(cell, way / 2);
      const int to = from + (way % 2 == 0 ? -1 : 1);
      if (!wraps && (to < 0 || to == side)) continue;
      const int other = rank_of_[cell + ((to + side) % side - from) * stride(way / 2)];
      events.push_back(receive_from(other, ++requests, way ^ 1));
      events.push_back(send_to(other, 100'000, ++requests, way));
    }
    for (; requests > 0; --requests) events.push_back(wait_for(requests));
  }

  Sides sides_;
  std::vector<int> rank_of_;
  std::vector<Events> ranks_;
};

TEST(Placement, AShuffledHaloComesWithinATenthOfItsBestBlocks) {
  const std::string tree =
      "--topology fat-tree(nodes_per_switch=8,taper=2) --switching cut-through";
  for (const auto& [sides, block, options] :
       std::vector<std::tuple<Halo::Sides, Halo::Sides, std::string>>{
           {{8, 8, 8}, {2, 2, 2}, tree},
           {{8, 8, 8}, {4, 4, 4}, tree},
           {{6, 6, 6}, {3, 3, 3}, tree},
           {{9, 6, 3}, {3, 3, 3}, tree},
           {{6, 6, 8}, {3, 3, 4}, tree},
           {{8, 8, 8}, {2, 2, 2}, "--topology torus3d"},
           {{8, 8, 4}, {2, 2, 2}, "--topology hypercube"},
           {{4, 4, 4}, {1, 1, 1}, "--topology torus3d"},
           {{6, 6, 6}, {1, 1, 1}, "--topology torus3d"}}) {
    for (const bool wraps : {false, true}) {
      const Halo halo(sides, wraps);
      const std::string machine = fmt::format("{} --no-diagnosis --ranks-per-node {}", options,
                                              block[0] * block[1] * block[2]);
      const double blocks_s = halo.time_s_in_blocks(machine, block);
      EXPECT_GT(halo.time_s(machine), 1.5 * blocks_s);
      EXPECT_LE(halo.time_s(machine + " --placement optimized"), 1.1 * blocks_s)
          << fmt::format("{} {} {}", fmt::join(sides, "x"), wraps, machine);
    }
  }
}

// Ranks 0 and 2 talk, and 1 and 3.
const std::vector<Events> crossed_pairs{
    {send_to(2, 100'000)}, {send_to(3, 100'000)}, {receive_from(0)}, {receive_from(1)}};
constexpr auto place_crossed_pairs =
    "gridcube replay app.h5 --ranks-per-node 2 --placement optimized --out r.h5 >&2";
constexpr auto show_hosts =
    "sh -c 'echo $OMPI_COMM_WORLD_RANK$PMI_RANK $(hostname)' | sort | cut -d' ' -f2";

TEST_F(Hosts, MpirunTakesAPlacement) {
  write_events(folder.path() / "app.h5", crossed_pairs);
  const Finished run = sh(place_crossed_pairs + (" --hosts 'host[1-2]'\n" + mpirun(4)) +
                          "--hostfile r.hosts --map-by seq " + show_hosts);
  EXPECT_THAT(run.out,
              testing::AnyOf("host1\nhost2\nhost1\nhost2\n", "host2\nhost1\nhost2\nhost1\n"))
      << run.err;
}

TEST_F(Slurm, SrunAndMpirunTakeAPlacement) {
  write_events(folder.path() / "app.h5", crossed_pairs);
  folder.write(
      "job",
      fmt::format("#!/bin/bash\n{0}\ngridcube export r.h5 --format hostfile >wanted\n"
                  "SLURM_HOSTFILE=r.hosts srun --distribution=arbitrary sh -c 'echo $SLURM_PROCID "
                  "$(hostname)' | sort | cut -d' ' -f2 >by-srun\n"
                  "mpirun -n 4 {1} {2} >by-mpirun",
                  place_crossed_pairs,
                  is_open_mpi() ? "--hostfile r.hosts --map-by seq" : "-f r.hosts", show_hosts));
  const Finished run =
      in_cluster("sbatch --wait -N2 --ntasks-per-node=2 -n4 job >&2; cat slurm-*.out");
  const std::string wanted = folder.read("wanted");
  const auto hosts = split(trim(wanted), '\n');
  ASSERT_EQ(hosts.size(), 4) << run.out;
  EXPECT_TRUE(hosts[0] == hosts[2] && hosts[1] == hosts[3] && hosts[0] != hosts[1]);
  EXPECT_EQ(folder.read("by-srun"), wanted) << run.out;
  EXPECT_EQ(folder.read("by-mpirun"), wanted) << run.out;
}

}  // namespace gridcube::test
