// What real programs do beside sending and receiving, each with a known answer. Usage: mpi_habits
// MODE [ARGUMENT]. A message has 100 kB, and work is CPU time unless it is called arithmetic.
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#if MPI_VERSION < 4 && OMPI_MAJOR_VERSION < 5
#define PERSISTENT(name) MPIX_##name##_init
#else
#define PERSISTENT(name) MPI_##name##_init
#endif

#include "compute.hpp"

namespace {

constexpr int bytes = 100'000;
MPI_Comm all = MPI_COMM_WORLD;

int rank = 0;
int size = 0;
double argument = 0;
std::array<char, 8 * bytes> out;
std::array<char, 8 * bytes> in;

// About 2 ns a step, in a chain that no compiler shortens.
void arithmetic(long steps) {
  static thread_local volatile double kept = 1;
  double value = kept;
  for (long step = 0; step < steps; ++step) value = value * 0.999999 + 1e-6;
  kept = value;
}

void sum() {
  double value = 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, all);
}

void poll() {
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, 99, all, &found, MPI_STATUS_IGNORE);
}

void send(int to) { MPI_Send(out.data(), bytes, MPI_BYTE, to, 0, all); }
void receive(int from) { MPI_Recv(in.data(), bytes, MPI_BYTE, from, 0, all, MPI_STATUS_IGNORE); }

