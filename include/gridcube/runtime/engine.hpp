#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "gridcube/core/settings.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/actor.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube {

enum class Clock { wall, virtual_time };
inline constexpr auto clock_names = std::to_array<std::string_view>({"wall", "virtual"});
inline constexpr Parameter clock_parameter{"clock", "clock", "wall",
                                           "wall (measured on real ranks) or virtual (emulated)"};

// How a rank spends the cost of work that has no real job.
enum class Effort { sleep, cpu };
inline constexpr auto effort_names = std::to_array<std::string_view>({"sleep", "cpu"});

struct Timing {
  Clock clock = Clock::virtual_time;
  // The time at which the run starts.
  Time origin{};
  // Wall clock: scenario seconds to a real second.
  double scale = 1;
  Effort effort = Effort::sleep;
  // Virtual clock: whether all ranks may share the run.
  bool shared = true;
};

// Each rank's group.
using Grouping = std::vector<int>;

// Who plays in a run, and where.
struct Cast {
  // By actor. The ranks in use are the first few, with no gap.
  std::vector<int> rank_of;
  // By actor; null for those on other ranks.
  std::vector<Actor*> actors;
  // Virtual clock: no message between ranks is quicker.
  Duration lookahead{};
  // Wall clock: nested communicators, widest first.
  std::vector<Grouping> groupings;

  int ranks_used() const;
};

struct Outcome {
  // Real time from the first event to the last, without start-up or output.
  Duration wall{};
  // On this rank.
  std::int64_t events = 0;
};

// Collective. Runs until an actor stops the run, or nothing is left to happen on any rank.
Outcome run_actors(World& world, const Cast& cast, const Timing& timing);

// How many of the first ranks a virtual run should use. Its ranks work in step, so one that has no
// core of its own only holds up the others. With GRIDCUBE_ALL_RANKS set on rank 0, it is all of
// them even so.
int useful_virtual_ranks(const World& world);

// How late a wall-clock event typically is on these ranks.
struct Lateness {
  Duration on_host{};
  // Added for a message from another host.
  Duration across_hosts{};
};
Lateness typical_lateness(World& world);

// What a default time scale lets real delays add: well under what is promised, since other programs
// may share the cores.
inline constexpr double planned_distortion = 0.02;
inline constexpr double promised_distortion = 0.05;
inline constexpr double longest_default_run_s = 900;

// A round scale, up to `largest`, at which `span_s` of scenario time takes at least some seconds.
// Throws if it would take very long.
double settle_time_scale(double largest, double span_s);

// Collective. Throws if `count` things that take `bytes` in all, spread over the first `ranks_used`
// ranks, cannot fit in their memory.
void require_memory(World& world, int ranks_used, double bytes, std::int64_t count,
                    std::string_view noun);

// `need` is like `grid 2/5/25 has 250 PEs`.
Error wrong_rank_count(const World& world, std::string_view need, int ranks);

// A run with the keys that say what was real, and a table of its ranks.
Run label_run(const World& world, Clock clock, int ranks_used, std::uint64_t seed, Duration wall);

}  // namespace gridcube
