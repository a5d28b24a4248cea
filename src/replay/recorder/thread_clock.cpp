#include "replay/recorder/thread_clock.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace gridcube::replay {
namespace {

constexpr std::int64_t shortest_switch_ns = 2000;
// Keeps the two clocks' drift out of the next long lap.
constexpr std::int64_t longest_unasked_ns = 500'000;
// A thread that has kept its core this long is taken to keep it through laps of up to the second.
constexpr std::int64_t calm_ns = 5'000'000;
constexpr std::int64_t longest_calm_lap_ns = 100'000;
// What happened this long before a lap may be taken for a part of it.
constexpr std::int64_t oldest_usage_ns = 4'000'000;

// The first two numbers that `format` finds. Both are 0 if the kernel keeps no such file.
std::pair<std::int64_t, std::int64_t> read_numbers(const char* path, const char* format) {
  std::array<char, 96> text{};
  std::pair<std::int64_t, std::int64_t> numbers;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (::read(file, text.data(), text.size() - 1) > 0)
    std::sscanf(text.data(), format, &numbers.first, &numbers.second);
  close(file);
  return numbers;
}

std::int64_t count_sleeps() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

template <class Measure>
auto typical(Measure measure) {
  std::array<decltype(measure()), 31> tries{};
  std::ranges::generate(tries, measure);
  std::ranges::sort(tries);
  return tries[tries.size() / 2];
}

}  // namespace

std::int64_t ThreadClock::read(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

ThreadClock::Scheduled ThreadClock::read_scheduled(const char* path) {
  const auto [cpu_ns, queued_ns] = read_numbers(path, "%" SCNd64 " %" SCNd64);
  return {cpu_ns, queued_ns};
}

ThreadClock::Usage ThreadClock::read_usage() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const auto [read_bytes, written_bytes] =
      read_numbers("/proc/thread-self/io", "rchar: %" SCNd64 " wchar: %" SCNd64);
  const std::int64_t queued_ns = read_scheduled("/proc/thread-self/schedstat").queued_ns;
  const std::int64_t cpu_ns = read(CLOCK_THREAD_CPUTIME_ID);
  return {{cpu_ns, queued_ns},
          read(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns,
          usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000,
          usage.ru_nvcsw,
          read_bytes + written_bytes};
}

ThreadClock::Team ThreadClock::read_team() {
  Team team{read_usage()};
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    const long thread = std::atol(task.path().filename().c_str());
    if (thread != gettid())
      team.others[thread] = read_scheduled((task.path() / "schedstat").c_str());
  }
  return team;
}

