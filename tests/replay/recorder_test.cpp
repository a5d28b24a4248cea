#include <fmt/ranges.h>

#include "cli/shell.hpp"
#include "replay/event_codec.hpp"

namespace gridcube::test {

using replay::Op;

class Recorded : public Shell {
 protected:
  void record(int ranks, const std::string& command) {
    const Finished run = sh(fmt::format(
        "mpirun --oversubscribe -n {} gridcube record --force --out app.h5 -- {}", ranks, command));
    ASSERT_EQ(run.status, 0) << run.err;
  }

  void record_c(int ranks, const std::string& body) {
    // `arrive` starts a receive whose message is already there.
    folder.write("app.c", R"(
#include <mpi.h>
#define ALL MPI_COMM_WORLD
#define NONE MPI_STATUSES_IGNORE
int in[999], out[999], me, flag, which[4];
MPI_Request r[4];
void arrive(MPI_Request* request) {
  MPI_Irecv(in, 1, MPI_INT, 0, 0, ALL, request);
  MPI_Send(out, 1, MPI_INT, 0, 0, ALL);
}
int main() {
  MPI_Init(0, 0);
  MPI_Comm_rank(ALL, &me);)" + body +
                              "\nMPI_Finalize();\n}");
    const Finished built = sh("mpicc app.c -o app");
    ASSERT_EQ(built.status, 0) << built.err;
    record(ranks, "./app");
  }

  std::vector<replay::Event> events(int rank = 0, const char* name = "app.h5") const {
    const StreamReader file(folder.path() / name);
    replay::EventReader reader(file, rank);
    std::vector<replay::Event> all;
    for (replay::Event event; reader.next(event);) {
      if (event.op != Op::idle) all.push_back(event);
    }
    // The first two define MPI_COMM_SELF.
    return {all.begin() + 2, all.end() - 1};
  }

  // Tests and waits with their requests' numbers, and a bar for each barrier.
  std::string completions(const char* name = "app.h5") const {
    Texts words;
    for (const replay::Event& event : events(0, name)) {
      if (event.op == Op::barrier) words.emplace_back("|");
      if (event.op == Op::test) words.push_back(fmt::format("test{}", event.request));
      if (event.op == Op::wait) words.push_back(fmt::format("wait{}", event.request));
    }
    return fmt::format("{}", fmt::join(words, " "));
  }
};

TEST_F(Recorded, ATestMovesToALaterWaitOnItsVariable) {
  record_c(1, R"(
    arrive(r); MPI_Test(r, &flag, NONE); MPI_Test(r, &flag, NONE); MPI_Barrier(ALL);
    MPI_Wait(r, NONE); MPI_Wait(r, NONE); MPI_Barrier(ALL);
    arrive(r); arrive(r + 1); arrive(r + 2); MPI_Testall(3, r, &flag, NONE); MPI_Barrier(ALL);
    MPI_Waitall(2, r + 1, NONE); MPI_Barrier(ALL);
    arrive(r); MPI_Testany(2, r, which, &flag, NONE); arrive(r + 1);
    MPI_Testsome(2, r, &flag, which, NONE); MPI_Barrier(ALL);
    MPI_Waitany(1, r + 1, which, NONE); MPI_Waitsome(1, r, &flag, which, NONE);)");
  EXPECT_EQ(completions(), "| wait1 | test2 | wait3 wait4 | | wait6 wait5");
  EXPECT_THAT(StreamReader(folder.path() / "app.h5").attributes().text("mpi_library"),
              HasSubstr(is_open_mpi() ? "Open MPI v" : "MPICH Version"));
}

TEST_F(Recorded, ATestStaysOnceItsVariableHasAnotherRequest) {
  record_c(1, R"(
    arrive(r); MPI_Test(r, &flag, NONE); arrive(r + 1); r[0] = r[1]; MPI_Wait(r, NONE);
    MPI_Wait(r, NONE); MPI_Barrier(ALL);
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, ALL, r);
    for (int i = 0; i < 2; ++i) {
      MPI_Start(r); MPI_Send(out, 1, MPI_INT, 0, 0, ALL); MPI_Test(r, &flag, NONE);
      MPI_Test(r, &flag, NONE); MPI_Barrier(ALL);
    }
    MPI_Wait(r, NONE);)");
  EXPECT_EQ(completions(), "test1 wait2 | test3 | | wait4");
}

