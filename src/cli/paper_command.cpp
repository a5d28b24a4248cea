#include "cli/balance_caption.hpp"
#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/balance/paper.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::cli {
namespace {

void print_paper(std::span<const Record> runs) {
  std::vector<Record> rows(runs.begin(), runs.end());
  for (Record& row : rows) {
    const std::string policy = row.text("policy");
    if (policy == "none") row.set("paper_response", row["paper_before_s"]);
    if (policy != "hierarchical") continue;
    row.set("paper_response", row["paper_after_s"])
        .set("paper_gain", row["paper_gain_percent"])
        .set("paper_cost", row["paper_cost_s"]);
  }
  print_tables(
      rows, balance::paper_subject().parameters,
      {{"PEs", "pes"},
       {"tasks", "tasks"},
       {"policy", "policy"},
       {"mean response", "mean_response_s", decimals(1, " s")},
       {"paper's", "paper_response", decimals(0, " s")},
       {"gain", "gain_percent", decimals(1, "%")},
       {"paper's", "paper_gain", decimals(2, "%")},
       {"comm cost", "comm_cost_s", decimals(2, " s")},
       {"paper's", "paper_cost", decimals(0, " s")}},
      [](std::span<const Record> all) {
        Texts lines = balance_caption(all);
        lines.emplace_back(
            "The paper does not define its communication cost, so the two cannot be compared.");
        return lines;
      });
}

}  // namespace

Command paper_command() {
  return sweep_command(balance::paper_subject(),
                       "Reproduce the balancing paper's two tables on the fitted scenario",
                       print_paper);
}

}  // namespace gridcube::cli
