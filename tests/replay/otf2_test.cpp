#include "cli/shell.hpp"
#include "replay/otf2/trace.hpp"

namespace gridcube::test {

class Traces : public Shell {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(data_file("otf2"));
    if (error_of([] { replay::otf2::describe_trace("none.otf2"); }).find("built without") !=
        std::string::npos)
      GTEST_SKIP() << "this build has no OTF2";
  }

  static std::string anchor(const std::string& name) {
    return data_file("otf2/" + name + "/traces.otf2");
  }

  static std::vector<replay::Event> collectives_in(const std::string& name) {
    const replay::RecordingPointer recording = replay::otf2::import_trace(anchor(name));
    std::vector<replay::Event> calls;
    for (int rank = 0; rank < recording->ranks(); ++rank) {
      recording->for_each_event(rank, [&](const replay::Event& event) {
        if (is_collective(event.op)) calls.push_back(event);
      });
    }
    return calls;
  }
};

TEST_F(Traces, ReplayWithTheirKnownCounts) {
  for (const auto& [name, ranks, sends, bytes, collectives] :
       {std::tuple{"stencil-32", 32, 512, 67'108'864, 96},
        {"collectives-10", 10, 1440, 23'592'600, 1200}}) {
    const auto run =
        sh("gridcube replay --json --machine cirrus " + shell_quote(anchor(name))).json().at(0);
    EXPECT_EQ(
        std::tuple(run["processes"], run["point_to_point_messages"], run["point_to_point_bytes"]),
        std::tuple(ranks, sends, bytes));
    EXPECT_EQ(collectives_in(name).size(), collectives);
  }
}

TEST_F(Traces, ACollectiveHasItsBlockAndCallsWithoutMessagesAreNamed) {
  // The program doubles its blocks from one integer on, whatever the communicator's size.
  std::set<std::int64_t> sizes;
  for (const replay::Event& call : collectives_in("collectives-10")) {
    if (call.op == replay::Op::all_to_all || call.op == replay::Op::broadcast)
      sizes.insert(call.bytes);
  }
  EXPECT_THAT(sizes, ElementsAre(4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192));
  EXPECT_THAT(sh("gridcube replay " + shell_quote(anchor("collectives-10"))).out,
              HasSubstr("MPI_Iallgather"));
}

TEST_F(Traces, OneWithAPartMissingOrCutShortIsRefused) {
  for (const char* damage : {"rm traces/3.evt", "rm traces/3.def", "truncate -s 900 traces/3.evt",
                             "rm traces.def", "echo text >traces.otf2"}) {
    const Finished run = sh(fmt::format(
        "rm -rf t; cp -r {} t; chmod -R u+w t; cd t; {}; timeout 20 gridcube replay traces.otf2",
        shell_quote(data_file("otf2/collectives-10")), damage));
    EXPECT_EQ(std::tuple(run.status, run.messages()), std::tuple(2, 1)) << damage << run.err;
  }
}

}  // namespace gridcube::test
