#include "reserve/demand_list.hpp"

#include <algorithm>
#include <cmath>

#include "gridcube/core/distribution.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::reserve {
namespace {

Trace generate_jobs(const DemandSource& source, std::int32_t nodes) {
  const Distribution gap{Distribution::Shape::exponential, 1};
  Random random(source.seed, Stream::sizes);
  Trace trace;
  admit_jobs(source.jobs);
  trace.jobs.resize(source.jobs);
  Time now{};
  for (std::size_t i = 0; Job & job : trace.jobs) {
    job = {.id = std::to_string(i++),
           .submit = now,
           .run = std::max(from_seconds(source.run_time.draw(random)), Duration{1})};
    job.limit = from_seconds(to_seconds(job.run) * (1 + 2 * random.uniform()));
    job.width = std::llround(std::clamp<double>(source.width.draw(random), 1, nodes));
    now += from_seconds(gap.draw(random));
  }
  return trace;
}

// Turns the jobs' computations into run time.
void time_computations(Trace& trace, double speed) {
  std::int64_t timed = 0;
  for (Job& job : trace.jobs) {
    if (job.computation.total <= 0) continue;
    const double run_s = to_seconds(job.run) + job.computation.critical / speed;
    job.run = std::max(from_seconds(run_s), Duration{1});
    ++timed;
  }
  note_count(trace.notes, fmt::format("jobs timed at the --speed of {:g} flop/s a node", speed),
             timed);
}

// The most nodes that the jobs held at once on the real machine, if they clearly did not fit in
// `nodes`. Jobs also seem to overlap for a moment as one ends, and for an hour as clocks go back.
std::optional<std::int64_t> recorded_overuse(const Trace& trace, std::int64_t nodes) {
  std::vector<std::pair<Time, std::int64_t>> changes;
  double node_seconds = 0;
  for (const Job& job : trace.jobs) {
    if (job.start == never || job.width > nodes) continue;
    changes.emplace_back(job.start, job.width);
    changes.emplace_back(job.start + job.run, -job.width);
    node_seconds += to_seconds(job.run) * static_cast<double>(job.width);
  }
  std::ranges::sort(changes);
  std::int64_t held = 0;
  std::int64_t most = 0;
  double excess = 0;
  Time before{};
  for (const auto& [time, change] : changes) {
    if (held > nodes) excess += to_seconds(time - before) * static_cast<double>(held - nodes);
    before = time;
    held += change;
    most = std::max(most, held);
  }
  constexpr double tolerated_share = 0.01;
  return excess > tolerated_share * node_seconds ? std::optional{most} : std::nullopt;
}

// Jobs that shared a node would queue for it here, unless the user has said what to count.
void check_recorded_use(Trace& trace, std::string_view name, std::int64_t nodes, bool unit_given) {
  const auto most = recorded_overuse(trace, nodes);
  if (!most) return;
  if (!unit_given) {
    throw bad_input(
        "the recorded schedule of {} needs {} nodes of {}, so its jobs shared nodes, or ran on a "
        "larger machine.\nCount CPUs with --unit cpus and their number as --nodes, or give each "
        "job whole nodes all the same with --unit nodes.",
        name, *most, nodes);
  }
  trace.notes.push_back(fmt::format(
      "the recorded schedule needs a machine of {}, and this one has {}", *most, nodes));
}

DemandList from_trace(Trace trace, std::int32_t nodes) {
  // By submit time and then id, in which a shorter number is a smaller one.
  const auto turn = [](const Job& job) {
    return std::tuple{job.submit, job.id.size(), std::string_view(job.id)};
  };
  if (!std::ranges::is_sorted(trace.jobs, {}, turn)) std::ranges::stable_sort(trace.jobs, {}, turn);
  DemandList list{.nodes = nodes,
                  .skipped = std::move(trace.skipped),
                  .checksum = trace.checksum,
                  .notes = std::move(trace.notes),
                  .complete_from = trace.complete_from};
  list.demands.reserve(trace.jobs.size());
  DurationSum recorded;
  double with_wait = 0;
  std::int64_t without_limit = 0;
  std::int64_t past_limit = 0;
  for (Job& job : trace.jobs) {
    if (job.width > nodes) {
      ++list.skipped["more nodes than the machine"];
      continue;
    }
    const Duration limit = job.limit.value_or(job.run);
    list.demands.push_back({job.submit,
                            {job.submit},
                            limit,
                            std::min(job.run, limit),
                            static_cast<std::int32_t>(job.width)});
    list.ids.push_back(std::move(job.id));
    list.users.push_back(std::move(job.user));
    recorded += job.wait.value_or(Duration{});
    with_wait += job.wait ? 1 : 0;
    without_limit += job.limit ? 0 : 1;
    past_limit += job.run > limit ? 1 : 0;
  }
  if (with_wait > 0) list.recorded_mean_wait_s = recorded.seconds() / with_wait;
  note_count(list.notes, "jobs without a time limit, which ask for their run time", without_limit);
  note_count(list.notes, "jobs ended early at their time limit", past_limit);
  return list;
}

void rescale_to_load(DemandList& list, double load) {
  double node_seconds = 0;
  for (const Demand& demand : list.demands) {
    if (demand.submit >= list.complete_from) node_seconds += to_seconds(demand.run) * demand.nodes;
  }
  list.complete_from =
      rescale_arrivals(list.demands, node_seconds / list.nodes / load, list.complete_from);
  for (Demand& demand : list.demands) demand.window.earliest = demand.submit;
  list.recorded_mean_wait_s.reset();
}

}  // namespace

