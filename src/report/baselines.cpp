#include "report/baselines.hpp"

#include <algorithm>
#include <map>

#include "gridcube/core/limits.hpp"
#include "gridcube/core/statistics.hpp"

namespace gridcube::report {
namespace {

TimedRun timed(const Record& run) {
  return {run.number("processes"), run.number("time_s"),
          run.has("drawn_speed") ? run.number("drawn_speed") : 1};
}

// The smallest count of which this run knows the time.
TimedRun smallest_known(const Record& run) {
  if (!run.has("baseline_s")) return timed(run);
  return {run.number("baseline_processes"), run.number("baseline_s"), timed(run).drawn_speed};
}

// A curve's times on its smallest count, at a drawn speed of 1.
class Baseline {
 public:
  explicit Baseline(const Runs& curve) {
    for (const StoredRun* run : curve)
      processes_ = std::min(processes_, smallest_known(run->attributes).processes);
    Numbers all_s;
    std::map<std::string, Numbers> by_seed_s;
    for (const StoredRun* run : curve) {
      const TimedRun known = smallest_known(run->attributes);
      if (known.processes != processes_) continue;
      all_s.push_back(known.time_s * known.drawn_speed);
      by_seed_s[run->attributes.text("seed")].push_back(all_s.back());
    }
    median_s_ = quantile(all_s, 0.5);
    for (const auto& [seed, times_s] : by_seed_s) median_by_seed_s_[seed] = quantile(times_s, 0.5);
  }

  double processes() const { return processes_; }

  // Runs are paired by their seeds where they can be.
  TimedRun of(const Record& run) const {
    if (run.number("processes") == processes_) return timed(run);
    const auto paired = median_by_seed_s_.find(run.text("seed"));
    return {processes_, paired != median_by_seed_s_.end() ? paired->second : median_s_};
  }

 private:
  double processes_ = limits::nodes;
  double median_s_ = 0;
  std::map<std::string, double> median_by_seed_s_;
};

}  // namespace

Runs timed_runs(const Runs& runs) {
  return runs_of_kind(runs, {RunKind::bench, RunKind::replay, RunKind::command});
}

std::vector<Runs> families_of(const Runs& runs) {
  return group_runs(timed_runs(runs), [](const Record& run) {
    return fmt::format("{}\n{}\n{}", run.text("kind"), run.text("program"), run.text("scaling"));
  });
}

void add_baselines(std::span<StoredRun> runs) {
  // A program without a size does more work on more nodes, and so has no speedup.
  const Runs scalable = runs_with(timed_runs(all_of(runs)), "scaling");
  for (Runs& curve : curve_differences(scalable).groups(scalable)) {
    std::erase_if(curve, [](const StoredRun* run) {
      return shares_cores(run->attributes) || run->attributes.number("time_s") <= 0;
    });
    if (curve.empty()) continue;
    const Baseline baseline(curve);
    if (std::ranges::max(values_of(curve, "processes")) == baseline.processes()) continue;
    for (const StoredRun* member : curve) {
      Record& run = runs[member - runs.data()].attributes;
      if (run.has("baseline_s") && run.number("baseline_processes") == baseline.processes())
        continue;
      record_scaling(run, scaling_of(timed(run), baseline.of(run), run.text("scaling") == "weak"));
    }
  }
}

}  // namespace gridcube::report
