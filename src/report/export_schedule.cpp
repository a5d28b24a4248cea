// A schedule in the formats of other tools.
#include <cmath>
#include <map>

#include "report/exporters.hpp"

namespace gridcube::report {
namespace {

struct JobRows {
  explicit JobRows(const StoredRun& run) : table(run.read("jobs")) {}

  Table table;
  Texts ids = table.texts("id");
  Texts users = table.texts("user");
  Texts states = table.texts("state");
  Texts node_lists = table.texts("node_list");
  const Numbers& submit = table.numbers("submit_s");
  const Numbers& start = table.numbers("start_s");
  const Numbers& finish = table.numbers("finish_s");
  const Numbers& limit = table.numbers("limit_s");
  const Integers& nodes = table.integers("nodes");
};

}  // namespace

void export_swf(const StoredRun& run, std::ostream& out) {
  const JobRows jobs(run);
  out << fmt::format(
      "; Version: 2.2\n; Note: scheduled by gridcube on the {} clock\n; MaxJobs: {}\n; MaxNodes: "
      "{}\n; MaxProcs: {}\n",
      run.attributes.text("clock") == "wall" ? "wall" : "virtual", jobs.ids.size(),
      run.attributes.number("nodes"), run.attributes.number("nodes"));
  const bool numbered_jobs = std::holds_alternative<Integers>(jobs.table.column("id").values);
  const bool numbered_users = std::holds_alternative<Integers>(jobs.table.column("user").values);
  std::map<std::string, std::size_t> user_numbers;
  const auto known = [](double seconds) {
    return std::isnan(seconds) ? "-1" : fmt::format("{:.13g}", seconds);
  };
  for (std::size_t i = 0; i < jobs.ids.size(); ++i) {
    std::string user = jobs.users[i].empty() ? "-1" : jobs.users[i];
    if (!numbered_users && user != "-1")
      user = std::to_string(user_numbers.try_emplace(user, user_numbers.size() + 1).first->second);
    const bool ran = !std::isnan(jobs.start[i]);
    const int status = jobs.states[i] == "completed"           ? 1
                       : jobs.states[i] == "cancelled" || !ran ? 5
                                                               : 0;
    out << fmt::format("{} {} {} {} {} -1 -1 {} {} -1 {} {} -1 -1 -1 -1 -1 -1\n",
                       numbered_jobs ? jobs.ids[i] : std::to_string(i + 1), known(jobs.submit[i]),
                       known(jobs.start[i] - jobs.submit[i]), known(jobs.finish[i] - jobs.start[i]),
                       ran ? jobs.nodes[i] : -1, jobs.nodes[i], known(jobs.limit[i]), status, user);
  }
}

void export_evalys(const StoredRun& run, std::ostream& out) {
  const JobRows jobs(run);
  out << "job_id,workload_name,submission_time,requested_number_of_resources,requested_time,"
         "success,starting_time,"
         "execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources\n";
  const std::string workload = csv_text(run.attributes.text("clock") + "-clock");
  for (std::size_t i = 0; i < jobs.ids.size(); ++i) {
    out << fmt::format("{},{},{},{},{},{:d}", csv_text(jobs.ids[i]), workload, jobs.submit[i],
                       jobs.nodes[i], jobs.limit[i], jobs.states[i] == "completed");
    const double length = jobs.finish[i] - jobs.start[i];
    const double turnaround = jobs.finish[i] - jobs.submit[i];
    for (const double figure : {jobs.start[i], length, jobs.finish[i],
                                jobs.start[i] - jobs.submit[i], turnaround, turnaround / length}) {
      out << ',' << (std::isfinite(figure) ? fmt::to_string(figure) : "");
    }
    out << ',' << csv_text(jobs.node_lists[i]) << '\n';
  }
}

}  // namespace gridcube::report