DemandSource::DemandSource(const Settings& point)
    : trace_file(point.find(parameter::workload, std::identity{})),
      request_file(point.find(parameter::requests, std::identity{})),
      nodes(point.find(parameter::nodes, whole_in(1, limits::nodes))),
      load(point.find(parameter::load, parse_positive)),
      trace(read_trace_options(point)),
      unit_is_given(point.has(trace_unit)),
      limit(point.find(parameter::limit, whole_in(1, limits::tasks)).value_or(unlimited)),
      speed(point.get(parameter::speed, parse_speed)),
      speed_is_given(point.has(parameter::speed)),
      jobs(point.get(parameter::jobs, whole_in(1, limits::tasks))),
      run_time(point.get(parameter::run_time, distribution_of([](std::string_view text) {
                           return to_seconds(parse_duration(text));
                         }))),
      width(point.get(parameter::width, distribution_of(parse_positive))),
      seed(point.seed()) {}

DemandList read_demands(const DemandSource& source, std::int32_t default_nodes) {
  if (source.request_file) {
    if (!source.nodes && default_nodes == 0)
      throw bad_input("a request table does not give the machine's size.\nAdd --nodes.");
    return read_requests(*source.request_file,
                         static_cast<std::int32_t>(source.nodes.value_or(default_nodes)));
  }

  const bool generated = !source.trace_file;
  Trace trace =
      generated ? Trace{.nodes = 64} : read_trace(*source.trace_file, source.trace, source.limit);
  const std::string name = source.trace_file.value_or("the workload");
  if (!generated) refuse_if_empty(name, trace.jobs.size(), trace.skipped);
  const auto computes = [](const Job& job) { return job.computation.total > 0; };
  if (source.speed_is_given && std::ranges::none_of(trace.jobs, computes))
    throw bad_input(
        "--speed: only Batsim's compute profiles depend on it, and there are none.\nLeave it out.");
  const std::int64_t size = source.nodes.value_or(default_nodes > 0 ? default_nodes : trace.nodes);
  if (size < 1 || size > limits::nodes)
    throw bad_input("{} does not give the machine's size.\nAdd --nodes.", name);
  if (generated) trace = generate_jobs(source, static_cast<std::int32_t>(size));

  const std::int64_t narrowest = std::ranges::min(trace.jobs, {}, &Job::width).width;
  if (narrowest > size)
    throw bad_input("every job of {} is wider than the {} nodes.\nUse --nodes {} or more.", name,
                    size, narrowest);
  time_computations(trace, source.speed);
  check_recorded_use(trace, name, size, source.unit_is_given);
  DemandList list = from_trace(std::move(trace), static_cast<std::int32_t>(size));
  constexpr double generated_load = 0.7;
  if (source.load || (generated && list.demands.size() > 1))
    rescale_to_load(list, source.load.value_or(generated_load));
  return list;
}

void reserve_share(std::span<Demand> demands, double share, Duration notice, double flexibility,
                   std::uint64_t seed) {
  Random random(seed, Stream::homes);
  for (Demand& demand : demands) {
    if (random.uniform() >= share) continue;
    const Time earliest = std::min(demand.submit + notice, end_of_time);
    const double slack_s =
        std::min((flexibility - 1) * to_seconds(demand.limit), to_seconds(end_of_time - earliest));
    demand.window = {earliest, earliest + from_seconds(slack_s)};
    demand.reserved = demand.falls_back = true;
  }
}

}  // namespace gridcube::reserve
