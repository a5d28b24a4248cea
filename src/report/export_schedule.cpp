// A schedule in the formats of other tools.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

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

// Plain decimals, without the digits that a difference of two times up to `latest_s` makes up.
std::string swf_seconds(double seconds, double latest_s) {
  if (std::isnan(seconds)) return "-1";
  std::string text = fmt::format("{:.{}f}", seconds, latest_s < 1e6 ? 9 : 6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

int swf_status(std::string_view state, bool ran) {
  enum Status { failed = 0, completed = 1, cancelled = 5 };
  if (state == "completed") return completed;
  return state == "cancelled" || !ran ? cancelled : failed;
}

}  // namespace

// SWF has its lines in order of submission, jobs and users counted from 1, and times from 0.
void export_swf(const StoredRun& run, std::ostream& out) {
  const JobRows jobs(run);
  std::vector<std::size_t> order(jobs.ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return jobs.submit[i]; });
  const double zero_s = order.empty() ? 0 : jobs.submit[order.front()];
  double latest_s = order.empty() ? 0 : jobs.submit[order.back()];
  for (const double finish_s : jobs.finish) latest_s = std::fmax(latest_s, finish_s);
  const auto seconds = [&](double time_s) { return swf_seconds(time_s, latest_s); };

  out << fmt::format(
      "; Version: 2.2\n; Note: scheduled by gridcube on the {0} clock\n"
      "; Note: time 0 is second {1} of the schedule\n"
      "; MaxJobs: {2}\n; MaxRecords: {2}\n; Preemption: No\n; MaxNodes: {3}\n; MaxProcs: {3}\n",
      run.attributes.text("clock") == "wall" ? "wall" : "virtual", seconds(zero_s), order.size(),
      run.attributes.number("nodes"));
  std::map<std::string, std::int64_t> users{{"", -1}};
  for (std::size_t number = 0; const std::size_t i : order) {
    const std::int64_t user = users.try_emplace(jobs.users[i], std::ssize(users)).first->second;
    const bool ran = !std::isnan(jobs.start[i]);
    out << fmt::format("{} {} {} {} {} -1 -1 {} {} -1 {} {} -1 -1 -1 -1 -1 -1\n", ++number,
                       seconds(jobs.submit[i] - zero_s), seconds(jobs.start[i] - jobs.submit[i]),
                       seconds(jobs.finish[i] - jobs.start[i]), ran ? jobs.nodes[i] : -1,
                       jobs.nodes[i], seconds(jobs.limit[i]), swf_status(jobs.states[i], ran),
                       user);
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
