#include "network/library.hpp"

#include "support/support.hpp"

namespace gridcube::test {
namespace library_rules {

using namespace network;
using enum Collective;

struct Pick {
  Collective collective;
  Rank ranks;
  // Of doubles.
  std::int64_t count;
  const char* algorithm;
};

void expect_picks(const Library& library, const std::vector<Pick>& picks,
                  const Layout* layout = nullptr) {
  for (const Pick& pick : picks) {
    EXPECT_EQ(library.algorithm_name({.collective = pick.collective,
                                      .ranks = pick.ranks,
                                      .count = pick.count,
                                      .item_bytes = 8,
                                      .layout = layout}),
              pick.algorithm)
        << library.name() << ' ' << name_of(pick.collective, collective_names) << " of "
        << pick.count << " on " << pick.ranks;
  }
}

// Few ranks are checked against the library itself.
TEST(LibraryRules, OpenMpi41OnManyRanks) {
  expect_picks({"openmpi-4.1", ""}, {{allreduce, 127, 1, "recursive_doubling"},
                                     {allreduce, 128, 1, "nonoverlapping"},
                                     {allreduce, 1 << 20, 1, "nonoverlapping"},
                                     {allreduce, 256, 512, "rabenseifner"},
                                     {alltoall, 1024, 63, "modified_bruck"},
                                     {alltoall, 1024, 64, "linear_sync"},
                                     {barrier, 256, 0, "tree"},
                                     {bcast, 512, 2048, "split_binary_tree"},
                                     {reduce, 8192, 2, "in-order_binary"},
                                     {reduce_scatter, 64, 1, "butterfly"},
                                     {allgather, 1024, 512, "neighbor"}});
}

TEST(LibraryRules, OpenMpi40) {
  expect_picks({"openmpi-4.0", ""}, {{allreduce, 16, 1249, "recursive_doubling"},
                                     {allreduce, 16, 1250, "ring"},
                                     {allreduce, 2000, 1250, "nonoverlapping"},
                                     {allreduce, 16, 3 << 20, "segmented_ring"},
                                     {alltoall, 13, 24, "modified_bruck"},
                                     {alltoall, 12, 24, "linear"},
                                     {alltoall, 12, 375, "pairwise"},
                                     {barrier, 12, 0, "bruck"},
                                     {bcast, 16, 255, "binomial"},
                                     {bcast, 16, 256, "split_binary_tree"},
                                     {bcast, 16, 1 << 20, "pipeline"},
                                     {reduce, 7, 63, "linear"},
                                     {reduce, 32, 65'536, "pipeline"},
                                     {reduce, 24, 65'536, "binary"}});
}

TEST(LibraryRules, Mpich) {
  expect_picks({"mpich", ""}, {{allreduce, 20, 15, "recursive_doubling"},
                               {allreduce, 20, 16, "rabenseifner"},
                               {bcast, 16, 1536, "in_order_binomial"},
                               {bcast, 16, 1537, "scatter_allgather"},
                               {bcast, 17, 1537, "scatter_allgather_ring"},
                               {alltoall, 8, 32, "modified_bruck"},
                               {alltoall, 8, 33, "scattered"},
                               {alltoall, 8, 4097, "xor"},
                               {alltoall, 9, 4097, "pairwise"},
                               {allgather, 10, 1023, "bruck"},
                               {allgather, 10, 1024, "ring"},
                               {reduce, 8, 256, "binomial"},
                               {reduce, 8, 257, "rabenseifner"},
                               {reduce_scatter, 8, 8192, "pairwise"}});
}

TEST(LibraryRules, TwoLevelsNeedSeveralNodesThatRanksShare) {
  const Layout even(std::vector{0, 0, 1, 1});
  const Layout uneven(std::vector{0, 0, 0, 1});
  const Layout one_node(std::vector{5, 5, 5, 5});
  const Layout apart(std::vector{0, 1, 2, 3});
  expect_picks({"openmpi-5", ""}, {{bcast, 4, 1, "two_level"}, {alltoall, 4, 1, "linear_sync"}},
               &even);
  expect_picks({"openmpi-5", ""}, {{bcast, 4, 1, "binary_tree"}}, &uneven);
  expect_picks({"openmpi-5", ""}, {{bcast, 4, 1, "binary_tree"}}, &one_node);
  expect_picks({"openmpi-5", ""}, {{bcast, 4, 1, "binary_tree"}}, &apart);
  expect_picks({"openmpi-4.1", ""}, {{bcast, 4, 1, "binary_tree"}}, &even);
  expect_picks({"mpich", ""}, {{bcast, 4, 1, "two_level"}, {gather, 4, 1, "binomial"}}, &uneven);
  expect_picks({"mpich", "bcast=knomial"}, {{bcast, 4, 1, "knomial"}}, &even);
}

TEST(LibraryRules, NamesWhatRunsAfterAFallback) {
  expect_picks({usual_library, "allreduce=segmented_ring+allgather=neighbor+reduce=rabenseifner"},
               {{allreduce, 4, 4 << 17, "segmented_ring"},
                {allreduce, 4, 4, "ring"},
                {allreduce, 4, 3, "recursive_doubling"},
                {allgather, 5, 1, "ring"},
                {reduce, 9, 7, "linear"},
                {reduce, 9, 0, "none"},
                {reduce, 1, 7, "none"}});
}

TEST(LibraryRules, ReadsOverridesAsPeopleTypeThem) {
  expect_picks({"MPICH",
                " Allreduce = Recursive-Doubling, reduce=in_order_binary;"
                "reduce-scatter=ring+bcast=pipeline: 8KiB+"},
               {{allreduce, 8, 999, "recursive_doubling"},
                {reduce, 8, 999, "in-order_binary"},
                {reduce_scatter, 8, 999, "ring"},
                {bcast, 8, 999, "pipeline"}});
}

TEST(LibraryRules, RefusesBadNamesWithTheChoices) {
  const auto error = [](const char* name, const char* overrides) {
    return error_of([&] { Library(name, overrides); });
  };
  EXPECT_THAT(error("intel", ""), AllOf(HasSubstr("intel"), HasSubstr("mpich, openmpi-4.0")));
  EXPECT_THAT(error("mpich", "ring"), HasSubstr("like `allreduce=ring`"));
  EXPECT_THAT(error("mpich", "broadcast=ring"), HasSubstr("barrier, bcast, reduce"));
  EXPECT_THAT(error("mpich", "scan=ring"), HasSubstr("Choose from linear, dissemination."));
  EXPECT_THAT(error("mpich", "scan="), HasSubstr("Choose from linear, dissemination."));
  EXPECT_THAT(error("mpich", "scan=linear,scan=linear"), HasSubstr("two algorithms"));
  EXPECT_THAT(error("mpich", "allreduce=ring:1KiB"), HasSubstr("has no segments"));
  EXPECT_THAT(error("mpich", "bcast=chain:1000"), HasSubstr("whole number of KiB"));
  EXPECT_THAT(error("mpich", "bcast=chain:1GiB"), HasSubstr("up to 32MiB"));
  EXPECT_NE(error("mpich", "bcast=chain:-1KiB"), "no error");
}

TEST(LibraryRules, KnowsLibrariesByTheirVersionTexts) {
  EXPECT_EQ(library_of_version("Open MPI v4.1.4, package: Debian OpenMPI"), "openmpi-4.1");
  EXPECT_EQ(library_of_version("Open MPI v4.0.3, package: Debian OpenMPI"), "openmpi-4.0");
  EXPECT_EQ(library_of_version("Open MPI v4.1.6, package: Debian OpenMPI"), "openmpi-4.1.6");
  EXPECT_EQ(library_of_version("Open MPI v3.1.6"), "openmpi-4.0");
  EXPECT_EQ(library_of_version("Open MPI v5.0.7rc1"), "openmpi-5");
  EXPECT_EQ(library_of_version("MPICH Version:\t4.0.2\nMPICH Release date:"), "mpich");
  for (const char* other : {"", "Open MPI v", "Intel(R) MPI Library 2021.9 for Linux* OS",
                            "MPI VERSION    : CRAY MPICH version 8.1.23"}) {
    EXPECT_EQ(library_of_version(other), std::nullopt) << other;
  }
}

}  // namespace library_rules
}  // namespace gridcube::test