// 300 steps of equal arithmetic, in which rank `slow(step)` has ARGUMENT more.
void steps(const std::function<int(int)>& slow, const std::function<void()>& communicate) {
  for (int step = 0; step < 300; ++step) {
    arithmetic(static_cast<long>(20'000 * (rank == slow(step) ? 1 + argument : 1)));
    communicate();
  }
}

void gather_from_any() {
  int value = 0;
  for (int other = 1; rank == 0 && other < size; ++other)
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE);
  if (rank != 0) MPI_Send(&value, 1, MPI_INT, 0, 0, all);
  MPI_Bcast(&value, 1, MPI_INT, 0, all);
}

// Rank 0 deals out 60 tasks of 1 to 9 ms, 0.3 s in all, in a new order each time.
void deal_tasks() {
  int task_ms = 0;
  MPI_Status asker;
  while (rank != 0) {
    MPI_Sendrecv_replace(&task_ms, 1, MPI_INT, 0, 0, 0, 0, all, &asker);
    if (task_ms == 0) return;
    compute(task_ms * 1e-3);
  }
  std::vector<int> tasks_ms;
  for (int task = 0; task < 60; ++task) tasks_ms.push_back(1 + task % 5 * 2);
  std::shuffle(tasks_ms.begin(), tasks_ms.end(), std::random_device());
  tasks_ms.resize(tasks_ms.size() + size - 1);
  for (const int next_ms : tasks_ms) {
    MPI_Recv(&task_ms, 1, MPI_INT, MPI_ANY_SOURCE, 0, all, &asker);
    MPI_Send(&next_ms, 1, MPI_INT, asker.MPI_SOURCE, 0, all);
  }
}

// Prints the CPU time that it took, polls included.
void work_between_polls() {
  const double start_s = cpu_s();
  for (int round = 0; round < 500'000; ++round) {
    arithmetic(static_cast<long>(argument));
    poll();
  }
  std::printf("%f\n", cpu_s() - start_s);
}

// Rank 1 waits in its own way for the 0.3 s that rank 0 works, and then works 0.1 s.
void wait_by(const std::function<int(MPI_Request&)>& is_done) {
  if (rank == 0) return compute(0.3), send(1);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(in.data(), bytes, MPI_BYTE, 0, 0, all, &request);
  while (is_done(request) == 0) {
  }
  compute(0.1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int test(MPI_Request& request) {
  int is_done = 0;
  MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  return is_done;
}

int get_status(MPI_Request& request) {
  int is_done = 0;
  MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
  return is_done;
}

void wait_in_detach() {
  if (rank == 0) return compute(0.3), receive(1);
  MPI_Buffer_attach(in.data(), in.size());
  MPI_Bsend(out.data(), bytes, MPI_BYTE, 0, 0, all);
  void* buffer = nullptr;
  int length = 0;
  MPI_Buffer_detach(&buffer, &length);
  compute(0.1);
}

void with_window(const std::function<void(MPI_Win)>& use) {
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(in.data(), in.size(), 1, MPI_INFO_NULL, all, &window);
  use(window);
  MPI_Win_free(&window);
}

void wait_in_window() {
  if (rank == 0) compute(0.3);
  with_window([](MPI_Win) { compute(rank == 1 ? 0.1 : 0); });
}

// Three epochs, in each of which rank 0 moves one message.
void fences(MPI_Win window) {
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Put(out.data(), bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  if (rank == 0) MPI_Get(out.data(), bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  if (rank == 0)
    MPI_Accumulate(out.data(), bytes / 4, MPI_INT, 1, 0, bytes / 4, MPI_INT, MPI_SUM, window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

void put_under_lock(MPI_Win window) {
  MPI_Win_lock_all(0, window);
  MPI_Put(out.data(), 1, MPI_BYTE, 0, rank, 1, MPI_BYTE, window);
  MPI_Win_unlock_all(window);
}

// Rank 0 comes 0.3 s late to a collective write, and then each rank writes by itself.
void checkpoint() {
  MPI_File file = MPI_FILE_NULL;
  MPI_File_open(all, "checkpoint", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                MPI_INFO_NULL, &file);
  if (rank == 0) compute(0.3);
  MPI_File_write_at_all(file, rank * bytes, out.data(), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_File_iwrite_at(file, rank * bytes, out.data(), bytes, MPI_BYTE, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

// Prints the CPU time that it took.
void write_plain_file() {
  const double start_s = cpu_s();
  std::FILE* file = std::tmpfile();
  for (int block = 0; block < 250; ++block) std::fwrite(out.data(), 1, out.size(), file);
  std::fclose(file);
  std::printf("%f\n", cpu_s() - start_s);
}

void repeat_persistent(MPI_Request request) {
  for (int round = 0; round < 20; ++round) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  }
  MPI_Request_free(&request);
}

void persistent_allreduce() {
  MPI_Request request = MPI_REQUEST_NULL;
  PERSISTENT(Allreduce)(out.data(), in.data(), 1, MPI_INT, MPI_SUM, all, MPI_INFO_NULL, &request);
  repeat_persistent(request);
}

// On a line, twenty persistent swaps with both neighbours.
void persistent_neighbours() {
  const int wraps = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(all, 1, &size, &wraps, 0, &line);
  MPI_Request request = MPI_REQUEST_NULL;
  PERSISTENT(Neighbor_alltoall)
  (out.data(), bytes, MPI_BYTE, in.data(), bytes, MPI_BYTE, line, MPI_INFO_NULL, &request);
  repeat_persistent(request);
}

// On a ring that goes one way, rank r sends r + 1 messages' worth.
void graph_neighbours() {
  const int from = (rank + size - 1) % size;
  const int to = (rank + 1) % size;
  const int one = 1;
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(all, 1, &from, &one, 1, &to, &one, MPI_INFO_NULL, 0, &ring);
  const int sent = (rank + 1) * bytes;
  const int got = (from + 1) * bytes;
  const int place = 0;
  MPI_Neighbor_alltoallv(out.data(), &sent, &place, MPI_BYTE, in.data(), &got, &place, MPI_BYTE,
                         ring);
}

void free_a_receive() {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) send(1);
  if (rank == 1) {
    MPI_Irecv(in.data(), bytes, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, all, &request);
    MPI_Request_free(&request);
  }
  MPI_Barrier(all);
}

// Each of two ranks sends from one thread while it receives in another.
void send_and_receive_in_threads() {
  compute(0.1);
  std::thread sender([] { send(1 - rank); });
  std::thread receiver([] { usleep(10'000), receive(1 - rank); });
  sender.join();
  receiver.join();
}

// Ten loops of 20 ms for each of ARGUMENT threads.
void open_mp() {
  for (int step = 0; step < 10; ++step) {
#pragma omp parallel num_threads(static_cast <int>(argument))
    compute(0.02);
    sum();
  }
}

// Start-up takes rank 0 0.3 s, each of ARGUMENT steps 5 ms, and shut-down 0.2 s. A message that is
// sent before the steps is received in the first.
void phases(bool marks) {
  if (rank == 0) compute(0.3);
  sum();
  if (rank == 0 && size > 1 && marks) MPI_Send(out.data(), 8, MPI_BYTE, 1, 0, all);
  if (marks) MPI_Pcontrol(1);
  if (rank == 1 && marks) receive(0);
  for (int step = 0; step < argument; ++step) {
    compute(0.005);
    if (size > 1) sum();
  }
  if (marks) MPI_Pcontrol(0);
  compute(0.2);
  MPI_Barrier(all);
}

void group_by_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
}

const std::map<std::string, std::function<void()>> modes{
    {"last-is-slow", [] { steps([](int) { return size - 1; }, sum); }},
    {"each-is-slow-in-turn", [] { steps([](int step) { return step % size; }, sum); }},
    {"wildcards", [] { steps([](int) { return size - 1; }, gather_from_any); }},
    {"deal-tasks", deal_tasks},
    {"work-between-polls", work_between_polls},
    {"sleep", [] { usleep(1'000'000); }},
    {"child", [] { std::ignore = std::system("sleep 0.5"); }},
    {"plain-file", write_plain_file},
    {"wait-in-test", [] { wait_by(test); }},
    {"wait-and-yield", [] { wait_by([](MPI_Request& r) { return sched_yield(), test(r); }); }},
    {"wait-and-sleep", [] { wait_by([](MPI_Request& r) { return usleep(500), test(r); }); }},
    {"wait-in-get-status", [] { wait_by(get_status); }},
    {"wait-in-detach", wait_in_detach},
    {"wait-in-window", wait_in_window},
    {"fences", [] { with_window(fences); }},
    {"put-under-lock", [] { with_window(put_under_lock); }},
    {"checkpoint", checkpoint},
    {"persistent-allreduce", persistent_allreduce},
    {"persistent-neighbours", persistent_neighbours},
    {"graph-neighbours", graph_neighbours},
    {"free-a-receive", free_a_receive},
    {"threads", send_and_receive_in_threads},
    {"open-mp", open_mp},
    {"marked-phases", [] { phases(true); }},
    {"phases", [] { phases(false); }},
    {"group-by-node", group_by_node}};

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  argument = argc > 2 ? std::atof(argv[2]) : 0;
  int level = 0;
  MPI_Init_thread(&argc, &argv, mode == "threads" ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                  &level);
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &size);
  modes.at(mode)();
  MPI_Finalize();
}
