#include "network/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "network/verdict.hpp"

namespace gridcube::network {
namespace {

class SiteNames {
 public:
  explicit SiteNames(const Profile& profile)
      : sites_{{Profile::computing, {0, "compute"}},
               {Profile::idling, {0, "idle"}},
               {Profile::the_end, {0, "the end"}}} {
    for (const Profile::Site& site : profile.sites) sites_[site.id] = site;
  }

  const Profile::Site& operator[](SiteId id) const { return sites_.at(id); }

 private:
  std::map<SiteId, Profile::Site> sites_;
};

// The longest first.
Table call_table(const Profile& profile, double scale) {
  std::vector<Profile::Call> calls = profile.calls;
  std::ranges::stable_sort(calls, std::greater{}, &Profile::Call::time_s);
  std::map<SiteId, Duration> critical;
  for (const Profile::Stretch& stretch : profile.critical_path)
    critical[stretch.site] += stretch.times[Cause::compute];
  const SiteNames names(profile);
  // The sums depend in their last bits on how many processes shared the run.
  const auto seconds = [&](const char* name, auto field) {
    return column_of(name, "s", calls, [&](const Profile::Call& call) {
      return scale * std::round(std::invoke(field, call) * 1e9) / 1e9;
    });
  };
  return {
      "calls",
      {column_of("call", "", calls, [&](const auto& call) { return names[call.site].call; }),
       column_of("site", "", calls, [&](const auto& call) { return names[call.site].place; }),
       column_of("count", "", calls, &Profile::Call::count),
       column_of("bytes", "B", calls, &Profile::Call::bytes),
       seconds("time_s", &Profile::Call::time_s), seconds("waiting_s", &Profile::Call::waiting_s),
       seconds("compute_before_s", &Profile::Call::compute_s),
       seconds("critical_compute_s",
               [&](const Profile::Call& call) { return to_seconds(critical[call.site]); })}};
}

constexpr std::size_t most_listed_stretches = 5000;

// Stretches in a row, as one that has the rank with the longest work.
Profile::Stretch joined(std::span<const Profile::Stretch> stretches) {
  Profile::Stretch whole{std::ranges::max(stretches, {}, [](const Profile::Stretch& stretch) {
                           return stretch.times[Cause::compute];
                         }).rank};
  for (const Profile::Stretch& stretch : stretches) whole.times += stretch.times;
  return whole;
}

Table path_table(std::span<const Profile::Stretch> path, double scale) {
  struct Row {
    Rank rank;
    Time start;
    Time finish;
    Cause cause;
  };
  std::vector<Row> rows;
  Time now{};
  const std::size_t together = (path.size() - 1) / most_listed_stretches + 1;
  for (std::size_t first = 0; first < path.size(); first += together) {
    const Profile::Stretch stretch =
        joined(path.subspan(first, std::min(together, path.size() - first)));
    using enum Cause;
    for (const Cause cause :
         {overhead, latency, contention, bandwidth, transfer, memory, idle, compute}) {
      if (stretch.times[cause] == Duration{}) continue;
      if (rows.empty() || rows.back().rank != stretch.rank || rows.back().cause != cause)
        rows.push_back({stretch.rank, now, now, cause});
      rows.back().finish = now += stretch.times[cause];
    }
  }
  return {"critical_path",
          {column_of("rank", "", rows, &Row::rank),
           column_of("start_s", "s", rows,
                     [&](const Row& row) { return scale * to_seconds(row.start); }),
           column_of("finish_s", "s", rows,
                     [&](const Row& row) { return scale * to_seconds(row.finish); }),
           column_of("kind", "", rows,
                     [](const Row& row) { return name_of(row.cause, cause_names); })}};
}

Table traffic_table(const Profile& profile) {
  const auto blocks = std::llround(std::sqrt(profile.traffic_bytes.size()));
  Integers cells;
  for (std::int64_t cell = 0; cell < blocks * blocks; ++cell) {
    if (profile.traffic_bytes[cell] > 0) cells.push_back(cell);
  }
  return {"traffic",
          {column_of("from", "", cells,
                     [&](std::int64_t cell) { return cell / blocks * profile.ranks_per_block; }),
           column_of("to", "", cells,
                     [&](std::int64_t cell) { return cell % blocks * profile.ranks_per_block; }),
           column_of("bytes", "B", cells,
                     [&](std::int64_t cell) { return profile.traffic_bytes[cell]; })}};
}

template <class Row>
Column time_column(const char* name, const std::vector<Row>& rows, Time Row::*time) {
  return column_of(name, "s", rows, [&](const Row& row) { return to_seconds(row.*time); });
}

void add_timeline(Run& run, const Profile& profile) {
  const SiteNames names(profile);
  using State = Profile::State;
  using Delivery = Profile::Delivery;
  run.tables.push_back({"timeline",
                        {column_of("rank", "", profile.states, &State::rank),
                         time_column("start_s", profile.states, &State::start),
                         time_column("finish_s", profile.states, &State::finish),
                         column_of("state", "", profile.states,
                                   [&](const State& state) { return names[state.site].call; })}});
  run.tables.push_back({"messages",
                        {column_of("from", "", profile.deliveries, &Delivery::from),
                         column_of("to", "", profile.deliveries, &Delivery::to),
                         time_column("sent_s", profile.deliveries, &Delivery::sent),
                         time_column("received_s", profile.deliveries, &Delivery::received),
                         column_of("bytes", "B", profile.deliveries, &Delivery::bytes)}});
}

Value ratio(double part, double whole) { return whole > 0 ? Value{part / whole} : Value{}; }

}  // namespace

Profiling read_profiling(const Settings& point) {
  if (!point.flag(no_diagnosis_parameter))
    return point.flag(timeline_parameter) ? Profiling::with_timeline : Profiling::on;
  for (const Parameter* part : {&what_if_parameter, &timeline_parameter}) {
    if (point.flag(*part)) point.refuse(*part, "it is a part of the diagnosis, which is skipped.");
  }
  return Profiling::off;
}

TimeParts::TimeParts(const Execution& execution)
    : ideal_s(to_seconds(execution.profile->ideal_time)), time_s(to_seconds(execution.time)) {
  const std::vector<Duration>& compute = execution.profile->compute;
  DurationSum sum;
  for (const Duration own : compute) sum += own;
  mean_compute_s = sum.seconds() / static_cast<double>(compute.size());
  most_compute_s = to_seconds(std::ranges::max(compute));
}

void add_diagnosis(Run& run, const Job& job, const Execution& execution, double scale) {
  if (!execution.profile) return;
  const Profile& profile = *execution.profile;
  const TimeParts parts(execution);
  // Waiting for a core would pass for the program's imbalance.
  const bool is_crowded = shares_cores(run.summary);
  const Verdict verdict = is_crowded ? Verdict{"oversubscription",
                                               "These ranks share cores, so their times say "
                                               "nothing of how the program scales."}
                                     : judge(job, execution, run.summary);
  const auto efficiency = [&](double part, double whole) {
    return is_crowded ? Value{} : ratio(part, whole);
  };
  run.summary.set("mean_compute_s", scale * parts.mean_compute_s)
      .set("max_compute_s", scale * parts.most_compute_s)
      .set("ideal_time_s", scale * parts.ideal_s)
      .set("load_balance", efficiency(parts.mean_compute_s, parts.most_compute_s))
      .set("serialization_efficiency", efficiency(parts.most_compute_s, parts.ideal_s))
      .set("transfer_efficiency", efficiency(parts.ideal_s, parts.time_s))
      .set("parallel_efficiency", efficiency(parts.mean_compute_s, parts.time_s))
      .set("limited_by", verdict.limit)
      .set("verdict", verdict.sentences);
  run.provenance.set("diagnosed_s", scale * parts.time_s)
      .set("critical_path_is_merged",
           profile.path_is_merged || profile.critical_path.size() > most_listed_stretches)
      .set("ranks_per_traffic_block", profile.ranks_per_block);
  run.tables.insert(run.tables.end(),
                    {call_table(profile, scale), path_table(profile.critical_path, scale),
                     traffic_table(profile)});
  if (job.profiling == Profiling::with_timeline) add_timeline(run, profile);
}

Record ask_what_if(const Job& job, const std::function<double(const Job&)>& time_s_of) {
  const auto time_s_with = [&](double latency_factor, double bandwidth_factor) {
    Platform platform = job.platform;
    platform.latency_factor = latency_factor;
    platform.bandwidth_factor = bandwidth_factor;
    return time_s_of({platform, job.topology, job.clock, job.ranks, job.ranks_per_node});
  };
  Record times;
  times.set("what_if_bandwidth_s", time_s_with(1, 2));
  return times.set("what_if_latency_s", time_s_with(0.5, 1));
}

void add_what_if(Record& summary, const Record& times) {
  if (times.fields().empty()) return;
  // To run it, one would have to know which work could move where.
  const double imbalance_s = summary.number("max_compute_s") - summary.number("mean_compute_s");
  summary.include(times).set("what_if_balance_s", summary.number("time_s") - imbalance_s);
}

}  // namespace gridcube::network
