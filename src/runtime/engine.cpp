#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "gridcube/core/memory.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "runtime/engines.hpp"
#include "runtime/launcher.hpp"
#include "runtime/session.hpp"

namespace gridcube {
namespace {

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line) && !line.empty();) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "an unnamed processor";
}

Table rank_table(const Allocation& allocation, int ranks_used) {
  Integers ranks;
  Texts hosts;
  Texts cores;
  for (int rank = 0; rank < ranks_used; ++rank) {
    ranks.push_back(rank);
    hosts.push_back(allocation.site(rank).host);
    cores.push_back(fmt::format("{}", fmt::join(allocation.site(rank).cores, " ")));
  }
  return {"ranks", {{"rank", "", ranks}, {"host", "", hosts}, {"cores", "", cores}}};
}

}  // namespace

int Cast::ranks_used() const { return *std::ranges::max_element(rank_of) + 1; }

Outcome run_actors(World& world, const Cast& cast, const Timing& timing) {
  world.session().meet();
  return (timing.clock == Clock::wall ? run_on_wall_clock : run_on_virtual_clock)(world, cast,
                                                                                  timing);
}

int useful_virtual_ranks(const World& world) { return world.session().useful_virtual_ranks; }

Lateness typical_lateness(World& world) {
  constexpr std::chrono::microseconds waking{60};
  return {waking, world.session().transport->typical_delay()};
}

double settle_time_scale(double largest, double span_s) {
  constexpr double shortest_run_s = 3;

  const double scale =
      parse_number(fmt::format("{:.1e}", std::min(largest, span_s / shortest_run_s)));
  if (span_s > scale * longest_default_run_s) {
    throw bad_input(
        "for real delays to distort it by under 5%, a run would take {:.3g} s of real time.\n"
        "Add `--clock virtual`, or accept that with `--time-scale {}`, or choose a larger scale.",
        span_s / scale, scale);
  }
  return scale;
}

void require_memory(World& world, int ranks_used, double bytes, std::int64_t count,
                    std::string_view noun) {
  const Allocation& allocation = world.allocation();
  int sharers = 0;
  for (int rank = 0; rank < ranks_used; ++rank)
    sharers += allocation.host_of(rank) == allocation.host_of(world.rank()) ? 1 : 0;
  world.together([&] {
    if (world.rank() < ranks_used) require_memory(bytes / ranks_used, count, noun, sharers);
  });
}

Error wrong_rank_count(const World& world, std::string_view need, int ranks) {
  return bad_input("{}, but {} started.\nUse `{} -n {}`, or add `--clock virtual`.", need,
                   world.size() == 1 ? "1 rank was" : fmt::format("{} ranks were", world.size()),
                   mpirun(true), ranks);
}

Run label_run(const World& world, Clock clock, int ranks_used, std::uint64_t seed, Duration wall) {
  const Allocation& allocation = world.allocation();
  int hosts = 0;
  for (int rank = 0; rank < ranks_used; ++rank)
    hosts = std::max(hosts, allocation.host_of(rank) + 1);

  Run run;
  run.summary.set("clock", name_of(clock, clock_names))
      .set("ranks", ranks_used)
      .set("hosts", hosts)
      .set("oversubscribed", allocation.crowding(ranks_used) > 1)
      .set("seed", static_cast<std::int64_t>(seed))
      .set("wall_s", to_seconds(wall));
  const char* job = std::getenv("SLURM_JOB_ID");
  run.provenance.set("version", GRIDCUBE_VERSION)
      .set("compiler", __VERSION__)
      .set("mpi_library", world.mpi_library())
      .set("ranks_started", world.size())
      .set("host_names",
           fmt::format("{}", fmt::join(std::span(allocation.hosts()).first(hosts), " ")))
      .set("slurm_job", job == nullptr ? "" : job)
      .set("date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))));
  if (clock == Clock::wall) run.provenance.set("processor", processor_name());
  run.tables.push_back(rank_table(allocation, ranks_used));
  return run;
}

}  // namespace gridcube
