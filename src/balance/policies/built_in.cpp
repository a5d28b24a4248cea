#include "balance/policies/built_in.hpp"

#include "balance/ideal.hpp"
#include "balance/policies/adaptive.hpp"
#include "gridcube/balance/reporting_policy.hpp"

namespace gridcube::balance {
namespace {

class Passive final : public Policy {
 public:
  void on_tasks(Seat& /*seat*/, Source /*source*/) override {}
};

}  // namespace

std::unique_ptr<Policy> make_passive(Level /*level*/) { return std::make_unique<Passive>(); }

Registry<MakePolicy>& policies() {
  const auto make_none = [](Level /*level*/) { return std::make_unique<ReportingPolicy>(); };
  const auto make_adaptive = [](Level level) {
    if (level == Level::pe) return adaptive::make_pe();
    return level == Level::network ? adaptive::make_network_manager() : adaptive::make_broker();
  };
  static Registry<MakePolicy> registry{
      {std::string(baseline_policy), make_none},
      {"hierarchical", make_hierarchical},
      {"central", make_central},
      {"stealing", make_stealing},
      {"adaptive", make_adaptive},
      // Its tasks are placed before the run, and then never move.
      {std::string(ideal_policy), make_passive},
  };
  return registry;
}

}  // namespace gridcube::balance
