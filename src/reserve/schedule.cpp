#include "gridcube/reserve/schedule.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/runtime/stop_request.hpp"
#include "reserve/enactment.hpp"
#include "reserve/schedule_summary.hpp"

namespace gridcube::reserve {
namespace {

double parse_flexibility(std::string_view text) {
  const double flexibility = lower_case(text) == "inf" ? limits::seconds * 1e9 : parse_number(text);
  if (flexibility < 1)
    throw bad_input("{} is below 1, which is a rigid reservation.\nUse 1 or more.", quote(text));
  return flexibility;
}

Facility read_facility(const Settings& point, std::int32_t nodes) {
  Facility facility{nodes,
                    point.get(parameter::policy, one_of<Discipline>(discipline_names)),
                    {point.get(parameter::placement, one_of<Placement>(placement_names)),
                     !point.flag(parameter::no_shift),
                     point.get(parameter::search_steps, whole_in(0, INT32_MAX))},
                    std::nullopt,
                    point.seed()};
  if (const auto mtbf = point.find(parameter::mtbf, parse_positive_duration)) {
    facility.reliability = {*mtbf, point.get(parameter::mttr, parse_positive_duration)};
  } else {
    point.refuse(parameter::mttr, "no node fails without --mtbf.");
  }
  return facility;
}

struct Reserving {
  explicit Reserving(const Settings& point)
      : share(point.get(parameter::reserved, parse_share)),
        notice(point.get(parameter::notice, parse_duration)),
        flexibility(point.get(parameter::flexibility, parse_flexibility)) {}

  double share;
  Duration notice;
  double flexibility;
};

// So that a slip in the last point of a sweep does not waste the others.
void check_options(const Settings& point) {
  point.get(parameter::clock, one_of<Clock>(clock_names));
  point.find(parameter::time_scale, parse_positive);
  std::ignore = std::tuple{read_facility(point, 1), Reserving(point), DemandSource(point)};
}

// What rank 0 works out on the virtual clock.
struct Plan {
  DemandList list;
  std::vector<Fate> fates;
  Record settings;
  Duration wall{};
};

Plan make_plan(const Settings& point, std::int32_t default_nodes) {
  Plan plan{read_demands(point, default_nodes)};
  const Facility facility = read_facility(point, plan.list.nodes);
  const auto [share, notice, flexibility] = Reserving(point);
  plan.settings.set("policy", name_of(facility.discipline, discipline_names))
      .set("placement", name_of(facility.rules.placement, placement_names))
      .set("shifting", facility.rules.shifts);
  if (share > 0) {
    const Record without =
        summarise_schedule(plan.list, schedule_demands(plan.list.demands, facility));
    plan.settings.set("reserved", share)
        .set("notice_s", to_seconds(notice))
        .set("flexibility", flexibility);
    for (const char* key : {"mean_wait_s", "mean_bounded_slowdown", "utilization"})
      plan.settings.set(fmt::format("unreserved_{}", key), without[key]);
    reserve_share(plan.list.demands, share, notice, flexibility, facility.seed);
  }
  const Duration started = real_now();
  plan.fates = schedule_demands(plan.list.demands, facility);
  plan.wall = real_now() - started;
  return plan;
}

// Each job starts about one message late, and hands that on to those that follow it.
Timing wall_timing(World& world, const Plan& plan, const Settings& point) {
  if (plan.list.nodes != world.size())
    throw wrong_rank_count(world, fmt::format("the machine has {} nodes", plan.list.nodes),
                           plan.list.nodes);
  const Record planned = summarise_schedule(plan.list, plan.fates);
  const double span_s = planned.number("makespan_s");
  Timing timing{Clock::wall, std::ranges::min(plan.list.demands, {}, &Demand::submit).submit};
  if (const auto scale = point.find(parameter::time_scale, parse_positive)) {
    timing.scale = *scale;
  } else if (span_s > 0) {
    DurationSum runs;
    for (const Demand& demand : plan.list.demands) runs += demand.run;
    const Lateness late = typical_lateness(world);
    const double delay_s = to_seconds(4 * late.on_host + 2 * late.across_hosts);
    timing.scale = settle_time_scale(
        planned_distortion * runs.seconds() / planned.number("jobs") / delay_s, span_s);
  }
  return timing;
}

double mean_delay_s(std::span<const Fate> planned, std::span<const Fate> measured) {
  DurationSum delays;
  for (std::size_t job = 0; job < planned.size(); ++job)
    delays += measured[job].start - planned[job].start;
  return delays.seconds() / static_cast<double>(planned.size());
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static constexpr std::array all{&parameter::clock,
                                  &workload,
                                  &requests,
                                  &trace_columns,
                                  &trace_unit,
                                  &trace_partition,
                                  &limit,
                                  &nodes,
                                  &load,
                                  &speed,
                                  &jobs,
                                  &run_time,
                                  &width,
                                  &policy,
                                  &reserved,
                                  &notice,
                                  &flexibility,
                                  &placement,
                                  &no_shift,
                                  &search_steps,
                                  &mtbf,
                                  &mttr,
                                  &time_scale,
                                  &seed_parameter};
  return all;
}

void schedule(World& world, const Settings& options, const RunSink& sink) {
  const std::vector<Settings> points = options.sweep(parameters());
  std::ranges::for_each(points, check_options);
  for (const Settings& point : points) {
    throw_if_stop_requested();
    const Clock clock = point.get(parameter::clock, one_of<Clock>(clock_names));
    const bool wall = clock == Clock::wall;
    Plan plan = world.is_root()
                    ? make_plan(point, wall && !point.has(parameter::workload) ? world.size() : 0)
                    : Plan{};
    if (wall) {
      const Timing timing =
          world.broadcast(world.is_root() ? wall_timing(world, plan, point) : Timing{});
      const std::vector<Fate> planned = plan.fates;
      plan.wall = enact(world, plan.fates, timing).wall;
      plan.settings.set("time_scale", timing.scale)
          .set("mean_start_delay_s", mean_delay_s(planned, plan.fates));
    }
    if (!world.is_root()) continue;

    Run run = label_run(world, clock, wall ? world.size() : 1, point.seed(), plan.wall);
    run.summary.set("work", wall ? "sleep" : "charged")
        .include(plan.settings)
        .include(summarise_schedule(plan.list, plan.fates));
    if (plan.list.checksum)
      run.provenance.set("workload_crc32", fmt::format("{:08x}", *plan.list.checksum));
    record_options(run.provenance, point, parameters());
    run.tables.push_back(job_table(plan.list, plan.fates));
    sink(std::move(run));
  }
}

}  // namespace gridcube::reserve
