#include "balance/simulation.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

#include "balance/ideal.hpp"
#include "balance/ledger.hpp"
#include "balance/member.hpp"
#include "balance/policies/built_in.hpp"

namespace gridcube::balance {
namespace {

Cast cast_on_real_ranks(const Scenario& scenario) {
  const Grid& grid = scenario.grid;
  Cast cast;
  for (PeId pe = 0; pe < grid.pes(); ++pe) cast.rank_of.push_back(scenario.rank_of(pe));
  for (const Level level : {Level::cluster, Level::network}) {
    if (grid.groups(level) == grid.groups(above(level))) continue;
    Grouping& group_of = cast.groupings.emplace_back(grid.pes());
    for (PeId pe = 0; pe < grid.pes(); ++pe) group_of[cast.rank_of[pe]] = grid.group_of(level, pe);
  }
  return cast;
}

// Deals out whole groups, as large as will still give every rank one, since the links between
// larger groups are slower and so allow longer windows. A machine's nodes are never parted.
Cast cast_virtually(const Scenario& scenario, const Interconnect& interconnect,
                    std::int64_t most_ranks) {
  const Grid& grid = scenario.grid;
  Cast cast{.rank_of = std::vector<int>(grid.pes())};
  for (const Level unit : {Level::cluster, Level::network, Level::pe}) {
    const Partition* nodes = unit == Level::pe ? scenario.partition.get() : nullptr;
    const std::int64_t groups = nodes != nullptr ? nodes->nodes() : grid.groups(unit);
    if (groups == grid.groups(above(unit))) continue;
    const Duration lookahead = interconnect.lookahead(unit);
    if (cast.ranks_used() == most_ranks || lookahead == Duration{}) break;
    cast.lookahead = lookahead;
    for (PeId pe = 0; pe < grid.pes(); ++pe) {
      const std::int32_t group = nodes != nullptr ? nodes->node_of(pe) : grid.group_of(unit, pe);
      cast.rank_of[pe] = static_cast<int>(group * std::min(most_ranks, groups) / groups);
    }
  }
  return cast;
}

// For each rank, its actors' tasks one actor after another, and how many each has.
struct Deal {
  std::vector<std::vector<Task>> tasks;
  std::vector<std::vector<std::size_t>> counts;
};

Deal deal_tasks(const Scenario& scenario, const Cast& cast, bool ideally, int ranks) {
  const std::vector<TaskSpec>& specs = scenario.workload.tasks;
  std::vector<ActorId> owners;
  if (ideally) owners = place_ideally(specs, scenario.grid.speeds, scenario.order);
  for (std::size_t i = owners.size(); i < specs.size(); ++i) {
    owners.push_back(specs[i].home == no_home ? ledger_id(scenario.grid) : specs[i].home);
  }
  std::vector<std::size_t> next(cast.rank_of.size());
  for (const ActorId owner : owners) ++next.at(owner);

  Deal deal{std::vector<std::vector<Task>>(ranks), std::vector<std::vector<std::size_t>>(ranks)};
  std::vector<std::size_t> totals(ranks);
  for (std::size_t actor = 0; actor < next.size(); ++actor) {
    const int rank = cast.rank_of[actor];
    deal.counts[rank].push_back(next[actor]);
    totals[rank] += std::exchange(next[actor], totals[rank]);
  }
  for (int rank = 0; rank < ranks; ++rank) deal.tasks[rank].resize(totals[rank]);
  for (std::int32_t i = 0; i < std::ssize(specs); ++i) {
    deal.tasks[cast.rank_of[owners[i]]][next[owners[i]]++] = make_task(scenario, i);
  }
  return deal;
}

Duration heartbeat_for(World& world, const Scenario& scenario, const Timing& timing) {
  if (!scenario.faults.need_heartbeats()) return {};
  // A quicker one would take members for dead that are only far away, or late on a real machine.
  Duration floor = 8 * scenario.grid.longest_latency();
  for (const Link& link : scenario.grid.links.values) floor = std::max(floor, 8 * link.hold(1000));
  if (timing.clock == Clock::wall) {
    const Duration real = std::chrono::milliseconds{50} + 10 * typical_lateness(world).across_hosts;
    floor = std::max(floor, from_seconds(to_seconds(real) * timing.scale));
  }
  return world.broadcast(
      std::max(scenario.faults.heartbeat.value_or(2 * scenario.tuning.period), floor));
}

// Under `none`, heartbeats would then change nothing, yet be nearly all the work of a long run.
bool every_task_can_wait_for_its_home(const Scenario& scenario, const Roster& roster) {
  if (scenario.faults.mtbf && !scenario.faults.mttr) return false;
  for (PeId pe = 0; pe < scenario.grid.pes(); ++pe) {
    if (!roster.ends_present(pe)) return false;
  }
  return std::ranges::count(scenario.workload.tasks, no_home, &TaskSpec::home) == 0;
}

Time first_submit(const Workload& workload) {
  Time first = never;
  for (const TaskSpec& task : workload.tasks) first = std::min(first, task.submit);
  return first;
}

void collect_members(World& world, const std::deque<Member>& members, const Venue& venue,
                     History& history) {
  Result& result = history.result;
  for (const Member& member : members) {
    result.messages.push_back(member.messages());
    member.load_log().append_to(result.loads);
  }
  result.loads = world.gather(std::move(result.loads));
  result.incidents = world.gather(venue.incidents);
  std::ranges::stable_sort(result.incidents, {}, [](const Incident& one) {
    return std::pair{one.time, one.pe};
  });
  result.messages = world.gather(std::move(result.messages));
  std::ranges::sort(result.messages, {}, &MessageCounts::pe);
  for (const MessageCounts& counts : result.messages) result.traffic.messages += counts.sent;
  for (const Traffic& traffic : world.gather<Traffic>({venue.traffic})) result.traffic.add(traffic);
  for (const RoundingError& rounding : world.gather<RoundingError>({venue.rounding}))
    history.rounding.add(rounding);
  const auto events = world.gather<std::int64_t>({history.events});
  history.events = std::accumulate(events.begin(), events.end(), std::int64_t{});
}

}  // namespace

void check_policy(const World& world, const Scenario& scenario, std::string_view policy,
                  Clock clock) {
  if (policy == ideal_policy && (scenario.faults.mtbf || !scenario.faults.changes.empty())) {
    throw bad_input(
        "`ideal` places all tasks beforehand, on a grid that does not change.\nLeave out it or the "
        "events.");
  }
  if (clock != Clock::wall) return;

  const Grid& grid = scenario.grid;
  if (grid.pes() != world.size()) {
    throw wrong_rank_count(world, fmt::format("grid {} has {} PEs", grid.describe(), grid.pes()),
                           grid.pes());
  }
  if (policy == ideal_policy)
    throw bad_input(
        "`ideal` sees everything and pays nothing, which no real rank can.\nAdd `--clock "
        "virtual`.");
  for (const TaskSpec& task : scenario.workload.tasks) {
    if (task.bytes > limits::message_bytes) {
      throw bad_input(
          "a task of {} bytes is past the 1 GiB that real ranks move.\nAdd `--clock virtual`.",
          task.bytes);
    }
  }
}

History simulate(World& world, const Scenario& scenario, std::string_view policy, Timing timing) {
  const Grid& grid = scenario.grid;
  const auto [name, make_policy] = policies().find(policy);
  const bool ideally = name == ideal_policy;
  check_policy(world, scenario, name, timing.clock);
  Interconnect interconnect(scenario);
  const int most_ranks = timing.shared ? useful_virtual_ranks(world) : 1;
  Cast cast = timing.clock == Clock::wall ? cast_on_real_ranks(scenario)
                                          : cast_virtually(scenario, interconnect, most_ranks);
  cast.rank_of.push_back(0);
  timing.origin = world.broadcast(first_submit(scenario.workload));

  Deal deal = world.is_root() ? deal_tasks(scenario, cast, ideally, world.size()) : Deal{};
  std::vector<Task> tasks = world.scatter(std::move(deal.tasks));
  const std::vector<std::size_t> counts = world.scatter(std::move(deal.counts));

  constexpr std::size_t samples_in_all = 1 << 18;
  const Roster roster(scenario, timing.origin);
  Venue venue{scenario,
              roster,
              interconnect,
              make_policy,
              heartbeat_for(world, scenario, timing),
              std::clamp<std::size_t>(samples_in_all / grid.pes(), 4, 256)};
  venue.tasks_stay_home = venue.guarded() && name == baseline_policy;
  if (venue.tasks_stay_home && !scenario.faults.heartbeat &&
      world.broadcast(every_task_can_wait_for_its_home(scenario, roster))) {
    venue.members_watch = false;
    venue.make_policy = make_passive;
  }
  std::deque<Member> members;
  std::optional<Ledger> ledger;
  cast.actors.resize(cast.rank_of.size());
  std::span<Task> rest(tasks);
  for (ActorId id = 0; id < std::ssize(cast.actors); ++id) {
    if (cast.rank_of[id] != world.rank()) continue;
    const std::span<Task> own = rest.first(counts[members.size()]);
    rest = rest.subspan(own.size());
    if (!std::ranges::is_sorted(own, {}, &Task::submit))
      std::ranges::stable_sort(own, {}, &Task::submit);
    cast.actors[id] = id == ledger_id(grid) ? static_cast<Actor*>(&ledger.emplace(venue, own))
                                            : &members.emplace_back(venue, id, own);
  }

  const Outcome outcome = run_actors(world, cast, timing);
  History history{.result = {.policy = name,
                             .timing = timing,
                             .ranks_used = cast.ranks_used(),
                             .wall = outcome.wall,
                             .heartbeat = venue.heartbeat},
                  .events = outcome.events};
  world.together([&] {
    if (!ledger) return;
    history.result.completions = ledger->take_completions();
    history.result.duplicates = ledger->duplicates();
  });
  collect_members(world, members, venue, history);
  if (ideally) count_ideal_moves(scenario, history.result);
  return history;
}

}  // namespace gridcube::balance
