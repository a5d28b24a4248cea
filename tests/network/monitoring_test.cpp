#include <fstream>
#include <set>
#include <sstream>

#include "network/schedule_executor.hpp"
#include "support/support.hpp"

// The messages and bytes between every pair of ranks, against those that Open MPI itself counts.
// It gives totals only when a run ends, since in 4.1 its counters cannot be read through MPI_T. So
// many calls share a run, in which each collective has one algorithm.
namespace gridcube::test {
namespace monitoring {

using namespace network;

struct Trial {
  // The same algorithms, for mpirun and for us.
  std::string options;
  std::string overrides;
  std::vector<CollectiveCall> calls;
};

std::string line_of(const CollectiveCall& call) {
  return fmt::format("{} {} {} {}\n", name_of(call.collective, collective_names), call.root,
                     call.count, call.item_bytes);
}

std::string output_of(const std::string& command) {
  const Scratch scratch;
  if (run_shell(command, scratch.path() / "log") != 0)
    throw std::runtime_error(scratch.read("log"));
  return scratch.read("log");
}

std::string installed_library() {
  // Like `mpirun (Open MPI) 4.1.4`.
  static const std::string version =
      output_of("mpirun --version | sed -n 's/.*(Open MPI) /Open MPI v/p'");
  return library_of_version(version).value_or("");
}

TrafficMatrix scheduled(const Trial& trial, std::span<const CollectiveCall> calls) {
  const Library library(installed_library(), trial.overrides);
  TrafficMatrix traffic;
  for (CollectiveCall call : calls) {
    for (; call.rank < call.ranks; ++call.rank) {
      std::vector<std::int64_t> sent;
      std::vector<std::int64_t> received;
      for (Rank peer = 0; peer < call.ranks && call.collective == Collective::alltoallv; ++peer) {
        sent.push_back((2 * call.rank + peer) % 3 * call.bytes());
        received.push_back((2 * peer + call.rank) % 3 * call.bytes());
      }
      call.sent_bytes = sent;
      call.received_bytes = received;
      add_sends(library, call, traffic);
    }
  }
  return traffic;
}

TrafficMatrix counted(const Trial& trial, std::span<const CollectiveCall> calls) {
  const Scratch scratch;
  const Rank ranks = calls.front().ranks;
  std::string text;
  for (const CollectiveCall& call : calls) text += line_of(call);
  output_of(
      fmt::format("mpirun --oversubscribe -n {} --mca mpi_yield_when_idle 1 "
                  "--mca pml ob1,monitoring --mca pml_monitoring_enable 1 "
                  "--mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename {} {} {} {}",
                  ranks, shell_quote((scratch.path() / "counts").string()), trial.options,
                  shell_quote(BUILD_DIR "/tests/call_collectives"),
                  shell_quote(scratch.write("calls", text).string())));

  TrafficMatrix traffic;
  for (Rank rank = 0; rank < ranks; ++rank) {
    std::ifstream lines(scratch.path() / fmt::format("counts.{}.prof", rank));
    for (std::string line; std::getline(lines, line);) {
      // Like `E 0 1 24 bytes 3 msgs sent`. What a rank sends to itself is a copy to us.
      std::istringstream words(line);
      std::string kind;
      std::string unit;
      Rank from = 0;
      Rank to = 0;
      PairTraffic pair;
      words >> kind >> from >> to >> pair.bytes >> unit >> pair.messages;
      if (kind == "E" && from != to) traffic[{from, to}] = pair;
    }
  }
  return traffic;
}

void expect_same_traffic(const Trial& trial) {
  const auto agree = [&](auto calls) { return scheduled(trial, calls) == counted(trial, calls); };
  std::span suspects = trial.calls;
  if (agree(suspects)) return;
  while (suspects.size() > 1) {
    const std::span half = suspects.first(suspects.size() / 2);
    suspects = agree(half) ? suspects.subspan(half.size()) : half;
  }
  ADD_FAILURE() << "the first call that differs is " << line_of(suspects.front()) << "with "
                << trial.overrides;
}

struct Forced {
  std::string collective;
  std::string algorithm;
};

// By the number that `ompi_info` gives them.
std::map<int, std::vector<Forced>> open_mpi_algorithms(Rank ranks) {
  std::istringstream lines(output_of(
      "ompi_info --param coll tuned --level 9 --parsable | "
      R"(sed -n 's/.*:coll_tuned_\(.*\)_algorithm:enumerator:value:\([1-9]\):/\2 \1 /p')"));
  std::map<int, std::vector<Forced>> algorithms;
  Forced one;
  for (int number = 0; lines >> number >> one.collective >> one.algorithm;) {
    // We have neither of these.
    if (one.collective == "exscan") continue;
    if (one.collective == "scan" && one.algorithm == "recursive_doubling") continue;
    // The real one fails where ours falls back.
    if (one.algorithm == "two_proc" && ranks != 2) continue;
    algorithms[number].push_back(one);
  }
  return algorithms;
}

// The smaller counts fit in one segment.
Trial forcing(const std::vector<Forced>& algorithms, Rank ranks, int segment_bytes) {
  Trial trial{"--mca coll_tuned_use_dynamic_rules 1"};
  for (const auto& [name, algorithm] : algorithms) {
    trial.options += fmt::format(" --mca coll_tuned_{}_algorithm {}", name, algorithm);
    trial.overrides += fmt::format("+{}={}", name, algorithm);
    const std::string segmented = fmt::format("{}:{}", trial.overrides, segment_bytes);
    if (error_of([&] { Library(usual_library, segmented); }) == "no error") {
      trial.options +=
          fmt::format(" --mca coll_tuned_{}_algorithm_segmentsize {}", name, segment_bytes);
      trial.overrides = segmented;
    }
    const Collective collective = one_of<Collective>(collective_names)(name);
    for (const int count : {1, ranks + 1, 101, 203, 601, 330 * ranks + 5}) {
      for (const Rank root : std::set{0, 1, ranks - 1}) {
        trial.calls.push_back({.collective = collective,
                               .ranks = ranks,
                               .root = root,
                               .count = count,
                               .item_bytes = 8});
      }
    }
  }
  return trial;
}

// Both sides of every power of two, which is where the rules change.
Trial leaving_the_choice(Rank ranks, std::int64_t most_bytes) {
  using enum Collective;
  Trial trial;
  for (std::size_t number = 0; number < collective_names.size(); ++number) {
    const auto collective = static_cast<Collective>(number);
    const std::int64_t blocks = algorithms::works_on_vector(collective) ? 1 : ranks;
    std::set<std::int64_t> counts;
    for (std::int64_t bytes = 1; bytes * blocks <= most_bytes; bytes *= 2) {
      counts.insert({bytes - 1, bytes});
    }
    // Our ranks cannot tell from their own counts that all blocks of these are empty.
    if (std::set{gatherv, scatterv, allgatherv, reduce_scatter}.contains(collective))
      counts.erase(0);
    if (collective == barrier) counts = {0};
    for (const std::int64_t count : counts) {
      trial.calls.push_back(
          {.collective = collective, .ranks = ranks, .root = ranks / 2, .count = count});
    }
  }
  return trial;
}

class WithOpenMpi41 : public testing::TestWithParam<Rank> {
  void SetUp() override {
    if (!installed_library().starts_with("openmpi-4.1")) {
      GTEST_SKIP() << "these counts are those of Open MPI 4.1";
    }
  }
};
using MonitoredAlgorithms = WithOpenMpi41;
using MonitoredChoices = WithOpenMpi41;

TEST_P(MonitoredAlgorithms, SendWhatOpenMpiSends) {
  const auto algorithms = open_mpi_algorithms(GetParam());
  ASSERT_EQ(algorithms.size(), 9);
  for (const auto& [number, forced] : algorithms) {
    expect_same_traffic(forcing(forced, GetParam(), 1024));
  }
  // Without segments these take another path.
  expect_same_traffic(
      forcing({{"bcast", "split_binary_tree"}, {"gather", "linear_sync"}}, GetParam(), 0));
}
INSTANTIATE_TEST_SUITE_P(Ranks, MonitoredAlgorithms, testing::Values(2, 7, 8, 10, 13));

TEST_P(MonitoredChoices, AreOpenMpis) {
  expect_same_traffic(leaving_the_choice(GetParam(), 2 << 20));
}
INSTANTIATE_TEST_SUITE_P(Ranks, MonitoredChoices, testing::Values(2, 3, 4, 7, 8, 13, 16));

}  // namespace monitoring
}  // namespace gridcube::test
