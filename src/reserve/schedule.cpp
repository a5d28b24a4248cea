#include "gridcube/reserve/schedule.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "reserve/config.hpp"

namespace gridcube::reserve {
namespace {

double parse_flexibility(std::string_view text) {
  const double flexibility = lower_case(text) == "inf" ? limits::seconds * 1e9 : parse_number(text);
  if (flexibility < 1)
    throw bad_input("{} is below 1, which is a rigid reservation.\nUse 1 or more.", quote(text));
  return flexibility;
}

Facility read_facility(const Settings& point) {
  Facility facility{0,
                    point.get(parameter::policy, one_of<Discipline>(discipline_names)),
                    {point.get(parameter::placement, one_of<Placement>(placement_names)),
                     !point.flag(parameter::no_shift),
                     point.get(parameter::search_steps, whole_in(0, INT32_MAX))},
                    std::nullopt,
                    point.seed()};
  if (const auto mtbf = point.find(parameter::mtbf, parse_positive_duration)) {
    facility.reliability = {*mtbf, point.get(parameter::mttr, parse_positive_duration)};
  }
  return facility;
}

Config read_config(const Settings& point) {
  return {
      DemandSource(point),
      read_facility(point),
      {point.get(parameter::reserved, parse_share), point.get(parameter::notice, parse_duration),
       point.get(parameter::flexibility, parse_flexibility)},
      point.get(parameter::clock, one_of<Clock>(clock_names)),
      point.find(parameter::time_scale, parse_positive)};
}

Unused unused_by_schedule(const Settings& point) {
  using namespace parameter;
  Unused unused;
  if (point.has(requests) || point.has(workload))
    unused.refuse({&jobs, &run_time, &width}, "this is for generated jobs.");
  if (!point.has(workload))
    unused.refuse({&trace_columns, &trace_unit, &trace_partition, &speed},
                  "this is for the trace of --workload.");
  if (point.has(requests)) {
    unused.refuse({&workload, &limit, &load, &reserved, &notice, &flexibility},
                  "a request table says for itself what is asked.");
  } else if (point.get(reserved, parse_share) == 0) {
    unused.add({&notice, &flexibility, &placement, &no_shift, &search_steps},
               "no job reserves without --reserved.");
  }
  if (!point.has(workload)) unused.add({&limit}, "this is for the trace of --workload.");
  if (!point.has(mtbf)) unused.refuse({&mttr}, "no node fails without --mtbf.");
  if (point.get(parameter::clock, one_of<Clock>(clock_names)) != Clock::wall)
    unused.add({&time_scale}, "it is for the wall clock.");
  return unused;
}

Sweep::Job prepare_schedule(World& world, const Settings& point) {
  return [&world, config = read_config(point)](const RunSink& sink) {
    const Result result = run(world, config);
    if (world.is_root()) sink(to_run(world, config, result));
  };
}

Sweep plan_schedule(const Settings& options) {
  return {options.sweep(parameters()), unused_by_schedule, prepare_schedule};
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

const Subject& subject() {
  static const Subject schedule{"schedule", RunKind::schedule, parameters(),
                                nullptr,    &parameter::clock, plan_schedule};
  return schedule;
}

}  // namespace gridcube::reserve
