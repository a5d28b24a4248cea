#include <set>

#include "network/schedule_executor.hpp"
#include "support/support.hpp"

namespace gridcube::test {
namespace schedule_results {

using namespace network;
using algorithms::Entry;

const Texts library_names{"hypercube", "mpich", "openmpi-4.0", "openmpi-4.1", "openmpi-5"};

bool has_root(Collective collective) {
  using enum Collective;
  return std::ranges::count(std::array{bcast, reduce, gather, gatherv, scatter, scatterv},
                            collective) > 0;
}

void expect_right(const Library& library, CollectiveCall call) {
  std::set<Rank> roots{0};
  if (has_root(call.collective)) roots = {0, 1 % call.ranks, call.ranks / 2, call.ranks - 1};
  for (const Rank root : roots) {
    call.root = root;
    call.carries_data = true;
    ScheduleExecutor with_data(library, call);
    with_data.run();
    with_data.check_results();
  }
  call.carries_data = false;
  ScheduleExecutor(library, call).run();
}

std::string override_for(const Entry& entry) {
  return fmt::format("{}={}", name_of(entry.collective, collective_names), entry.name);
}

TEST(ScheduleResults, EveryAlgorithmIsRightOnUpTo20Ranks) {
  for (const Entry& entry : algorithms::catalogue()) {
    SCOPED_TRACE(override_for(entry));
    const Library library(usual_library, override_for(entry));
    for (Rank ranks = 1; ranks <= 20; ++ranks) {
      std::set<std::int64_t> counts{3};
      if (algorithms::works_on_vector(entry.collective)) counts = {0, 1, ranks, ranks + 1, 47};
      for (const std::int64_t count : counts) {
        EXPECT_NO_THROW(expect_right(
            library,
            {.collective = entry.collective, .ranks = ranks, .count = count, .item_bytes = 8}));
      }
    }
  }
}

TEST(ScheduleResults, SegmentsAreRight) {
  for (const std::string choice :
       {"bcast=chain", "bcast=pipeline", "bcast=split_binary_tree", "bcast=binary_tree",
        "bcast=binomial", "bcast=in_order_binomial", "bcast=knomial", "reduce=chain",
        "reduce=pipeline", "reduce=binary", "reduce=binomial", "reduce=in-order_binary",
        "allreduce=segmented_ring", "gather=linear_sync"}) {
    SCOPED_TRACE(choice);
    const Library library(usual_library, choice + ":1KiB");
    const Collective collective =
        one_of<Collective>(collective_names)(choice.substr(0, choice.find('=')));
    for (const Rank ranks : {2, 3, 6, 7, 12}) {
      for (const auto& [count, item_bytes] :
           {std::pair{1, 5000}, {5, 5000}, {9, 256}, {13, 300}, {71, 400}}) {
        EXPECT_NO_THROW(expect_right(
            library,
            {.collective = collective, .ranks = ranks, .count = count, .item_bytes = item_bytes}));
      }
    }
  }
}

void expect_all_collectives_right(const Library& library, Rank ranks, const Layout* layout) {
  for (std::size_t collective = 0; collective < collective_names.size(); ++collective) {
    for (const auto& [count, item_bytes] :
         {std::pair{0, 8}, {1, 1}, {1, 1 << 20}, {21, 200}, {21, 1000}, {21, 40'000}}) {
      EXPECT_NO_THROW(expect_right(library, {.collective = static_cast<Collective>(collective),
                                             .ranks = ranks,
                                             .count = count,
                                             .item_bytes = item_bytes,
                                             .layout = layout}));
    }
  }
}

TEST(ScheduleResults, EveryLibraryIsRight) {
  for (const std::string& name : library_names) {
    SCOPED_TRACE(name);
    for (const Rank ranks : {1, 2, 3, 6, 8, 13}) {
      expect_all_collectives_right(Library(name, ""), ranks, nullptr);
    }
  }
}

TEST(ScheduleResults, TwoLevelsAreRightWhereverRanksAre) {
  const std::vector<Library> libraries{
      {"mpich", ""},
      {"openmpi-5", ""},
      {"hypercube", "bcast=two_level+reduce=two_level+gather=two_level+scatter=two_level"},
      {"hypercube", "barrier=two_level+allreduce=two_level+allgather=two_level"}};
  for (const std::vector<std::int32_t>& nodes : {std::vector{0, 0, 1, 1},
                                                 {7, 7, 7, 7, 2, 2, 2, 2, 5, 5, 5, 5},
                                                 {0, 1, 2, 0, 1, 2},
                                                 {0, 0, 0, 0, 1, 1, 1},
                                                 {3, 9, 9, 4, 3, 9, 1, 9},
                                                 {4, 4, 4},
                                                 {2, 1, 0}}) {
    const Layout layout(nodes);
    for (const Library& library : libraries) {
      SCOPED_TRACE(library.name() + " on nodes " + testing::PrintToString(nodes));
      expect_all_collectives_right(library, static_cast<Rank>(nodes.size()), &layout);
    }
  }
}

}  // namespace schedule_results
}  // namespace gridcube::test
