#include "gridcube/workload/workload.hpp"

#include <algorithm>
#include <boost/random/discrete_distribution.hpp>
#include <cmath>
#include <unordered_map>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "gridcube/workload/trace.hpp"
#include "workload/task_table.hpp"
#include "workload/trace_formats.hpp"

namespace gridcube {
namespace {

// Generated arrivals offer this much where the user names no load.
constexpr double default_load = 0.8;

Workload generate(const WorkloadSource& source, std::uint64_t seed) {
  Random sizes(seed, Stream::sizes);
  Random arrivals(seed, Stream::arrivals);
  const Distribution gap{Distribution::Shape::exponential, 1};
  const double burst = source.arrivals.kind == Arrivals::Kind::bursty ? source.arrivals.burst : 1;

  Workload workload;
  admit_tasks(std::min(source.tasks, source.limit));
  workload.tasks.resize(std::min(source.tasks, source.limit));
  Time now{};
  for (TaskSpec& task : workload.tasks) {
    task = {now, source.instructions.draw(sizes), unknown_bytes};
    if (source.arrivals.kind != Arrivals::Kind::batch && arrivals.uniform() * burst < 1) {
      now += from_seconds(gap.draw(arrivals));
    }
  }
  return workload;
}

// Owners are dealt to PEs in order of appearance, and spread out where PEs outnumber them.
void home_by_owner(Workload& workload, const Trace& trace, std::string Job::*owner,
                   std::int64_t pes) {
  std::unordered_map<std::string, std::int64_t> order;
  for (const Job& job : trace.jobs) {
    if (!(job.*owner).empty()) order.try_emplace(job.*owner, std::ssize(order));
  }
  const std::int64_t slots = std::min(std::ssize(order), pes);
  for (std::size_t i = 0; i < trace.jobs.size(); ++i) {
    const auto found = order.find(trace.jobs[i].*owner);
    if (found == order.end()) continue;
    workload.tasks[i].home = static_cast<std::int32_t>(found->second % slots * pes / slots);
  }
}

Workload from_trace(const Trace& trace, std::optional<Homes> homes, Capacity capacity) {
  Workload workload{.skipped = trace.skipped, .checksum = trace.checksum, .notes = trace.notes};
  const double mean_speed = capacity.total_speed / capacity.pes;
  for (const Job& job : trace.jobs) {
    if (job.computation.total > mean_speed * limits::seconds) {
      throw bad_input(
          "job {} has {:.3g} flop to do, and PEs of speed {:.3g} would never finish it.\nGive "
          "their flop/s, as in --speed 1G.",
          quote(job.id), job.computation.total, mean_speed);
    }
    const double work = to_seconds(job.run) * static_cast<double>(job.processors) * mean_speed +
                        job.computation.total;
    workload.tasks.push_back({job.submit, work, unknown_bytes});
    workload.ids.push_back(job.id);
  }
  const bool several_sites =
      std::ranges::adjacent_find(trace.jobs, std::not_equal_to{}, &Job::site) != trace.jobs.end();
  const bool by_site = homes ? homes->kind == Homes::Kind::site : several_sites;
  home_by_owner(workload, trace, by_site ? &Job::site : &Job::user, capacity.pes);
  return workload;
}

void draw_homes(Workload& workload, Homes homes, std::int32_t pes, std::uint64_t seed) {
  Random random(seed, Stream::homes);
  const auto assign = [&](auto home) {
    for (TaskSpec& task : workload.tasks) task.home = home();
  };
  if (homes.kind == Homes::Kind::even) assign([&] { return random.below(pes); });
  if (homes.kind == Homes::Kind::one) assign([] { return 0; });
  if (homes.kind == Homes::Kind::root) assign([] { return no_home; });
  if (homes.kind == Homes::Kind::skewed) {
    std::vector<double> weights(pes);
    for (std::int32_t pe = 0; pe < pes; ++pe) weights[pe] = std::pow(pe + 1, -homes.skew);
    const boost::random::discrete_distribution<std::int32_t> zipf(weights);
    assign([&] { return zipf(random); });
  }
}

void rescale_to_load(Workload& workload, double load, Capacity capacity, Time from) {
  double instructions = 0;
  for (const TaskSpec& task : workload.tasks) {
    if (task.submit >= from) instructions += task.instructions;
  }
  rescale_arrivals(workload.tasks, instructions / capacity.total_speed / load, from);
}

// `name` or `name(number)`, where only the kind `with_argument` takes one.
template <class Choice, std::size_t count>
Choice parse_choice(std::string_view text, const std::array<std::string_view, count>& names,
                    typename Choice::Kind with_argument) {
  const Call call = parse_call(text);
  const auto kind = one_of<typename Choice::Kind>(names)(call.name);
  if (call.arguments.empty()) return {kind};
  if (kind != with_argument || call.arguments.size() > 1) {
    throw bad_input("{} has too many arguments.", quote(text));
  }
  return {kind, parse_positive(call.arguments[0])};
}

}  // namespace

Arrivals parse_arrivals(std::string_view text) {
  return parse_choice<Arrivals>(text,
                                std::to_array<std::string_view>({"batch", "poisson", "bursty"}),
                                Arrivals::Kind::bursty);
}

Homes parse_homes(std::string_view text) {
  return parse_choice<Homes>(
      text, std::to_array<std::string_view>({"even", "skewed", "one", "root", "site", "user"}),
      Homes::Kind::skewed);
}

Workload make_workload(const WorkloadSource& source, Capacity capacity, std::uint64_t seed) {
  const bool trace = source.file && is_trace(*source.file);
  if (!trace && source.homes && source.homes->kind >= Homes::Kind::site) {
    throw bad_input("only a trace has sites and users.\nUse --homes even, skewed, one or root.");
  }
  Workload workload;
  Time complete_from{};
  if (trace) {
    const Trace jobs = read_trace(*source.file, source.trace, source.limit);
    workload = from_trace(jobs, source.homes, capacity);
    complete_from = jobs.complete_from;
  } else if (source.file) {
    refuse_sacct_options(*source.file, source.trace);
    workload = read_task_table(*source.file, source.limit, source.homes ? INT32_MAX : capacity.pes);
  } else {
    workload = generate(source, seed);
  }
  refuse_if_empty(source.file.value_or("the workload").string(), workload.tasks.size(),
                  workload.skipped);

  Random bytes(seed, Stream::bytes);
  for (TaskSpec& task : workload.tasks) {
    if (task.bytes == unknown_bytes) task.bytes = task_bytes(source.bytes.draw(bytes));
  }
  if (source.homes || !source.file) {
    draw_homes(workload, source.homes.value_or(Homes{}), capacity.pes, seed);
  }
  const bool spread = !source.file && workload.tasks.back().submit > Time{};
  if (source.load || spread)
    rescale_to_load(workload, source.load.value_or(default_load), capacity, complete_from);
  return workload;
}

}  // namespace gridcube
