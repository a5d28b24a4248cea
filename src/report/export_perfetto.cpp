// Chrome's trace format: a process for each run, and a thread for each PE, first node or rank.
#include <fmt/compile.h>

#include <cmath>

#include "gridcube/core/limits.hpp"
#include "report/exporters.hpp"
#include "report/labels.hpp"

namespace gridcube::report {
namespace {

void write_slices(const Table& table, const Texts& names, const Texts& lanes, std::int64_t process,
                  std::ostream& out) {
  const Numbers& start = table.numbers("start_s");
  const Numbers& finish = table.numbers("finish_s");
  // Whole nanoseconds, or a slice could seem to overlap the next.
  const auto microseconds = [](double seconds) { return std::round(seconds * 1e9) / 1e3; };
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::isnan(start[i])) continue;
    out << fmt::format(
        FMT_COMPILE(",\n{{\"ph\":\"X\",\"name\":{},\"pid\":{},\"tid\":{},\"ts\":{},\"dur\":{}}}"),
        json_text(names[i]), process, std::atoll(lanes[i].c_str()), microseconds(start[i]),
        microseconds(finish[i] - start[i]));
  }
}

void write_timeline(const StoredRun& run, std::int64_t process, std::ostream& out) {
  const Table states = run.read("timeline");
  write_slices(states, states.texts("state"), states.texts("rank"), process, out);
  for (std::int64_t rank = 0; rank < std::llround(run.attributes.number("processes")); ++rank)
    out << fmt::format(
        ",\n{{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":{0},\"tid\":{1},\"args\":{{\"name\":"
        "\"rank {1}\"}}}}",
        process, rank);
  const Table messages = run.read("messages");
  for (const auto& [phase, ranks, times] :
       {std::tuple{R"("s")", "from", "sent_s"}, {R"("f","bp":"e")", "to", "received_s"}}) {
    const Integers& rank = messages.integers(ranks);
    const Numbers& time_s = messages.numbers(times);
    for (std::size_t i = 0; i < rank.size(); ++i) {
      out << fmt::format(FMT_COMPILE(",\n{{\"ph\":{},\"name\":\"message\",\"cat\":\"mpi\",\"id\":{}"
                                     ",\"pid\":{},\"tid\":{},\"ts\":{}}}"),
                         phase, process * limits::timeline_rows + i, process, rank[i],
                         std::round(time_s[i] * 1e9) / 1e3);
    }
  }
}

void write_run(const StoredRun& run, const std::string& differences, std::int64_t process,
               std::ostream& out) {
  const std::string what = run.attributes.text(run.has("timeline") ? "program" : "policy");
  const std::string name =
      fmt::format("{} ({})", differences.empty() ? what : differences, clock_label(run.attributes));
  out << fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{}}})", process,
                     to_json(Record{}.set("name", name)));
  if (run.has("timeline")) return write_timeline(run, process, out);
  const bool jobs = is_of_kind(run.attributes, RunKind::schedule);
  const Table table = run.read(jobs ? "jobs" : "tasks");
  write_slices(table, table.texts("id"), table.texts(jobs ? "node_list" : "pe"), process, out);
}

}  // namespace

void export_perfetto(const Runs& runs, const Differences& differences, std::ostream& out) {
  std::int64_t processes = 0;
  for (const StoredRun* run : runs) {
    if (!run->has("tasks") && !run->has("jobs") && !run->has("timeline")) continue;
    out << (processes == 0 ? "{\"traceEvents\":[\n" : ",\n");
    write_run(*run, differences.name(run->attributes), ++processes, out);
  }
  if (processes == 0)
    throw bad_input(
        "no run has tasks, jobs or a timeline.\nAdd --timeline to `replay` or `bench`, or export "
        "`balance`, `farm` or `schedule`.");
  out << "\n]}\n";
}

}  // namespace gridcube::report
