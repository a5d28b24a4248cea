#include "replay/region.hpp"

#include <algorithm>
#include <bit>

#include "gridcube/core/random.hpp"

namespace gridcube::replay {
namespace {

template <class Find>
Region for_each_rank(const Recording& recording, Find passages_of) {
  Region region;
  for (Rank rank = 0; rank < recording.ranks(); ++rank) region.push_back(passages_of(rank));
  return region;
}

// As in the standard, a region is open from the start; but only if the program opens none itself.
std::vector<Passage> marked_passages(const Recording& recording, Rank rank) {
  std::vector<Passage> passages;
  bool is_open = false;
  std::int64_t first_end = 0;
  std::int64_t passed = 0;
  recording.for_each_event(rank, [&](const Event& event) {
    ++passed;
    if (is_open) passages.back().end = passed;
    if (event.op != Op::mark) return;
    if (event.tag != 0 && !is_open) passages.push_back({passed, passed});
    is_open = event.tag != 0;
    if (!is_open && first_end == 0) first_end = passed;
  });
  if (passages.empty() && first_end > 0) passages.push_back({0, first_end});
  if (passages.empty())
    throw bad_input(
        "rank {} did not call MPI_Pcontrol, though others did.\nCall it on all ranks, or add "
        "`--region whole`.",
        rank);
  return passages;
}

// One operation, with the time since the one before.
struct Step {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t time_ns = 0;
  // Equal for the same kind of operation at the same site, also in another recording.
  std::uint64_t place = 0;
  std::int32_t peer = 0;
  std::int32_t tag = 0;
};

std::int64_t time_of(std::span<const Step> steps) {
  std::int64_t time_ns = 0;
  for (const Step& step : steps) time_ns += step.time_ns;
  return time_ns;
}

// The last is the program's end.
std::vector<Step> steps_of(const Recording& recording, Rank rank) {
  std::vector<std::uint64_t> places;
  for (const CallSite& site : recording.sites())
    places.push_back(std::hash<std::string>{}(site.call + site.place));
  std::vector<Step> steps(1);
  recording.for_each_event(rank, [&](const Event& event) {
    Step& step = steps.back();
    ++step.end;
    step.time_ns += replayed_ns(event);
    if (event.op == Op::none || event.op == Op::idle || event.op == Op::part) return;
    step.place = mix(static_cast<std::uint64_t>(event.op),
                     places[&recording.site_of(event) - recording.sites().data()]);
    step.peer = event.peer;
    step.tag = event.tag;
    steps.push_back({step.end, step.end});
  });
  return steps;
}

// Steps that end at the same place, and of about the same length.
class StepKinds {
 public:
  struct Kind {
    std::int64_t count = 0;
    std::int64_t time_ns = 0;
  };

  explicit StepKinds(std::span<const Step> steps) : steps_(steps) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      Kind& kind = kinds_[key_of(i)];
      ++kind.count;
      kind.time_ns += steps[i].time_ns;
    }
  }

  // With those up to four times longer or shorter.
  Kind of(std::size_t step) const {
    const auto [places, octave] = key_of(step);
    Kind all;
    const auto end = kinds_.upper_bound({places, octave + 1});
    for (auto kind = kinds_.lower_bound({places, octave - 1}); kind != end; ++kind)
      all = {all.count + kind->second.count, all.time_ns + kind->second.time_ns};
    return all;
  }

 private:
  using Key = std::pair<std::uint64_t, int>;

  Key key_of(std::size_t step) const {
    // Below this, noise decides a step's length.
    constexpr std::int64_t shortest_ns = 20'000;
    return {steps_[step].place,
            std::bit_width(static_cast<std::uint64_t>(steps_[step].time_ns / shortest_ns))};
  }

  std::span<const Step> steps_;
  std::map<Key, Kind> kinds_;
};

std::vector<Passage> loop_passages(const Recording& recording, Rank rank) {
  constexpr std::int64_t fewest_rounds = 5;
  const std::vector<Step> steps = steps_of(recording, rank);
  const StepKinds kinds(steps);
  // The time in all steps like this one, if they repeat.
  std::vector<std::int64_t> weights_ns;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const StepKinds::Kind kind = kinds.of(i);
    weights_ns.push_back(kind.count >= fewest_rounds ? kind.time_ns : -1);
  }
  const std::int64_t heaviest_ns = std::ranges::max(weights_ns);
  if (heaviest_ns < 0)
    throw bad_input(
        "rank {} repeats no MPI call {} times, so its main loop cannot be found.\nGive --startup a "
        "recording of no steps, or mark the loop with MPI_Pcontrol.",
        rank, fewest_rounds);
  const auto is_heavy = [&](std::int64_t weight_ns) { return weight_ns >= heaviest_ns / 4; };
  std::size_t first = std::ranges::find_if(weights_ns, is_heavy) - weights_ns.begin();
  std::size_t end =
      weights_ns.rend() - std::find_if(weights_ns.rbegin(), weights_ns.rend(), is_heavy);
  // The lighter steps of the first and the last round belong to the loop too.
  while (first > 0 && weights_ns[first - 1] >= 0) --first;
  while (end < steps.size() && weights_ns[end] >= 0) ++end;
  return {{steps[first].first, steps[end - 1].end}};
}

// A rank's position and time after an event.
struct Moment {
  std::int64_t events = 0;
  std::int64_t time_ns = 0;
};

