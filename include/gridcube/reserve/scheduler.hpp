#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gridcube/reserve/manager.hpp"

namespace gridcube::reserve {

// One job as it is asked for.
struct Demand {
  Time submit{};
  // A best-effort job joins the queue at `window.earliest`.
  Window window;
  // What is booked, and what it really takes, which is no longer.
  Duration limit{};
  Duration run{};
  std::int32_t nodes = 1;
  // The first of a request's jobs, which are consecutive and alike, has their number; the rest 0.
  std::int32_t jobs = 1;
  bool reserved = false;
  // If its reservation is rejected, it joins the best-effort queue.
  bool falls_back = false;
  Time cancel = never;
};

enum class Discipline { fcfs, easy };
inline constexpr auto discipline_names = std::to_array<std::string_view>({"fcfs", "easy"});

// Each node is up, and then down, for exponential times with these means.
struct Reliability {
  Duration mtbf{};
  Duration mttr{};
};

struct Facility {
  std::int32_t nodes = 1;
  Discipline discipline = Discipline::easy;
  Rules rules;
  std::optional<Reliability> reliability;
  std::uint64_t seed = 1;
};

// Consecutive node numbers.
struct NodeRange {
  std::int32_t first = 0;
  std::int32_t end = 0;
};

enum class State {
  pending,
  booked,
  queued,
  running,
  completed,
  rejected,
  cancelled,
  violated,
  killed
};
inline constexpr auto state_names =
    std::to_array<std::string_view>({"pending", "booked", "queued", "running", "completed",
                                     "rejected", "cancelled", "violated", "killed"});

// What became of a job. One that was restarted keeps its last run.
struct Fate {
  State state = State::pending;
  // False only if it asked for a reservation and was rejected.
  bool accepted = true;
  Time start = never;
  Time finish = never;
  Time first_booked = never;
  std::int32_t shifts = 0;
  std::int32_t restarts = 0;
  // For a reservation whose time came, the chance of no violation.
  std::optional<double> success_probability;
  std::vector<NodeRange> nodes;
};

// Replays the demands, event by event, and gives each one's fate. Of those submitted together,
// immediate bookings come first, and otherwise the earlier in `demands`.
std::vector<Fate> schedule_demands(std::span<const Demand> demands, const Facility& facility);

// The paper's Pr{starts} x Pr{lasts}, for a job of `nodes` when `others` are not held by
// reservations.
double success_probability(Reliability reliability, std::int32_t others, std::int32_t nodes,
                           Duration run);

}  // namespace gridcube::reserve
