#include "calibration/benchmark_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "support/support.hpp"

namespace gridcube::test::benchmark_files {
namespace {

using calibration::BenchmarkFiles;
using calibration::Call;
using calibration::Measurements;
using calibration::Point;
using calibration::read_benchmark_files;
using testing::Contains;
using testing::IsEmpty;

std::string imb_run(std::string_view tables, std::string_view architecture = "x86_64") {
  return fmt::format(
      "#-----\n#    Intel(R) MPI Benchmarks 2021.3, MPI-1 part\n#-----\n"
      "# Machine               : {}\n\n{}\n\n# All processes entering MPI_Finalize\n\n",
      architecture, tables);
}

std::string imb_table(std::string_view name, int ranks, std::string_view rows) {
  std::string_view columns = "#bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]";
  if (name == "PingPong") columns = "#bytes #repetitions      t[usec]   Mbytes/sec";
  if (name == "Barrier") columns = "#repetitions  t_min[usec]  t_max[usec]  t_avg[usec]";
  return fmt::format(
      "#-----\n# Benchmarking {} \n# #processes = {} \n"
      "# ( 4 additional processes waiting in MPI_Barrier)\n#-----\n       {}\n{}",
      name, ranks, columns, rows);
}

const std::string pingpong = imb_run(imb_table("PingPong", 2,
                                               "    0  1000   0.25     0.00\n"
                                               "    8  1000   0.50    16.00\n"
                                               " 4096  1000  12.75   321.25\n"));
const std::string latency =
    "# OSU MPI Latency Test v5.6.3\n# Size          Latency (us)\n"
    "0      1.25\n8      1.50\n4096   123.75\n";
const std::string osu_allreduce =
    "\n# OSU MPI Allreduce Latency Test v7.4\n# Datatype: MPI_INT.\n"
    "# Size       Avg Latency(us)\n4    5.25\n8    6.50\n";

// In whole nanoseconds.
using Times = std::map<Point, std::int64_t>;

Times times_in(const Measurements& measured) {
  Times times;
  for (const auto& [point, seconds] : measured.times) times[point] = std::llround(seconds * 1e9);
  return times;
}

class BenchmarkFilesTest : public testing::Test {
 protected:
  Measurements read(std::string_view text, BenchmarkFiles given = {.ranks_per_node = 4}) {
    given.files.push_back(scratch.write("run.out", text));
    return read_benchmark_files(given);
  }
  std::string refusal(std::string_view text, const BenchmarkFiles& given = {.ranks_per_node = 4}) {
    return error_of([&] { read(text, given); });
  }
  std::string path() const { return scratch.write("run.out", ""); }

