// The formats that are made of JSON.
#include <cmath>

#include "report/exporters.hpp"
#include "report/run_groups.hpp"

namespace gridcube::report {
namespace {

Record json_label(const StoredRun& run) {
  return Record{}
      .set("file", run.file.string())
      .set("run", run.index)
      .set("clock", run.attributes["clock"]);
}

// Chrome's trace format: a process for each run, and a thread for each PE or first node.
void write_slices(const StoredRun& run, std::int64_t process, std::ostream& out) {
  const bool jobs = run.has("jobs");
  const Table table = run.read(jobs ? "jobs" : "tasks");
  const Texts ids = table.texts("id");
  const Texts lanes = table.texts(jobs ? "node_list" : "pe");
  const Numbers& start = table.numbers("start_s");
  const Numbers& finish = table.numbers("finish_s");
  const std::string name =
      fmt::format("{} ({})", run.attributes.text("policy"), clock_label(run.attributes));
  out << fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{}}})", process,
                     to_json(Record{}.set("name", name)));
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (std::isnan(start[i])) continue;
    out << ",\n"
        << to_json(Record{}
                       .set("ph", "X")
                       .set("name", ids[i])
                       .set("pid", process)
                       .set("tid", std::int64_t{std::atoll(lanes[i].c_str())})
                       .set("ts", start[i] * 1e6)
                       .set("dur", (finish[i] - start[i]) * 1e6));
  }
}

}  // namespace

void export_json(std::span<const StoredRun> runs, const std::string& table, std::ostream& out) {
  check_table_exists(runs, table);
  for (const StoredRun& run : runs) {
    Record row = json_label(run);
    if (table == runs_table) out << to_json(row.include(run.attributes)) << '\n';
    const Table rows = run.has(table) ? run.read(table) : Table{};
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (const Column& column : rows.columns)
        std::visit([&](const auto& cells) { row.set(column.name, cells[i]); }, column.values);
      out << to_json(row) << '\n';
    }
  }
}

void export_extrap(std::span<const StoredRun> stored, std::ostream& out) {
  Runs runs;
  for (const StoredRun& run : stored) {
    const bool crowded = run.attributes.text("clock") == "wall" &&
                         run.attributes.has("oversubscribed") &&
                         run.attributes.number("oversubscribed") != 0;
    if (run.has("samples") && !crowded) runs.push_back(&run);
  }
  if (runs.empty())
    throw bad_input(
        "no run has times by node count that are not oversubscribed.\nExport `bench`, `replay` or "
        "a study.");
  const Namer name(runs, {"nodes", "repeat", "no_baseline", "program", "recording"});
  for (const StoredRun* run : runs) {
    const Record& about = run->attributes;
    const Record labels =
        Record{}
            .set("callpath",
                 about.text("program") + (name(about).empty() ? "" : "->" + name(about)))
            .set("metric", about.text("clock") == "wall" ? "time" : "emulated_time");
    const Table samples = run->read("samples");
    for (const double time_s : samples.numbers("time_s")) {
      out << fmt::format(R"({{"params":{{"p":{}}},"value":{},{})", about.number("nodes"), time_s,
                         to_json(labels).substr(1))
          << '\n';
    }
  }
}

void export_perfetto(std::span<const StoredRun> runs, std::ostream& out) {
  std::int64_t processes = 0;
  for (const StoredRun& run : runs) {
    if (!run.has("tasks") && !run.has("jobs")) continue;
    out << (processes == 0 ? "{\"traceEvents\":[\n" : ",\n");
    write_slices(run, ++processes, out);
  }
  if (processes == 0)
    throw bad_input("no run has tasks or jobs.\nExport `balance`, `farm` or `schedule`.");
  out << "\n]}\n";
}

}  // namespace gridcube::report
