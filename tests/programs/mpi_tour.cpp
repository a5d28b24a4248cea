// Plain MPI programs to record. Usage: mpi_tour MODE [ROUNDS]. Rank 0 prints the time that it took.
#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

int rank = 0;
int size = 0;
std::vector<char> in(1 << 20);
std::vector<char> out(1 << 20);

void work(long steps) {
  volatile double sum = 1;
  for (long step = 0; step < steps; ++step) sum = sum / 1.0000001 + 1;
}

// Each rank sends 10 messages of 100,000 + 9 x 8 bytes in all.
void point_to_point_tour() {
  const int next = (rank + 1) % size;
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(in.data(), 100'000, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
            requests.data());
  MPI_Send(out.data(), 100'000, MPI_CHAR, next, 1, MPI_COMM_WORLD);
  for (int done = 0; done == 0;) MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE);

  MPI_Datatype strided = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 3, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Recv_init(in.data(), 1, strided, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, requests.data());
  MPI_Ssend_init(out.data(), 1, strided, next, 2, MPI_COMM_WORLD, &requests[1]);
  for (int form = 0; form < 6; ++form) {
    MPI_Startall(2, requests.data());
    std::array<int, 2> indices{};
    int count = 0;
    if (form == 1) MPI_Waitany(2, requests.data(), indices.data(), MPI_STATUS_IGNORE);
    if (form == 2) MPI_Waitsome(2, requests.data(), &count, indices.data(), MPI_STATUSES_IGNORE);
    if (form == 3) MPI_Testany(2, requests.data(), indices.data(), &count, MPI_STATUS_IGNORE);
    if (form == 4) MPI_Testsome(2, requests.data(), &count, indices.data(), MPI_STATUSES_IGNORE);
    if (form == 5) MPI_Testall(2, requests.data(), &count, MPI_STATUSES_IGNORE);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);

  MPI_Sendrecv_replace(in.data(), 8, MPI_CHAR, next, 3, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  MPI_Send(out.data(), 8, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  for (MPI_Request& request : requests)
    MPI_Isend(out.data(), 8, MPI_CHAR, next, 4, MPI_COMM_WORLD, &request);
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Mprobe(MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in.data(), 8, MPI_CHAR, &message, MPI_STATUS_IGNORE);
  MPI_Probe(MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(in.data(), 8, MPI_CHAR, MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  MPI_Irecv(in.data(), 8, MPI_CHAR, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, requests.data());
  MPI_Cancel(requests.data());
  MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
}

void collective_tour(MPI_Comm comm) {
  int members = 0;
  MPI_Comm_size(comm, &members);
  const int root = members - 1;
  const std::vector<int> counts(members, 4);
  std::vector<int> places(members);
  for (int i = 0; i < members; ++i) places[i] = 4 * i;
  // Left open across the others.
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &barrier);
  MPI_Bcast(in.data(), 50'000, MPI_CHAR, root, comm);
  MPI_Reduce(out.data(), in.data(), 4, MPI_INT, MPI_SUM, root, comm);
  MPI_Allreduce(MPI_IN_PLACE, in.data(), 4, MPI_INT, MPI_MAX, comm);
  MPI_Gather(out.data(), 4, MPI_CHAR, in.data(), 4, MPI_CHAR, root, comm);
  MPI_Scatter(out.data(), 4, MPI_CHAR, in.data(), 4, MPI_CHAR, root, comm);
  MPI_Gatherv(out.data(), 4, MPI_CHAR, in.data(), counts.data(), places.data(), MPI_CHAR, root,
              comm);
  MPI_Scatterv(out.data(), counts.data(), places.data(), MPI_CHAR, in.data(), 4, MPI_CHAR, root,
               comm);
  MPI_Allgatherv(out.data(), 4, MPI_CHAR, in.data(), counts.data(), places.data(), MPI_CHAR, comm);
  MPI_Alltoall(out.data(), 4, MPI_CHAR, in.data(), 4, MPI_CHAR, comm);
  MPI_Alltoallv(out.data(), counts.data(), places.data(), MPI_CHAR, in.data(), counts.data(),
                places.data(), MPI_CHAR, comm);
  MPI_Reduce_scatter(out.data(), in.data(), counts.data(), MPI_INT, MPI_SUM, comm);
  MPI_Scan(out.data(), in.data(), 4, MPI_INT, MPI_SUM, comm);
  MPI_Wait(&barrier, MPI_STATUS_IGNORE);
}

void tour() {
  point_to_point_tour();
  std::array<MPI_Comm, 3> comms{};
  const int wraps = 1;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, comms.data());
  MPI_Comm_dup(comms[0], &comms[1]);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &wraps, 1, &comms[2]);
  for (MPI_Comm& comm : comms) {
    collective_tour(comm);
    MPI_Comm_free(&comm);
  }
}

void ping_pong(int bytes) {
  if (rank == 0) MPI_Send(in.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(in.data(), bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(in.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
}

// Many receives are open at once, and are waited for from the last.
void backlog(int count) {
  std::vector<MPI_Request> requests(count);
  for (int tag = 0; tag < count; ++tag)
    MPI_Irecv(in.data(), 0, MPI_CHAR, 1 - rank, tag, MPI_COMM_WORLD, &requests[tag]);
  for (int tag = 0; tag < count; ++tag)
    MPI_Send(out.data(), 0, MPI_CHAR, 1 - rank, tag, MPI_COMM_WORLD);
  for (int tag = count; tag-- > 0;) MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
}

void one_round(const std::string& mode) {
  if (mode == "tour") tour();
  if (mode == "ping-pong") ping_pong(200'000);
  if (mode == "even" || mode == "uneven")
    work(mode == "even" ? 1'000'000 : 500'000L * (1 + 2 * rank));
  if (mode == "chatty") work(12'000);
  if (mode == "even" || mode == "uneven" || mode == "chatty")
    MPI_Allreduce(MPI_IN_PLACE, in.data(), 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (mode == "abort" && rank == 1) MPI_Abort(MPI_COMM_WORLD, 7);
  if (mode == "crash" && rank == 1) std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const std::string mode = argv[1];
  const double start = MPI_Wtime();
  const int rounds = argc > 2 ? std::atoi(argv[2]) : 1;
  if (mode == "backlog") backlog(rounds);
  for (int round = 0; round < rounds; ++round) one_round(mode);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::printf("Elapsed: %.6f\n", MPI_Wtime() - start);
  MPI_Finalize();
  return mode == "fails" ? 5 : 0;
}