  Scratch scratch;
};

TEST_F(BenchmarkFilesTest, ImbGivesTheSlowestRankOfEverySectionAndRun) {
  const Measurements measured =
      read(pingpong + imb_run(imb_table("Alltoall", 2, "8 1000 1.00 3.00 2.00\n") +
                              imb_table("Alltoall", 3, "8 1000 1.00 4.00 2.00\n") +
                              imb_table("Bcast", 8,
                                        "0 1000 0.02 0.04 0.03\n1 1000 0.00 0.00 0.00\n"
                                        "2 1000 1.00 5.00 2.00\n") +
                              imb_table("Barrier", 8, "1000 1.00 6.00 2.00\n")));
  EXPECT_EQ(times_in(measured), (Times{{{Call::pingpong, 2, 2, 0}, 250},
                                       {{Call::pingpong, 2, 2, 8}, 500},
                                       {{Call::pingpong, 2, 2, 4096}, 12750},
                                       {{Call::alltoall, 2, 2, 8}, 3000},
                                       {{Call::alltoall, 3, 3, 8}, 4000},
                                       {{Call::bcast, 8, 4, 2}, 5000},
                                       {{Call::barrier, 8, 4, 0}, 6000}}));
  EXPECT_EQ(measured.source, "Intel MPI Benchmarks");
  EXPECT_THAT(measured.notes, IsEmpty());
}

TEST_F(BenchmarkFilesTest, OldImbInCheckModeWithItsOwnSizesIsRead) {
  const Measurements measured = read(
      "#    Intel (R) MPI Benchmark Suite V3.2.2, MPI-1 part\n"
      "# Message lengths were user defined\n# Benchmarking Sendrecv\n# #processes = 4\n"
      "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] Mbytes/sec defects\n"
      "100 10 1.00 3.00 2.00 63.58 0.00\n10 10 1.00 2.00 1.50 9.54 0.00\n"
      "50 10 1.00 2.00 1.50 47.68 1.00\n# All processes entering MPI_Finalize");
  EXPECT_EQ(times_in(measured),
            (Times{{{Call::sendrecv, 4, 4, 10}, 2000}, {{Call::sendrecv, 4, 4, 100}, 3000}}));
  EXPECT_THAT(measured.notes, ElementsAre(AllOf(HasSubstr("found wrong"), HasSubstr("run.out:8")),
                                          HasSubstr("checks its results")));
}

TEST_F(BenchmarkFilesTest, TablesThatAreNotReadAreNamed) {
  const std::string row = "8 1000 1.00 3.00 2.00\n";
  const std::string sizes = "\n# Size  Avg Latency(us)\n8  1.00\n";
  for (const auto& [text, name] : std::map<std::string, std::string>{
           {imb_run(imb_table("Gather", 4, row)), "Gather"},
           {imb_run(imb_table("Multi-Alltoall", 4, row)), "Multi-Alltoall"},
           {imb_run(imb_table("Allreduce", 1, row)), "one rank"},
           {imb_run(imb_table("PingPong", 8, "8 1000 1.00 8.00\n")), "several pairs"},
           {imb_run("# ./IMB-MPI1-GPU\n" + imb_table("Bcast", 4, row)), "GPU"},
           {imb_run("# Benchmarking PingPong\n# #processes = 2; rank order (rowwise):\n# 0\n# 4\n"
                    "#bytes #repetitions t[usec] Mbytes/sec\n8 1000 1.00 8.00\n"),
            "--between-nodes"},
           {"# OSU MPI Broadcast Latency Test v5.8" + sizes, "-f"},
           {"# OSU MPI-ROCM Latency Test v7.0" + sizes, "GPU"},
           {"# OSU MPI Multi Latency Test v7.0" + sizes, "Multi Latency"},
           {"# OSU MPI_Put Latency Test v7.0" + sizes, "MPI_Put"},
           {"# OSU MPI Non-blocking Allreduce Latency Test v7.0" + sizes, "Non-blocking"}}) {
    const Measurements measured = read(latency + text);
    EXPECT_EQ(times_in(measured), times_in(read(latency))) << name;
    EXPECT_THAT(measured.notes, ElementsAre(AllOf(HasSubstr(name), HasSubstr("run.out"))));
  }
}

TEST_F(BenchmarkFilesTest, SizesThatImbGaveUpAreCountedInOneNote) {
  const std::string text = imb_run(imb_table("Allgather", 8,
                                             "8 1000 1.00 3.00 2.00\n"
                                             "16 out-of-mem.; needed X=   1.001 GB; use flag\n"
                                             "32 time-out.; Time limit is over\n"
                                             "64 int-overflow.; The production rank*size\n"));
  const Measurements measured =
      read(text, {.files = {scratch.write("other.out", text)}, .ranks_per_node = 4});
  EXPECT_EQ(measured.times.size(), 1);
  EXPECT_THAT(measured.notes, ElementsAre(HasSubstr("6 rows")));
}

TEST_F(BenchmarkFilesTest, OsuRatesBecomeTheTimeOfOneMessageOfOnePair) {
  const Measurements measured = read(
      "# OSU MPI Bandwidth Test v7.2\n# Size  Bandwidth (MB/s)  Validation\n"
      "# Datatype: MPI_CHAR.\n1000  500.00  Pass\n2000  500.00  Fail\n"
      "# Datatype: MPI_INT.\n1000  500.00  Pass\n"
      "# OSU MPI Bi-Directional Bandwidth Test v5.6.3\n# Size  Bandwidth (MB/s)\n1000  800.00\n"
      "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n"
      "# [ pairs: 3 ] [ window size: 64 ]\n# Datatype: MPI_CHAR.\n"
      "# Size  MB/s  Messages/s\n1000  1000.00  1000000.00\n");
  EXPECT_EQ(times_in(measured), (Times{{{Call::stream, 2, 1, 1000}, 2000},
                                       {{Call::two_way_stream, 2, 1, 1000}, 2500},
                                       {{Call::stream, 6, 3, 1000}, 3000}}));
  EXPECT_EQ(measured.source, "OSU micro-benchmarks");
  EXPECT_THAT(measured.notes, ElementsAre(HasSubstr("run.out:5")));
}

TEST_F(BenchmarkFilesTest, OsuCollectivesGiveTheSlowestRankWhereTheyPrintIt) {
  const Measurements measured = read(
      "# OSU MPI Broadcast Latency Test v7.4\n"
      "# Size Avg Latency(us) Min Latency(us) Max Latency(us) Iterations P50 Tail Lat(us)\n"
      "8  2.00  1.00  3.00  1000  2.10\n\n"
      "# OSU MPI Barrier Latency Test v5.8\n# Avg Latency(us)\n        8.50\n",
      {.ranks_per_node = 4, .nodes = 3});
  EXPECT_EQ(times_in(measured),
            (Times{{{Call::bcast, 12, 4, 8}, 3000}, {{Call::barrier, 12, 4, 0}, 8500}}));
  EXPECT_THAT(measured.notes, IsEmpty());
}

TEST_F(BenchmarkFilesTest, RanksArePlacedAsTheUserSays) {
  const auto first = [&](std::string_view text, const BenchmarkFiles& given) {
    const Point point = read(text, given).times.at(0).point;
    return std::pair(point.ranks, point.nodes());
  };
  EXPECT_EQ(first(pingpong, {}), std::pair(2, 1));
  EXPECT_EQ(first(pingpong, {.ranks_per_node = 1}), std::pair(2, 2));
  EXPECT_EQ(first(pingpong, {.between_nodes = {path()}}), std::pair(2, 2));
  EXPECT_EQ(first(latency, {}), std::pair(2, 2));
  EXPECT_EQ(first(latency, {.within_node = {path()}}), std::pair(2, 1));
  EXPECT_EQ(first(osu_allreduce, {.ranks_per_node = 4}), std::pair(8, 2));
  EXPECT_EQ(first(osu_allreduce, {.within_node = {path()}, .ranks_per_node = 4}), std::pair(4, 1));
  EXPECT_THAT(read(osu_allreduce).notes, ElementsAre(HasSubstr("--nodes")));
  EXPECT_THAT(refusal(osu_allreduce, {}), HasSubstr("--ranks-per-node"));
  EXPECT_THAT(refusal(imb_run(imb_table("Reduce", 3, "8 1 1.00 1.00 1.00\n")), {}),
              HasSubstr("--ranks-per-node"));
  EXPECT_THAT(refusal(osu_allreduce, {.ranks_per_node = 1 << 22, .nodes = 1 << 22}),
              HasSubstr("run.out:2"));
}

TEST_F(BenchmarkFilesTest, AFileIsReadOnceByAnyOfItsNames) {
  const std::string link = path() + ".link";
  std::filesystem::create_symlink(path(), link);
  EXPECT_EQ(read(pingpong, {.between_nodes = {link}}).times.size(), 3);
  EXPECT_THAT(refusal(pingpong, {.between_nodes = {link}, .within_node = {path()}}),
              HasSubstr("both"));
}

TEST_F(BenchmarkFilesTest, RepeatsGiveTheirMedianAndANoteIfFarApart) {
  const auto repeat = [&](const std::string& name, double microseconds) -> std::string {
    return scratch.write(
        name, imb_run(imb_table("PingPong", 2, fmt::format("8 1000 {:.2f} 1.00\n", microseconds))));
  };
  BenchmarkFiles given{.files = {repeat("a", 1), repeat("b", 1.9), repeat("c", 1.2)}};
  EXPECT_EQ(times_in(read_benchmark_files(given)), (Times{{{Call::pingpong, 2, 2, 8}, 1200}}));
  EXPECT_THAT(read_benchmark_files(given).notes, IsEmpty());
  given.files.push_back(repeat("slow", 2.1));
  EXPECT_THAT(read_benchmark_files(given).notes,
              ElementsAre(AllOf(HasSubstr(given.files[0]), HasSubstr(given.files[3]))));
}

TEST_F(BenchmarkFilesTest, NoCutGivesAWrongTime) {
  const std::string good = scratch.write("good.out", osu_allreduce);
  const BenchmarkFiles given{.files = {good}, .ranks_per_node = 4};
  for (const std::string& text : {pingpong, latency}) {
    const Times whole = times_in(read(text, given));
    for (std::size_t length = 0; length < text.size(); ++length) {
      for (const std::string& next : Texts{"", "\n", "slurmstepd: error: CANCELLED\n",
                                           osu_allreduce, osu_allreduce.substr(1)}) {
        const std::string cut = text.substr(0, length) + next;
        EXPECT_TRUE(std::ranges::includes(whole, times_in(read(cut, given)))) << cut;
      }
    }
  }
  EXPECT_EQ(times_in(read(latency.substr(0, latency.size() - 1))), times_in(read(latency)));
  EXPECT_THAT(read(latency.substr(0, latency.size() - 2)).notes,
              ElementsAre(AllOf(HasSubstr("cut off"), HasSubstr("run.out:5"))));
  const Measurements unfinished = read(pingpong.substr(0, pingpong.find("# All")) + pingpong);
  EXPECT_THAT(unfinished.notes, ElementsAre(HasSubstr("MPI_Finalize")));
}

TEST_F(BenchmarkFilesTest, LabelsNoiseAndLineEndsChangeNothing) {
  const std::string text = pingpong + latency;
  const Times clean = times_in(read(text));
  for (const auto& [before, after] : std::map<std::string, std::string>{
           {"", "\r\n"},
           {"\u00a0", "\u00a0\n"},
           {"  0: ", "\n"},
           {"[0] ", "\n"},
           {"nid001 0: ", "\n"},
           {"[1,0]<stdout>:", "\n"},
           {"[prterun-a-7@1,0]<stdout>: ", "\n"},
           {"\t",
            "\n\n[node1:77] 3 more processes have sent help message\n16 nodes were used\n"
            "12:30:01 UCX WARN\n"}}) {
    std::string changed = "\xEF\xBB\xBF";
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
      changed.append(before).append(line).append(after);
    const Measurements measured = read(changed);
    EXPECT_EQ(times_in(measured), clean) << before;
    EXPECT_THAT(measured.notes, IsEmpty()) << before;
  }
}

TEST_F(BenchmarkFilesTest, MixedOutputIsRefused) {
  EXPECT_THAT(refusal(latency + "16  2.00\n"), AllOf(HasSubstr("run.out:6"), HasSubstr("mixed")));
  EXPECT_THAT(refusal(latency + "# Size  Bandwidth (MB/s)\n8192  2.00\n"),
              AllOf(HasSubstr("run.out:6"), HasSubstr("mixed")));
  const std::string arm =
      scratch.write("arm.out", imb_run(imb_table("PingPong", 2, "8 1 1.00 8.00\n"), "aarch64"));
  EXPECT_THAT(refusal(pingpong, {.files = {arm}}),
              AllOf(HasSubstr("arm.out:4"), HasSubstr("aarch64"), HasSubstr("run.out:4")));
}

TEST_F(BenchmarkFilesTest, ForeignFilesAreNamedAndMissingOnesRefused) {
  const Texts foreign{scratch.write("job.err", "srun: Job step aborted\n"),
                      scratch.write("empty", ""),
                      scratch.write("run.h5", std::string_view("\x89HDF\r\n\x1a\n\0\0", 10))};
  const Measurements measured = read(latency, {.files = foreign});
  EXPECT_EQ(measured.times.size(), 3);
  for (const std::string& file : foreign) {
    EXPECT_THAT(measured.notes, Contains(HasSubstr(file)));
    EXPECT_THAT(error_of([&] { read_benchmark_files({.files = {file}}); }), HasSubstr(file));
  }
  EXPECT_THAT(refusal(latency, {.files = {"absent.out"}}), HasSubstr("cannot read absent.out"));
}

TEST_F(BenchmarkFilesTest, ImpossibleNumbersAreRefusedWithTheirLine) {
  for (const char* row :
       {"8192 -1.00", "8192 nan", "8192 -nan", "8192 inf", "8192 1e999", "8192 99999999999999.00",
        "-8192 1.00", "2147483648 900000.00", "1073741824 0.01"})
    EXPECT_THAT(refusal(latency + row + "\n"), HasSubstr("run.out:6: ")) << row;
  for (const int ranks : {-4, 0, 1 << 23})
    EXPECT_THAT(refusal(imb_table("Alltoall", ranks, "")), HasSubstr("run.out:3: "));
}

TEST_F(BenchmarkFilesTest, PublishedFilesAreReadWithoutDamage) {
  SKIP_WITHOUT(data_file("machines"));
  for (const auto& [machine, cores] : std::map<std::string, int>{
           {"archer2", 128}, {"athena", 28}, {"cirrus", 36}, {"fulhame", 32}, {"csd3", 32}}) {
    BenchmarkFiles given{.ranks_per_node = cores};
    for (const auto& file : std::filesystem::directory_iterator(data_file("machines/" + machine)))
      given.files.push_back(file.path());
    const Measurements measured = read_benchmark_files(given);
    EXPECT_GT(measured.times.size(), 100) << machine;
    EXPECT_TRUE(std::ranges::none_of(measured.notes, [](const std::string& note) {
      return note.find("garbled") != note.npos || note.find("because") != note.npos;
    })) << machine;
    if (machine != "csd3") continue;
    EXPECT_EQ(times_in(measured).at({Call::pingpong, 2, 1, 0}), 980);
  }
}

}  // namespace
}  // namespace gridcube::test::benchmark_files
