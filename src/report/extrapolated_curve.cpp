#include "report/extrapolated_curve.hpp"

#include <algorithm>
#include <cmath>

#include "gridcube/core/statistics.hpp"
#include "report/baselines.hpp"

namespace gridcube::report {
namespace {

// If it has fallen below within the known counts, the last one before that.
std::optional<double> known_limit(const Extrapolation& extrapolation, double least_efficiency) {
  double kept = 0;
  for (const TimeAtCount& point : extrapolation.known()) {
    if (extrapolation.efficiency(point.ranks, point.time_s()) < least_efficiency) return kept;
    kept = point.ranks;
  }
  return std::nullopt;
}

Record prediction_at(const Extrapolation& extrapolation, double ranks, double least_efficiency) {
  const double largest = extrapolation.known().back().ranks;
  if (ranks <= largest || ranks > Extrapolation::furthest * largest)
    throw bad_input(
        "from runs on up to {} ranks, an extrapolation reaches from {} to {}.\nLeave {} out of "
        "--ranks.",
        largest, largest + 1, Extrapolation::furthest * largest, ranks);
  const auto [parts, low_s, high_s] = extrapolation.at(ranks);
  const std::optional<double> known = known_limit(extrapolation, least_efficiency);
  const Extrapolation::Limit limit =
      known ? Extrapolation::Limit{known, known, known} : extrapolation.limit_of(least_efficiency);
  const auto count = [](std::optional<double> number) {
    return number ? Value{std::int64_t{std::llround(*number)}} : Value{};
  };
  return Record{}
      .set("extrapolated", true)
      .set("fitted_up_to", count(largest))
      .set("processes", count(ranks))
      .set("time_s", parts.time_s())
      .set("time_low_s", low_s)
      .set("time_high_s", high_s)
      .set("compute_s", parts.compute_s)
      .set("imbalance_s", parts.imbalance_s)
      .set("communication_s", parts.communication_s)
      .set("efficiency", extrapolation.efficiency(ranks, parts.time_s()))
      .set("baseline_processes", count(extrapolation.known().front().ranks))
      .set("efficient_up_to", count(limit.likely))
      .set("efficient_up_to_low", count(limit.least))
      .set("efficient_up_to_high", count(limit.most))
      .set("limit", describe_limit(extrapolation, least_efficiency));
}

void add_predictions(std::vector<Record>& records, const Runs& curve, const Record& label,
                     const ExtrapolationRequest& request) {
  const auto extrapolation = extrapolation_of(curve, request.fitted_up_to.value_or(INFINITY));
  if (!extrapolation) return;
  const std::vector<TimeAtCount> all = times_by_count(curve);
  const double largest = extrapolation->known().back().ranks;
  Numbers counts = request.ranks;
  for (const TimeAtCount& point : all) {
    if (request.ranks.empty() && point.ranks > largest &&
        point.ranks <= Extrapolation::furthest * largest)
      counts.push_back(point.ranks);
  }
  if (counts.empty()) counts = {2 * largest, 4 * largest, 8 * largest};
  for (const double ranks : counts) {
    Record& record = records.emplace_back(label).include(
        prediction_at(*extrapolation, ranks, request.least_efficiency));
    const auto run = std::ranges::find(all, ranks, &TimeAtCount::ranks);
    record.set("emulated_s", run != all.end() ? Value{run->time_s()} : Value{})
        .set("error",
             run != all.end() ? Value{record.number("time_s") / run->time_s() - 1} : Value{});
  }
}

}  // namespace

std::vector<TimeAtCount> times_by_count(const Runs& curve) {
  std::vector<TimeAtCount> points;
  for (const Runs& seeds : group_runs(runs_with(curve, "ideal_time_s"),
                                      [](const Record& run) { return run.text("processes"); })) {
    const auto mean = [&](std::string_view key) {
      return estimate_mean(values_of(seeds, key)).mean;
    };
    if (mean("diagnosed_s") == 0 || shares_cores(seeds[0]->attributes)) continue;
    points.push_back({mean("processes"), mean("mean_compute_s"),
                      std::max(mean("ideal_time_s") - mean("mean_compute_s"), 0.0),
                      std::max(mean("diagnosed_s") - mean("ideal_time_s"), 0.0),
                      mean("nodes") > 1});
  }
  std::ranges::sort(points, {}, &TimeAtCount::ranks);
  return points;
}

std::optional<Extrapolation> extrapolation_of(const Runs& curve, double up_to) {
  const Record& run = curve[0]->attributes;
  std::vector<TimeAtCount> points = times_by_count(curve);
  std::erase_if(points, [&](const TimeAtCount& point) { return point.ranks > up_to; });
  if (run.text("clock") != "virtual" || !run.has("scaling") ||
      points.size() < Extrapolation::fewest_counts || !points.back().uses_network)
    return std::nullopt;
  return Extrapolation(std::move(points), run.text("scaling") == "weak");
}

std::string describe_limit(const Extrapolation& extrapolation, double least_efficiency) {
  const double percent = 100 * least_efficiency;
  if (const auto known = known_limit(extrapolation, least_efficiency))
    return fmt::format(
        "Among the runs themselves, {} is the largest count that keeps {:.0f}% efficiency.", *known,
        percent);
  const double reach = Extrapolation::furthest * extrapolation.known().back().ranks;
  const auto [likely, least, most] = extrapolation.limit_of(least_efficiency);
  const auto count = [&](std::optional<double> ranks) {
    return ranks ? fmt::to_string(*ranks) : fmt::format("over {}", reach);
  };
  return fmt::format("By extrapolation only, efficiency stays above {:.0f}% up to {} ranks{}.",
                     percent, count(likely),
                     least ? fmt::format(" (from {} to {})", count(least), count(most)) : "");
}

std::vector<Record> extrapolate(std::span<const std::filesystem::path> inputs,
                                const ExtrapolationRequest& request) {
  const std::vector<StoredRun> stored = find_runs(inputs);
  std::vector<Record> records;
  for (const Runs& family : families_of(all_of(stored))) {
    const Differences differences = curve_differences(family);
    for (const Runs& curve : differences.groups(family)) {
      const Record& run = curve[0]->attributes;
      add_predictions(records, curve,
                      Record{}
                          .set("clock", "virtual")
                          .set("program", run["program"])
                          .set("curve", differences.name(run)),
                      request);
    }
  }
  if (records.empty())
    throw bad_input(
        "no program has diagnosed, emulated runs on {} rank counts, the largest on several "
        "nodes.\nReplay it, or run `bench "
        "--clock virtual`, at more counts with the same options.",
        Extrapolation::fewest_counts);
  return records;
}

}  // namespace gridcube::report
