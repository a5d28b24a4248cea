#include "runtime/mpi_benchmark.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <vector>

#include "gridcube/runtime/engine.hpp"
#include "runtime/session.hpp"

namespace gridcube {
namespace {

using namespace std::chrono_literals;

struct Buffers {
  std::int64_t sent_bytes = 0;
  std::int64_t received_bytes = 0;
};

Buffers buffers_of(MpiBenchmark benchmark, int ranks, std::int64_t bytes) {
  switch (benchmark) {
    case MpiBenchmark::barrier:
      return {};
    case MpiBenchmark::bcast:
      return {bytes, 0};
    case MpiBenchmark::allgather:
      return {bytes, bytes * ranks};
    case MpiBenchmark::alltoall:
      return {bytes * ranks, bytes * ranks};
    default:
      return {bytes, bytes};
  }
}

void check(World& world, MpiBenchmark benchmark, int ranks, std::int64_t bytes,
           std::optional<std::int64_t> calls) {
  const std::string_view name = name_of(benchmark, mpi_benchmark_names);
  if (benchmark == MpiBenchmark::pingpong && ranks < 2)
    throw bad_input("pingpong needs two ranks or more.");
  if (ranks > world.size())
    throw wrong_rank_count(world, fmt::format("{} is to run on {} ranks", name, ranks), ranks);
  if (!world.session().ranks) {
    throw bad_input(
        "on the wall clock {} times the MPI library, which needs a launcher.\n"
        "Use `mpirun`, or add `--clock virtual`.",
        name);
  }
  if (bytes < 0 || std::cmp_greater(bytes, limits::message_bytes))
    throw bad_input("a message has from 0 bytes to 1 GiB, not {} bytes.", bytes);
  const bool sums = benchmark == MpiBenchmark::reduce || benchmark == MpiBenchmark::allreduce;
  if (sums && bytes % std::int64_t{sizeof(float)} != 0)
    throw bad_input("{} sums floats, so its bytes must be a multiple of 4, not {}.", name, bytes);
  if (calls && *calls < 1) throw bad_input("{} needs one call or more, not {}.", name, *calls);
}

// Pages as any program gets them. Our own heap asks for huge ones, out of which the kernel copies a
// message for another process nearly twice as fast.
std::shared_ptr<float[]> map_buffer(std::int64_t bytes) {
  const std::size_t floats = bytes / sizeof(float) + 1;
  const std::size_t length = floats * sizeof(float);
  void* const pages =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // Ones, so that every page is real and no sum is subnormal.
  std::fill_n(static_cast<float*>(pages), floats, 1.0F);
  return {static_cast<float*>(pages), [length](float* buffer) { munmap(buffer, length); }};
}

// One rank's part in a benchmark.
class Caller {
 public:
  Caller(MpiBenchmark benchmark, std::int64_t bytes, Buffers buffers)
      : benchmark_(benchmark),
        bytes_(static_cast<int>(bytes)),
        sent_(map_buffer(buffers.sent_bytes)),
        received_(map_buffer(buffers.received_bytes)) {}

  MpiTiming measure(const boost::mpi::communicator& ranks, std::optional<std::int64_t> calls,
                    Duration span) {
    ranks_ = ranks;
    rank_ = ranks.rank();
    size_ = ranks.size();
    const Duration started = real_now();
    const std::int64_t steady_calls = warm_up(span);
    const std::int64_t count = calls.value_or(steady_calls);
    const std::int64_t halves = benchmark_ == MpiBenchmark::pingpong ? 2 : 1;
    const auto each_of = [&](Duration total, std::int64_t made) {
      return (slowest(total) + Duration{halves * made / 2}) / (halves * made);
    };
    constexpr std::int64_t most_batches = 5;
    std::vector<Duration> batches;
    Duration total{};
    for (std::int64_t left = count, to_go = std::min(count, most_batches); to_go > 0; --to_go) {
      const std::int64_t made = left / to_go;
      const Duration taken = time_calls(made);
      batches.push_back(each_of(taken, made));
      total += taken;
      left -= made;
    }
    return {each_of(total, count), std::move(batches), count, real_now() - started};
  }

 private:
  // Libraries make connections and buffers during their first calls. Gives the number of calls that
  // will take about `span`.
  std::int64_t warm_up(Duration span) {
    constexpr std::int64_t most_calls = 512;
    time_calls(1);
    for (std::int64_t calls = 1;; calls *= 2) {
      const Duration started = real_now();
      time_calls(calls);
      const Duration taken = slowest(real_now() - started);
      if (taken >= span / 20 || calls == most_calls)
        return std::clamp<std::int64_t>(calls * span / taken, 4, 10 * most_calls);
    }
  }

