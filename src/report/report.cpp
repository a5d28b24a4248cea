#include "gridcube/report/report.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "gridcube/core/text.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/results/result_file.hpp"
#include "report/sections.hpp"

namespace gridcube::report {
namespace {

// A study's files are named by keys, so its runs are put in order by their numbers.
Runs in_natural_order(const std::vector<StoredRun>& stored) {
  Runs runs;
  for (const StoredRun& run : stored) runs.push_back(&run);
  std::ranges::stable_sort(runs, [](const StoredRun* one, const StoredRun* other) {
    return strverscmp(one->attributes.text("command_line").c_str(),
                      other->attributes.text("command_line").c_str()) < 0;
  });
  return runs;
}

// A virtual run that is there twice is one sample, and would make an interval look too narrow.
void drop_repeats(Runs& runs) {
  static constexpr auto circumstances = std::to_array<std::string_view>(
      {"wall_s", "date", "command_line", "option_policy", "ranks", "ranks_started", "hosts",
       "host_names", "oversubscribed", "slurm_job", "mpi_library"});
  std::set<std::string> seen;
  std::erase_if(runs, [&](const StoredRun* run) {
    if (run->attributes.text("clock") != "virtual" || run->attributes.has("failed")) return false;
    std::string identity;
    for (const Record::Field& field : run->attributes.fields()) {
      if (std::ranges::count(circumstances, field.key) == 0)
        identity += run->attributes.text(field.key) + '\n';
    }
    return !seen.insert(identity).second;
  });
}

void add_failures(Page& page, const Runs& all) {
  const Runs failed = runs_with(all, "output");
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

void add_how_to_repeat(Page& page, const Runs& all) {
  constexpr std::size_t most_lines = 200;
  page.heading("How to repeat this");
  std::set<std::string> seen;
  std::string lines;
  for (const StoredRun* stored : runs_with(all, "version")) {
    const Record& run = stored->attributes;
    const std::string setting =
        fmt::format("# gridcube {} {} {}", run.text("version"), run.text("processor"),
                    split(run.text("mpi_library"), ',').front());
    const bool launched =
        run.number("ranks_started") > 1 && run.text("command_line").starts_with("gridcube ");
    const std::string launcher =
        launched ? fmt::format("mpirun {}-n {} ",
                               run.number("oversubscribed") != 0 ? "--oversubscribe " : "",
                               run.text("ranks_started"))
                 : "";
    for (const std::string& line :
         {setting, launcher + run.text("command_line"), run.text("scenario_text")}) {
      if (!line.empty() && seen.insert(line).second && seen.size() <= most_lines)
        lines += line + "\n";
    }
  }
  if (seen.size() > most_lines)
    lines +=
        fmt::format("# and {} more, which `gridcube export` lists\n", seen.size() - most_lines);
  page.preformatted(lines);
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
    PendingFile(options.plots / fmt::format("{:02}-{:.60}.{}", i + 1, name,
                                            name_of(options.plot_format, plot_format_names)),
                options.replace)
        .publish(files[i]);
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
  add_balancing(page, runs);
  add_reservations(page, runs);
  add_how_to_repeat(page, runs);

  const Texts svgs = draw_plots(page.plots(), PlotFormat::svg);
  if (!options.plots.empty()) save_plots(page, options, svgs);
  if (!options.summary.empty()) save_summary(runs, options);
  pending.publish(page.html(svgs));
}

}  // namespace gridcube::report