TEST_F(Recorded, OnlyRecentTestsAreRememberedEvenOnceWrittenOut) {
  constexpr int tests = 140'000;
  record_c(1, fmt::format(R"(
    static MPI_Request many[{0}];
    for (int i = 0; i < {0}; ++i) arrive(many + i), MPI_Test(many + i, &flag, NONE);
    MPI_Waitall({0}, many, NONE);)",
                          tests));
  const auto all = events();
  const auto stayed = std::ranges::count(all, Op::test, &replay::Event::op);
  EXPECT_EQ(stayed + std::ranges::count(all, Op::wait, &replay::Event::op), tests);
  EXPECT_THAT(stayed, AllOf(testing::Gt(0), testing::Le(tests - 65'536)));
}

TEST_F(Recorded, RequestsThatShareAHandleAreEachWaitedFor) {
  record_c(2, R"(
    for (int i = 0; i < 3; ++i) MPI_Isend(out, 1, MPI_INT, 1 - me, 0, ALL, r + i);
    for (int i = 0; i < 3; ++i) MPI_Recv(in, 1, MPI_INT, 1 - me, 0, ALL, NONE);
    MPI_Wait(r + 1, NONE); MPI_Waitall(3, r, NONE);)");
  EXPECT_EQ(completions(), "wait2 wait1 wait3");
}

TEST_F(Recorded, FortransOwnVariablesAreFollowed) {
  if (sh("mpif90 --version").status != 0) GTEST_SKIP() << "this needs gfortran";
  for (const auto& [module, type] :
       {std::pair{"mpi", "integer"}, {"mpi_f08", "type(MPI_Request)"}}) {
    folder.write("f.f90", fmt::format(R"(use {}
{} :: r(4)
integer :: x(4), i, e
logical :: flag
call MPI_Init(e)
do i = 1, 4
  call MPI_Irecv(x(i), 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, r(i), e)
  call MPI_Send(i, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, e)
end do
call MPI_Test(r(1), flag, MPI_STATUS_IGNORE, e)
call MPI_Test(r(4), flag, MPI_STATUS_IGNORE, e)
call MPI_Testall(3, r, flag, MPI_STATUSES_IGNORE, e)
call MPI_Barrier(MPI_COMM_WORLD, e)
call MPI_Wait(r(3), MPI_STATUS_IGNORE, e)
call MPI_Waitall(2, r, MPI_STATUSES_IGNORE, e)
call MPI_Finalize(e)
end
)",
                                      module, type));
    ASSERT_EQ(sh("mpif90 f.f90 -o f").status, 0);
    record(1, "./f");
    EXPECT_EQ(completions(), "test4 | wait3 wait1 wait2") << module;
  }
}

TEST_F(Recorded, AllRanksOfACollectiveRecordTheSameSizes) {
  record_c(3, R"(
    MPI_Datatype six;
    MPI_Type_vector(3, 2, 5, MPI_INT, &six); MPI_Type_commit(&six);
    int counts[] = {0, 1, 0}, places[] = {0, 0, 0};
    MPI_Bcast(in, me == 0 ? 1 : 6, me == 0 ? six : MPI_INT, 0, ALL);
    MPI_Allreduce(out, in, 5, MPI_DOUBLE, MPI_SUM, ALL);
    MPI_Allgatherv(out, counts[me], MPI_CHAR, in, counts, places, MPI_CHAR, ALL);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, ALL);
    MPI_Reduce_scatter_block(out, in, 2, MPI_SHORT, MPI_SUM, ALL);
    MPI_Gather(out, 1, six, in, me == 2 ? 6 : 0, MPI_INT, 2, ALL);)");
  for (int rank = 0; rank < 3; ++rank) {
    std::vector<std::tuple<Op, int, int>> calls;
    for (const replay::Event& event : events(rank))
      calls.emplace_back(event.op, event.bytes, event.tag);
    EXPECT_THAT(
        calls,
        ElementsAre(std::tuple(Op::broadcast, 24, 4), std::tuple(Op::allreduce, 40, 8),
                    std::tuple(Op::allgatherv, 1, 1), std::tuple(Op::reduce_scatter, 2, 4),
                    std::tuple(Op::reduce_scatter_block, 4, 2), std::tuple(Op::gather, 24, 4)));
  }
}

TEST_F(Recorded, AlltoallvKeepsWhatEachMemberSendsAndReceives) {
  record_c(2, R"(
    int sent[] = {1 + 2 * me, 2 + 2 * me}, got[] = {1 + me, 3 + me}, places[] = {0, 100};
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Alltoallv(out, sent, places, MPI_INT, in, got, places, MPI_INT, ALL);
    MPI_Alltoallw(out, sent, places, types, in, got, places, types, ALL);)");
  const auto all = events(1);
  ASSERT_EQ(all.size(), 6);
  for (const int first : {0, 3}) {
    EXPECT_EQ(std::tuple(all[first].bytes, all[first].request), std::tuple(12, 8));
    EXPECT_EQ(std::tuple(all[first + 1].bytes, all[first + 1].request), std::tuple(16, 16));
    EXPECT_EQ(all[first + 2].op, Op::alltoallv);
  }
}

}  // namespace gridcube::test