// After each collective at which all ranks meet, and then at the two edges of `passage`.
std::vector<Moment> meetings_of(const Recording& recording, Rank rank, const Passage& passage) {
  std::vector<Moment> moments;
  std::array<Moment, 2> edges;
  std::vector<bool> has_all{true};
  Moment now;
  Rank parts = 0;
  recording.for_each_event(rank, [&](const Event& event) {
    now = {now.events + 1, now.time_ns + replayed_ns(event)};
    if (now.events == passage.first) edges[0] = now;
    if (now.events == passage.end) edges[1] = now;
    if (event.op == Op::communicator)
      has_all.push_back(parts > 0 ? parts == recording.ranks() : has_all.at(event.request));
    if (is_collective(event.op) && event.request == 0 && has_all.at(event.communicator))
      moments.push_back(now);
    parts = event.op == Op::part ? parts + 1 : 0;
  });
  moments.insert(moments.end(), edges.begin(), edges.end());
  return moments;
}

// If some ranks counted a step of the start-up and others did not, that would look like imbalance.
// So each edge moves to the meeting that is nearest on average, unless none is near.
void agree_on_edges(const Recording& recording, Region& region) {
  std::vector<std::vector<Moment>> moments;
  std::int64_t loop_ns = 0;
  for (Rank rank = 0; rank < recording.ranks(); ++rank) {
    const std::vector<Moment>& own =
        moments.emplace_back(meetings_of(recording, rank, region[rank][0]));
    if (own.size() != moments[0].size() || own.size() == 2) return;
    loop_ns += own.end()[-1].time_ns - own.end()[-2].time_ns;
  }
  for (const auto& [from_the_end, edge] : {std::pair{2, &Passage::first}, {1, &Passage::end}}) {
    // In time, and then in events.
    std::vector<std::pair<std::int64_t, std::int64_t>> distances(moments[0].size() - 2);
    for (const std::vector<Moment>& own : moments) {
      for (std::size_t i = 0; i < distances.size(); ++i) {
        distances[i].first += std::abs(own[i].time_ns - own.end()[-from_the_end].time_ns);
        distances[i].second += std::abs(own[i].events - own.end()[-from_the_end].events);
      }
    }
    const auto nearest = std::ranges::min_element(distances);
    for (Rank rank = 0; rank < recording.ranks() && nearest->first < loop_ns / 8; ++rank)
      region[rank][0].*edge = moments[rank][nearest - distances.begin()].events;
  }
}

// What both runs begin and end with goes whole. The time of the rest of the short run is taken off
// the ends of what remains.
std::vector<Passage> passages_beyond(const std::vector<Step>& steps,
                                     const std::vector<Step>& startup) {
  const std::ptrdiff_t shared = std::min(std::ssize(steps), std::ssize(startup)) - 1;
  // Steps that make no MPI calls lengthen an interval that both runs have.
  const std::int64_t much_ns = std::max<std::int64_t>(time_of(steps) - time_of(startup), 0) / 20;
  const auto same = [&](const Step& step, const Step& other) {
    return step.place == other.place && step.peer == other.peer && step.tag == other.tag &&
           step.time_ns - other.time_ns <= much_ns;
  };
  const std::ptrdiff_t before =
      std::mismatch(steps.begin(), steps.begin() + shared, startup.begin(), same).first -
      steps.begin();
  const std::ptrdiff_t after =
      std::mismatch(steps.rbegin(), steps.rbegin() + 1 + shared - before, startup.rbegin(), same)
          .first -
      steps.rbegin();
  std::int64_t excess_ns = time_of({startup.begin() + before, startup.end() - after + 1});

  auto first = steps.begin() + before;
  const auto last = steps.end() - after;
  const auto share_without = [](const Step& step, std::int64_t time_ns) {
    return time_ns < step.time_ns
               ? 1 - static_cast<double>(time_ns) / static_cast<double>(step.time_ns)
               : 0;
  };
  const std::int64_t shutdown_ns =
      std::min({last->time_ns, startup.end()[-after].time_ns,
                std::max<std::int64_t>(excess_ns - first->time_ns, 0)});
  excess_ns -= shutdown_ns;
  for (; first != last && excess_ns > first->time_ns; ++first) excess_ns -= first->time_ns;
  if (first == last)
    return {{last->first, last->end, share_without(*last, shutdown_ns + excess_ns), false}};
  return {{first->first, first->end, share_without(*first, excess_ns)},
          {first->end, last->first},
          {last->first, last->end, share_without(*last, shutdown_ns), false}};
}

}  // namespace

Region marked_region(const Recording& recording) {
  return for_each_rank(recording, [&](Rank rank) { return marked_passages(recording, rank); });
}

Region main_loop(const Recording& recording) {
  Region region =
      for_each_rank(recording, [&](Rank rank) { return loop_passages(recording, rank); });
  agree_on_edges(recording, region);
  return region;
}

Region beyond_startup(const Recording& recording, const Recording& startup) {
  std::int64_t longer_by_ns = 0;
  Region region = for_each_rank(recording, [&](Rank rank) {
    const std::vector<Step> steps = steps_of(recording, rank);
    const std::vector<Step> startup_steps = steps_of(startup, rank);
    longer_by_ns += time_of(steps) - time_of(startup_steps);
    return passages_beyond(steps, startup_steps);
  });
  if (longer_by_ns <= 0)
    throw bad_input(
        "the run of no steps computes as long as the whole run.\nCheck that the two are not "
        "swapped, or record more steps.");
  return region;
}

}  // namespace gridcube::replay
