#include "cli/balance_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/balance/balance.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::cli {
namespace {

void print_balance(std::span<const Record> runs) {
  std::vector<Record> shown(runs.begin(), runs.end());
  for (Record& run : shown) {
    if (!run.has("heartbeat_s")) run.set("reruns", Value{});
  }
  print_tables(shown, balance::parameters(),
               {{"grid", "grid"},
                {"policy", "policy"},
                {"mean response", "mean_response_s", format_seconds},
                {"p99", "p99_response_s", format_seconds},
                {"makespan", "makespan_s", format_seconds},
                {"gain", "gain_percent", decimals(1, "%")},
                {"moves", "migrations", decimals(0)},
                {"across networks", "internetwork_migrations", decimals(0)},
                {"clusters", "intercluster_migrations", decimals(0)},
                {"comm cost", "comm_cost_s", format_seconds},
                {"reruns", "reruns", decimals(0)},
                {"distortion", "distortion_percent", decimals(1, "%")}},
               balance_caption);
}

}  // namespace

Command balance_command() {
  return sweep_command(balance::subject(),
                       "Balance tasks over a grid of clusters, networks and PEs", print_balance);
}

}  // namespace gridcube::cli
