#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/baselines.hpp"
#include "report/exporters.hpp"

namespace gridcube::report {
namespace {

using Counts = std::set<double>;

struct Series {
  Runs runs;
  Counts counts;
};

// Extra-P refuses a file unless all its series have the same node counts. These are the counts that
// keep the most points: those that all series share, or all those of one.
Counts counts_to_keep(const std::vector<Series>& all) {
  Counts shared = all[0].counts;
  for (const Series& series : all)
    std::erase_if(shared, [&](double count) { return !series.counts.contains(count); });
  const auto points_kept = [&](const Counts& counts) {
    return std::ssize(counts) * std::ranges::count_if(all, [&](const Series& series) {
             return std::ranges::includes(series.counts, counts);
           });
  };
  std::set<Counts> candidates{shared};
  for (const Series& series : all) candidates.insert(series.counts);
  return std::ranges::max(candidates, {}, points_kept);
}

void write_samples(const StoredRun& run, const std::string& callpath, std::ostream& out) {
  const Record& about = run.attributes;
  const std::string labels =
      to_json(Record{}
                  .set("callpath", callpath)
                  .set("metric", about.text("clock") == "wall" ? "time" : "emulated_time"));
  const Table samples = run.read("samples");
  for (const double time_s : samples.numbers("time_s")) {
    out << fmt::format(R"({{"params":{{"p":{}}},"value":{},{})", about.number("processes"), time_s,
                       labels.substr(1))
        << '\n';
  }
}

}  // namespace

Texts export_extrap(const Runs& stored, std::ostream& out) {
  Runs runs = timed_runs(stored);
  std::erase_if(runs, [](const StoredRun* run) { return shares_cores(run->attributes); });
  if (runs.empty())
    throw bad_input(
        "no run has times by node count that are not oversubscribed.\nExport `bench`, `replay` or "
        "a study.");
  std::vector<Series> all;
  Texts callpaths;
  for (const Runs& family :
       group_runs(runs, [](const Record& run) { return run.text("program"); })) {
    const Differences differences = curve_differences(family);
    for (const Runs& curve : differences.groups(family)) {
      const Numbers counts = values_of(curve, "processes");
      all.push_back({curve, {counts.begin(), counts.end()}});
      const std::string name = differences.name(curve[0]->attributes);
      callpaths.push_back(curve[0]->attributes.text("program") + (name.empty() ? "" : "->" + name));
    }
  }

  const Counts kept = counts_to_keep(all);
  Texts notes;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool fits = std::ranges::includes(all[i].counts, kept);
    Counts left_out;
    for (const StoredRun* run : all[i].runs) {
      const double nodes = run->attributes.number("processes");
      if (fits && kept.contains(nodes)) {
        write_samples(*run, callpaths[i], out);
      } else {
        left_out.insert(nodes);
      }
    }
    if (left_out.empty()) continue;
    if (notes.empty())
      notes.emplace_back(
          "Extra-P needs the same node counts in every series. `--where KEY=VALUE` exports these, "
          "which are left out:");
    notes.push_back(fmt::format("  {} on {} nodes", callpaths[i], fmt::join(left_out, ", ")));
  }
  return notes;
}

}  // namespace gridcube::report
