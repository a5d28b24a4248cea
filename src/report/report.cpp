#include "gridcube/report/report.hpp"

#include <algorithm>
#include <cstring>

#include "gridcube/core/text.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/results/result_file.hpp"
#include "report/sections.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::report {
namespace {

// A study's files are named by keys, so its runs are put in order by their numbers.
Runs in_natural_order(const std::vector<StoredRun>& stored) {
  Runs runs = all_of(stored);
  std::ranges::stable_sort(runs, [](const StoredRun* one, const StoredRun* other) {
    return strverscmp(one->attributes.text("command_line").c_str(),
                      other->attributes.text("command_line").c_str()) < 0;
  });
  return runs;
}

// A run that is there twice is one sample, and would make an interval look too narrow. So is a
// virtual run that was made twice, unless a plug-in gave it another result.
void drop_repeats(Runs& runs) {
  static constexpr auto of_no_effect = std::to_array<std::string_view>({"repeat", "no_baseline"});
  const auto identity = [](const Record& run) {
    std::string text = fingerprint(run, of_no_effect);
    for (const char* key : {"time_s", "mean_response_s", "mean_wait_s"})
      text += ' ' + run.text(key);
    if (run.text("clock") == "virtual" && !is_of_kind(run, RunKind::failure)) return text;
    for (const char* key : {"date", "wall_s", "command_line", "ranks"}) text += ' ' + run.text(key);
    return text;
  };
  Runs kept;
  for (const Runs& same : group_runs(runs, identity)) {
    // One may have a gain or a speedup that the others lack.
    kept.push_back(std::ranges::max(
        same, {}, [](const StoredRun* run) { return run->attributes.fields().size(); }));
  }
  runs = std::move(kept);
}

void add_failures(Page& page, const Runs& all) {
  const Runs failed = runs_of_kind(all, {RunKind::failure});
  if (failed.empty()) return;
  page.finding(fmt::format("{} of the study's points failed, and are missing from the figures.",
                           failed.size()));
  page.heading("Failed points");
  for (const StoredRun* run : std::span(failed).first(std::min<std::size_t>(failed.size(), 10))) {
    const std::string output = run->attributes.text("output");
    page.preformatted(fmt::format(
        "{} ranks: {}\n{}", run->attributes.text("ranks"), run->attributes.text("command_line"),
        output.substr(output.size() - std::min<std::size_t>(output.size(), 2000))));
  }
}

void save_plots(const Page& page, const ReportOptions& options, const Texts& svgs) {
  const Texts files =
      options.plot_format == PlotFormat::svg ? svgs : draw_plots(page.plots(), options.plot_format);
  std::filesystem::create_directories(options.plots);
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string name;
    for (const char letter : lower_case(page.plots()[i].title())) {
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0)
        name += letter;
      else if (!name.ends_with('-'))
        name += '-';
    }
    if (name.ends_with('-')) name.pop_back();
    name = fmt::format("{:02}-{:.60}", i + 1, name);
    const Plot& plot = page.plots()[i];
    for (const auto& [extension, contents] :
         {std::pair{name_of(options.plot_format, plot_format_names), files[i]},
          {"dat", plot.data()},
          {"gp", plot.script(name, options.plot_format)}})
      PendingFile(options.plots / fmt::format("{}.{}", name, extension), options.replace)
          .publish(contents);
  }
}

void save_summary(const Runs& runs, const ReportOptions& options) {
  ResultWriter writer(options.summary, options.replace);
  for (const StoredRun* stored : runs) {
    Run run{stored->attributes};
    if (stored->has("samples")) run.tables.push_back(stored->read("samples"));
    writer.add(run);
  }
  writer.publish();
}

}  // namespace

void write_report(std::span<const std::filesystem::path> inputs, const std::filesystem::path& file,
                  const ReportOptions& options) {
  PendingFile pending(file, options.replace);
  const std::vector<StoredRun> stored = find_runs(inputs);
  Runs runs = in_natural_order(stored);
  drop_repeats(runs);
  Page page;
  add_failures(page, runs);
  add_scaling(page, runs, options.least_efficiency);
  add_links(page, runs);
  add_validations(page, runs);
  bool has_baseline = add_balancing(page, runs, options.baseline);
  add_farms(page, runs);
  has_baseline |= add_reservations(page, runs, options.baseline);
  if (!options.baseline.empty() && !has_baseline)
    throw bad_input("no run has the policy {}.\nGive --baseline one that was run.",
                    quote(options.baseline));
  add_how_to_repeat(page, runs);

  const Texts svgs = draw_plots(page.plots(), PlotFormat::svg);
  if (!options.plots.empty()) save_plots(page, options, svgs);
  if (!options.summary.empty()) save_summary(runs, options);
  pending.publish(page.html(svgs));
}

}  // namespace gridcube::report