  // The time that this rank spends inside the calls.
  Duration time_calls(std::int64_t calls) {
    const bool back_to_back = benchmark_ == MpiBenchmark::pingpong ||
                              benchmark_ == MpiBenchmark::sendrecv ||
                              benchmark_ == MpiBenchmark::barrier;
    // A barrier between the others keeps one call from overlapping the next.
    const std::int64_t in_a_row = back_to_back ? calls : 1;
    Duration total{};
    for (std::int64_t made = 0; made < calls; made += in_a_row) {
      MPI_Barrier(ranks_);
      const Duration started = real_now();
      for (std::int64_t repeat = 0; repeat < in_a_row; ++repeat) call();
      total += real_now() - started;
    }
    return total;
  }

  Duration slowest(Duration own) const {
    std::int64_t ticks = own.count();
    MPI_Allreduce(MPI_IN_PLACE, &ticks, 1, MPI_INT64_T, MPI_MAX, ranks_);
    return Duration{ticks};
  }

  void call() {
    float* const sent = sent_.get();
    float* const received = received_.get();
    const int floats = bytes_ / int{sizeof(float)};
    switch (benchmark_) {
      case MpiBenchmark::pingpong:
        // Here and in the ring, what came is sent on. Bytes that never change would stay in the
        // receiver's cache, as a program's do not.
        if (rank_ == 0) MPI_Send(received, bytes_, MPI_BYTE, 1, 0, ranks_);
        MPI_Recv(received, bytes_, MPI_BYTE, 1 - rank_, 0, ranks_, MPI_STATUS_IGNORE);
        if (rank_ == 1) MPI_Send(received, bytes_, MPI_BYTE, 0, 0, ranks_);
        break;
      case MpiBenchmark::sendrecv:
        MPI_Sendrecv(sent, bytes_, MPI_BYTE, (rank_ + 1) % size_, 0, received, bytes_, MPI_BYTE,
                     (rank_ + size_ - 1) % size_, 0, ranks_, MPI_STATUS_IGNORE);
        sent_.swap(received_);
        break;
      case MpiBenchmark::barrier:
        MPI_Barrier(ranks_);
        break;
      case MpiBenchmark::bcast:
        MPI_Bcast(sent, bytes_, MPI_BYTE, 0, ranks_);
        break;
      case MpiBenchmark::reduce:
        MPI_Reduce(sent, received, floats, MPI_FLOAT, MPI_SUM, 0, ranks_);
        break;
      case MpiBenchmark::allreduce:
        MPI_Allreduce(sent, received, floats, MPI_FLOAT, MPI_SUM, ranks_);
        break;
      case MpiBenchmark::allgather:
        MPI_Allgather(sent, bytes_, MPI_BYTE, received, bytes_, MPI_BYTE, ranks_);
        break;
      case MpiBenchmark::alltoall:
        MPI_Alltoall(sent, bytes_, MPI_BYTE, received, bytes_, MPI_BYTE, ranks_);
        break;
    }
  }

  MpiBenchmark benchmark_;
  int bytes_;
  std::shared_ptr<float[]> sent_;
  std::shared_ptr<float[]> received_;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace

MpiTiming time_mpi_benchmark(World& world, MpiBenchmark benchmark, int ranks, std::int64_t bytes,
                             std::optional<std::int64_t> calls, Duration span) {
  world.together([&] { check(world, benchmark, ranks, bytes, calls); });
  const Buffers buffers = buffers_of(benchmark, ranks, bytes);
  const int callers = benchmark == MpiBenchmark::pingpong ? 2 : ranks;
  require_memory(world, ranks,
                 static_cast<double>(buffers.sent_bytes + buffers.received_bytes) * callers,
                 callers, "ranks' buffers");

  std::optional<Caller> caller;
  world.together([&] {
    const bool is_end = world.is_root() || world.rank() == ranks - 1;
    if (benchmark == MpiBenchmark::pingpong ? is_end : world.rank() < ranks)
      caller.emplace(benchmark, bytes, buffers);
  });
  const boost::mpi::communicator group = world.session().ranks->split(caller ? 0 : 1);
  MpiTiming timing;
  world.together([&] {
    if (caller) timing = caller->measure(group, calls, span);
  });
  return timing;
}

std::int64_t measure_eager_limit(World& world, int ranks) {
  // A library counts its own header against a limit that is a power of two.
  constexpr int header_bytes = 128;
  constexpr int most_bytes = 1 << 20;
  constexpr Duration patience = 50ms;
  enum Tag { data, may_receive };
  const boost::mpi::communicator& all = *world.session().ranks;
  const int last = ranks - 1;
  std::vector<char> buffer(most_bytes);
  std::int64_t limit = 0;
  for (int bytes = 256; bytes <= most_bytes; bytes *= 2) {
    bool has_ended = false;
    if (world.is_root()) {
      boost::mpi::request send = all.isend(last, data, buffer.data(), bytes - header_bytes);
      for (const Duration until = real_now() + patience; !has_ended && real_now() < until;)
        has_ended = send.test().has_value();
      all.send(last, may_receive);
      if (!has_ended) send.wait();
    } else if (world.rank() == last) {
      all.recv(0, may_receive);
      all.recv(0, data, buffer.data(), bytes);
    }
    if (!world.broadcast(has_ended)) break;
    limit = bytes - header_bytes;
  }
  return limit;
}

}  // namespace gridcube
