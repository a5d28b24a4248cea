#include "gridcube/results/result_file.hpp"

#include <sstream>

#include "gridcube/core/random.hpp"
#include "gridcube/report/export.hpp"
#include "support/support.hpp"

namespace gridcube::test {

gridcube::Run sample_run() {
  Run run;
  run.summary.set("clock", "virtual")
      .set("time_s", 0.1)
      .set("nodes", 3)
      .set("speedup", Value{})
      .set("path", Integers{6, 7});
  run.tables.push_back(
      {"tasks", {{"id", "", Texts{"=1+1", "a,\"b\""}}, {"finish_s", "s", Numbers{-1.5, 1e-9}}}});
  run.tables.push_back({"links", {{"from", "", Integers{}}}});
  return run;
}

void write_sample(const std::filesystem::path& path, bool replace = false) {
  ResultWriter writer(path, replace);
  writer.add(sample_run());
  writer.publish();
}

TEST(ResultFile, GivesBackWhatWasWritten) {
  const Scratch scratch;
  write_sample(scratch.path() / "r.h5");
  const ResultReader reader(scratch.path() / "r.h5");
  ASSERT_EQ(reader.runs(), 1);
  EXPECT_EQ(to_json(reader.attributes(0)),
            R"({"clock":"virtual","time_s":0.1,"nodes":3,"path":[6,7]})");
  for (const Table& table : sample_run().tables) EXPECT_EQ(reader.table(0, table.name), table);
}

TEST(ResultFile, LeavesNothingUnlessPublished) {
  const Scratch scratch;
  ResultWriter(scratch.path() / "r.h5", false).add(sample_run());
  EXPECT_THAT(scratch.files(), ElementsAre());
}

TEST(ResultFile, ReplacesOnlyWhenForced) {
  const Scratch scratch;
  const auto path = scratch.write("r.h5", "precious");
  EXPECT_THAT(error_of([&] { write_sample(path); }), HasSubstr("--force"));
  EXPECT_EQ(scratch.read("r.h5"), "precious");
  write_sample(path, true);
  EXPECT_EQ(ResultReader(path).runs(), 1);
}

TEST(ResultFile, KeepsBothWhenTheNameIsTakenDuringTheRun) {
  const Scratch scratch;
  {
    ResultWriter writer(scratch.path() / "r.h5", false);
    scratch.write("r.h5", "precious");
    EXPECT_THAT(error_of([&] { writer.publish(); }), HasSubstr("results are whole in"));
  }
  EXPECT_EQ(scratch.read("r.h5"), "precious");
  EXPECT_EQ(scratch.files().size(), 2);
}

TEST(ResultFile, RefusesADamagedFile) {
  const Scratch scratch;
  write_sample(scratch.path() / "r.h5");
  const auto cut = scratch.write("cut.h5", scratch.read("r.h5").substr(0, 600));
  EXPECT_THAT(error_of([&] { ResultReader(cut).runs(); }), HasSubstr("cut.h5 as a result file"));
}

TEST(CsvExport, KeepsTextAsTextAndLabelsEachRowWithItsClock) {
  const Scratch scratch;
  const std::string file = scratch.path() / "r.h5";
  write_sample(file);
  std::ostringstream out;
  report::export_results(std::array{scratch.path()}, {.table = "tasks"}, out);
  EXPECT_EQ(out.str(), fmt::format("file,run,clock,id,finish_s\n{0},0,virtual,'=1+1,-1.5\n{0},0,"
                                   "virtual,\"a,\"\"b\"\"\",1e-09\n",
                                   file));
}

TEST(ResultFile, NoFlippedBitPassesForAFigure) {
  const Scratch scratch;
  auto run = sample_run();
  run.tables.push_back({"long", {{"time_s", "s", Numbers(5000, 0.3)}}});
  ResultWriter writer(scratch.path() / "r.h5", false);
  writer.add(run);
  writer.publish();
  const std::string whole = scratch.read("r.h5");
  const std::string attributes = to_json(ResultReader(scratch.path() / "r.h5").attributes(0));
  // HDF5 keeps no checksum for its heap of texts.
  const std::size_t texts = whole.find("GCOL");
  constexpr std::size_t heap_bytes = 4096;
  Random random(1, Stream::test);
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at += 1 + random.below(at < 9000 ? 20 : 400)) {
    if (at >= texts && at < texts + heap_bytes) continue;
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << random.below(8)));
    const std::string error = error_of([&] {
      const ResultReader reader(scratch.write(std::to_string(at), damaged));
      EXPECT_EQ(to_json(reader.attributes(0)), attributes) << at;
      for (const Table& table : run.tables) EXPECT_TRUE(reader.table(0, table.name) == table) << at;
    });
    refused += error == "no error" ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

}  // namespace gridcube::test
