#include "reserve/demand_list.hpp"

#include <algorithm>
#include <cmath>

#include "gridcube/core/distribution.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::reserve {
namespace {

Trace generate_jobs(const DemandSource& source, std::int32_t nodes, std::uint64_t seed) {
  const Distribution gap{Distribution::Shape::exponential, 1};
  Random random(seed, Stream::sizes);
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

DemandList from_trace(Trace trace, std::int32_t nodes) {
  // By submit time and then id, in which a shorter number is a smaller one.
  const auto turn = [](const Job& job) {
    return std::tuple{job.submit, job.id.size(), std::string_view(job.id)};
  };
  if (!std::ranges::is_sorted(trace.jobs, {}, turn)) std::ranges::stable_sort(trace.jobs, {}, turn);
  DemandList list{.nodes = nodes, .skipped = std::move(trace.skipped), .checksum = trace.checksum};
  list.demands.reserve(trace.jobs.size());
  DurationSum recorded;
  double with_wait = 0;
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
  }
  if (with_wait > 0) list.recorded_mean_wait_s = recorded.seconds() / with_wait;
  return list;
}

void rescale_to_load(DemandList& list, double load) {
  double node_seconds = 0;
  for (const Demand& demand : list.demands) node_seconds += to_seconds(demand.run) * demand.nodes;
  rescale_arrivals(list.demands, node_seconds / list.nodes / load);
  for (Demand& demand : list.demands) demand.window.earliest = demand.submit;
  list.recorded_mean_wait_s.reset();
}

}  // namespace

DemandSource::DemandSource(const Settings& point)
    : nodes(point.find(parameter::nodes, whole_in(1, limits::nodes))),
      load(point.find(parameter::load, parse_positive)),
      trace(read_trace_options(point)),
      limit(point.find(parameter::limit, whole_in(1, limits::tasks)).value_or(unlimited)),
      speed(point.get(parameter::speed, parse_speed)),
      jobs(point.get(parameter::jobs, whole_in(1, limits::tasks))),
      run_time(point.get(parameter::run_time, distribution_of([](std::string_view text) {
                           return to_seconds(parse_duration(text));
                         }))),
      width(point.get(parameter::width, distribution_of(parse_positive))) {}

DemandList read_demands(const Settings& point, std::int32_t default_nodes) {
  using namespace parameter;
  const DemandSource source(point);
  const auto refuse_all = [&](std::initializer_list<const Parameter*> unused,
                              std::string_view reason) {
    for (const Parameter* option : unused) point.refuse(*option, reason);
  };
  if (point.has(requests) || point.has(workload))
    refuse_all({&jobs, &run_time, &width}, "this is for generated jobs.");
  if (point.has(requests)) {
    refuse_all({&workload, &limit, &load, &reserved, &notice, &flexibility},
               "a request table says for itself what is asked.");
    if (!source.nodes && default_nodes == 0)
      throw bad_input("a request table does not give the machine's size.\nAdd --nodes.");
    return read_requests(point.text(requests),
                         static_cast<std::int32_t>(source.nodes.value_or(default_nodes)));
  }

  const bool generated = !point.has(workload);
  Trace trace =
      generated ? Trace{.nodes = 64} : read_trace(point.text(workload), source.trace, source.limit);
  const std::string name = generated ? "the workload" : point.text(workload);
  if (!generated) refuse_if_empty(name, trace.jobs.size(), trace.skipped);
  const std::int64_t size = source.nodes.value_or(default_nodes > 0 ? default_nodes : trace.nodes);
  if (size < 1 || size > limits::nodes)
    throw bad_input("{} does not give the machine's size.\nAdd --nodes.", name);
  if (generated) trace = generate_jobs(source, static_cast<std::int32_t>(size), point.seed());

  const std::int64_t narrowest = std::ranges::min(trace.jobs, {}, &Job::width).width;
  if (narrowest > size)
    throw bad_input("every job of {} is wider than the {} nodes.\nUse --nodes {} or more.", name,
                    size, narrowest);
  DemandList list = from_trace(std::move(trace), static_cast<std::int32_t>(size));
  constexpr double generated_load = 0.7;
  if (point.has(load) || (generated && list.demands.size() > 1))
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
