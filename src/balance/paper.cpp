#include "gridcube/balance/paper.hpp"

#include "balance/scenario_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::balance {
namespace {

// From Darmawan, Kuspriyanto and Priyana's two tables, in seconds. They share their 250 PE,
// 2,000 task column.
struct Published {
  int pes;
  int tasks;
  double before;
  double after;
  double gain_percent;
  double cost;
};

constexpr auto published = std::to_array<Published>({{50, 2000, 817, 730, 10.65, 41},
                                                     {100, 2000, 409, 353, 13.69, 50},
                                                     {150, 2000, 273, 230, 15.75, 49},
                                                     {200, 2000, 126, 99, 21.43, 47},
                                                     {250, 2000, 164, 139, 15.24, 49},
                                                     {250, 1750, 156, 132, 15.38, 47},
                                                     {250, 1500, 145, 122, 15.86, 37},
                                                     {250, 1250, 134, 114, 14.93, 33},
                                                     {250, 1000, 113, 95, 15.93, 22}});

constexpr Parameter paper_policy{parameter::policy.name, "", "none,hierarchical,adaptive,ideal",
                                 "Policies to compare", Parameter::Form::list};
constexpr Parameter paper_seed{seed_parameter.name,    "",          "1..8", seed_parameter.help,
                               Parameter::Form::sweep, Unit::number};
constexpr Parameter paper_clock{clock_parameter.name, "", "virtual", ""};
constexpr Parameter paper_column{"column", "", "0..8", ""};

constexpr std::array paper_parameters{
    &paper_policy,         &parameter::order,          &parameter::period,
    &parameter::tolerance, &parameter::estimate_error, &paper_seed};

Sweep::Job prepare_column(World& world, const Settings& point) {
  const Published& column = published[point.get(paper_column, whole_in(0, published.size() - 1))];
  constexpr int clusters = 2;
  constexpr int pes_a_network = 25;
  ScenarioFile fitted({});
  fitted.shape.assign(clusters, std::vector(column.pes / clusters / pes_a_network, pes_a_network));
  Comparison comparison = read_comparison(world, fitted, point);
  comparison.source.tasks = column.tasks;
  return [&world, &column, comparison](const RunSink& sink) {
    compare(world, comparison, [&](const Scenario& scenario, const Result& result) {
      Run run = to_run(world, scenario, result);
      run.summary.set("fitted", true)
          .set("paper_before_s", column.before)
          .set("paper_after_s", column.after)
          .set("paper_gain_percent", column.gain_percent)
          .set("paper_cost_s", column.cost);
      run.provenance.set(parameter_key(parameter::tasks), column.tasks);
      sink(std::move(run));
    });
  };
}

Sweep plan_paper(const Settings& options) {
  Settings settings = options;
  for (const Parameter* own : {&paper_policy, &paper_seed, &paper_clock, &paper_column}) {
    if (!options.has(*own)) settings.set(*own, options.text(*own));
  }
  std::vector swept{&paper_column};
  swept.insert(swept.end(), paper_parameters.begin(), paper_parameters.end());
  return {settings.sweep(swept), [](const Settings& /*point*/) { return Unused{}; },
          prepare_column};
}

}  // namespace

const Subject& paper_subject() {
  static const Subject paper{"paper", RunKind::balance, paper_parameters,
                             nullptr, &paper_clock,     plan_paper};
  return paper;
}

}  // namespace gridcube::balance