ThreadClock::ThreadClock() : usage_(read_usage()), team_(read_team()), first_team_(team_) {
  ns_per_tick_ = typical([] {
    const std::int64_t start_ns = read(CLOCK_MONOTONIC);
    const std::uint64_t start = ticks();
    std::int64_t taken_ns = 0;
    while (taken_ns < 20'000) taken_ns = read(CLOCK_MONOTONIC) - start_ns;
    return static_cast<double>(taken_ns) / static_cast<double>(ticks() - start);
  });
  lap_cost_ticks_ = typical([] {
    const std::uint64_t start = ticks();
    return ticks() - start;
  });
  restart();
  asking_cost_ns_ = typical([&] {
    const std::int64_t before_ns = asked_.cpu_ns;
    restart();
    return asked_.cpu_ns - before_ns;
  });
  last_away_ns_ = asked_.real_ns;
  longest_unasked_lap_ = ticks_in(shortest_switch_ns);
  longest_unasked_ = ticks_in(longest_unasked_ns);
}

void ThreadClock::restart() {
  asked_ = {read(CLOCK_THREAD_CPUTIME_ID), read(CLOCK_MONOTONIC)};
  asked_at_tick_ = last_tick_ = ticks();
}

Lap ThreadClock::long_lap(std::uint64_t step) {
  // This clock moves only when the kernel's timer interrupts.
  const std::int64_t timer_tick_ns = read(CLOCK_MONOTONIC_COARSE);
  const bool has_ticked = timer_tick_ns != last_timer_tick_ns_;
  last_timer_tick_ns_ = timer_tick_ns;
  const bool is_calm = asked_.real_ns - last_away_ns_ > calm_ns;
  const bool is_short = step <= longest_unasked_lap_ ||
                        (is_calm && !has_ticked && step <= ticks_in(longest_calm_lap_ns));
  if (is_short && last_tick_ + step - asked_at_tick_ <= longest_unasked_) {
    last_tick_ += step;
    return {short_lap_ns(step)};
  }

  const Reading before = asked_;
  const std::int64_t earlier_laps_ns = unasked_ns();
  restart();
  const std::int64_t cpu_ns = asked_.cpu_ns - before.cpu_ns;
  const std::int64_t away_ns = asked_.real_ns - before.real_ns - cpu_ns;
  const bool was_away = away_ns > shortest_switch_ns;
  if (was_away) last_away_ns_ = asked_.real_ns;
  Lap lap{is_short ? short_lap_ns(step)
                   : std::max<std::int64_t>(cpu_ns - earlier_laps_ns - asking_cost_ns_, 0)};
  lap.interruptions = !is_short && (was_away || has_ticked) ? 1 : 0;

  const bool is_stale = asked_.cpu_ns - usage_.own.cpu_ns > oldest_usage_ns;
  if (!was_away && !is_stale) return lap;
  if (is_stale || count_sleeps() != usage_.sleeps) {
    explain(lap, is_short ? 0 : std::max<std::int64_t>(away_ns, 0));
  } else {
    usage_.own.queued_ns += away_ns;
  }
  restart();
  return lap;
}

void ThreadClock::explain(Lap& lap, std::int64_t away_ns) {
  const Usage before = usage_;
  usage_ = read_usage();
  if (usage_.sleeps != before.sleeps) {
    const std::int64_t queued_ns = usage_.own.queued_ns - before.own.queued_ns;
    lap.sleep_ns = std::clamp<std::int64_t>(away_ns - queued_ns, 0, away_ns);
  }
  // Writing to the page cache takes no sleep, but system time. So do page faults, hence the bound.
  constexpr std::int64_t least_io_bytes = 64 << 10;
  constexpr std::int64_t most_ns_per_byte = 10;
  if (const std::int64_t bytes = usage_.io_bytes - before.io_bytes; bytes >= least_io_bytes) {
    lap.file_ns =
        std::min({lap.cpu_ns, usage_.system_ns - before.system_ns, bytes * most_ns_per_byte});
    lap.cpu_ns -= lap.file_ns;
  }
  constexpr std::int64_t least_work_ns = 10'000;
  if (lap.sleep_ns > 0 && usage_.others_cpu_ns - before.others_cpu_ns > least_work_ns)
    explain_by_threads(lap);
}

namespace {

// What a rank's other threads did between two times.
struct TeamWork {
  std::int64_t busiest_ns = 0;
  // With its waiting for a core.
  std::int64_t longest_ns = 0;
  std::int64_t cpu_ns = 0;
  std::int64_t queued_ns = 0;
  // Of threads that have ended, of which nothing else is known.
  std::int64_t ended_ns = 0;
};

template <class Team>
TeamWork work_between(const Team& before, const Team& now) {
  TeamWork work;
  work.cpu_ns = work.ended_ns = now.usage.others_cpu_ns - before.usage.others_cpu_ns;
  for (auto [thread, spent] : now.others) {
    if (const auto known = before.others.find(thread); known != before.others.end()) {
      spent.cpu_ns -= known->second.cpu_ns;
      spent.queued_ns -= known->second.queued_ns;
    }
    work.busiest_ns = std::max(work.busiest_ns, spent.cpu_ns);
    work.longest_ns = std::max(work.longest_ns, spent.cpu_ns + spent.queued_ns);
    work.queued_ns += spent.queued_ns;
    work.ended_ns -= spent.cpu_ns;
  }
  return work;
}

// Waking up takes a thread some time even where it has a core.
bool is_much(std::int64_t part_ns, std::int64_t whole_ns) { return 10 * part_ns > whole_ns; }

}  // namespace

// With a core for each thread, the sleep is a part of the computation. On shared cores it is so
// only as far as another thread worked longer than this one.
void ThreadClock::explain_by_threads(Lap& lap) {
  const Team before = std::exchange(team_, read_team());
  const TeamWork work = work_between(before, team_);
  const std::int64_t for_threads_ns =
      std::min(lap.sleep_ns, std::max(work.longest_ns, work.ended_ns));
  std::int64_t needed_ns = for_threads_ns;
  if (is_much(work.queued_ns, work.cpu_ns)) {
    const std::int64_t own_ns = team_.usage.own.cpu_ns - before.usage.own.cpu_ns;
    needed_ns = std::clamp<std::int64_t>(std::max(work.busiest_ns, work.ended_ns) - own_ns, 0,
                                         for_threads_ns);
  }
  lap.sleep_ns -= for_threads_ns;
  lap.cpu_ns += needed_ns;
  lap.crowded_threads_ns = for_threads_ns - needed_ns;
}

// Whichever threads worked meanwhile, they took no longer than the real time.
Lap ThreadClock::take_over() {
  const Reading before = asked_;
  const std::int64_t earlier_laps_ns = unasked_ns();
  const std::int64_t process_before_ns = usage_.others_cpu_ns + before.cpu_ns;
  const std::int64_t taken_ns = std::min(read(CLOCK_PROCESS_CPUTIME_ID) - process_before_ns,
                                         read(CLOCK_MONOTONIC) - before.real_ns);
  team_ = read_team();
  usage_ = team_.usage;
  restart();
  return {std::max<std::int64_t>(taken_ns - earlier_laps_ns, 0)};
}

ThreadClock::Threading ThreadClock::threading() {
  const Team team = read_team();
  const TeamWork work = work_between(first_team_, team);
  const std::int64_t own_ns = team.usage.own.cpu_ns - first_team_.usage.own.cpu_ns;
  // MPI has threads of its own, which do next to nothing.
  constexpr std::int64_t least_work_ns = 5'000'000;
  if (work.cpu_ns < least_work_ns || 50 * work.cpu_ns < own_ns) return {};
  return {true, is_much(work.queued_ns + work.ended_ns, work.cpu_ns)};
}

}  // namespace gridcube::replay
