#include "gridcube/balance/paper.hpp"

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
constexpr Parameter paper_seed{seed_parameter.name, "", "1..8", seed_parameter.help};

}  // namespace

Parameters paper_parameters() {
  static constexpr std::array all{
      &paper_policy,         &parameter::order,          &parameter::period,
      &parameter::tolerance, &parameter::estimate_error, &paper_seed};
  return all;
}

void reproduce_paper(World& world, const Settings& options, const RunSink& sink) {
  Settings settings = options;
  settings.set(clock_parameter, "virtual")
      .set(parameter::policy, options.text(paper_policy))
      .set(seed_parameter, options.text(paper_seed));
  for (const Published& column : published) {
    settings.set(parameter::grid, fmt::format("2/{}/25", column.pes / 50))
        .set(parameter::tasks, std::to_string(column.tasks));
    compare_policies(world, settings, [&](Run run) {
      run.summary.set("paper_before_s", column.before)
          .set("paper_after_s", column.after)
          .set("paper_gain_percent", column.gain_percent)
          .set("paper_cost_s", column.cost);
      sink(std::move(run));
    });
  }
}

}  // namespace gridcube::balance
