#include <algorithm>
#include <deque>

#include "gridcube/cube/benchmark.hpp"
#include "gridcube/runtime/engine.hpp"
#include "network/diagnosis.hpp"
#include "network/job_options.hpp"

namespace gridcube::cube {
namespace {

struct Lists {
  std::size_t programs = 0;
  std::vector<const Parameter*> of_programs;
  std::vector<const Parameter*> all;
};

Lists make_lists() {
  using namespace parameter;
  Lists lists{programs().entries().size(),
              {&size, &scaling, &rounds, &bytes, &pattern, &serial, &imbalance}};
  const std::vector others = network::with_machine_parameters(
      std::array{&program, &clock_parameter, &topology_parameter, &speed},
      std::array{&nodes, &repeat, &no_baseline, &network::no_diagnosis_parameter,
                 &network::what_if_parameter, &network::timeline_parameter, &seed_parameter});
  constexpr auto of_every_command =
      std::to_array<std::string_view>({"out", "force", "json", "plugin", "help"});
  for (const auto& [name, benchmark] : programs().entries()) {
    for (const Parameter* option : benchmark.options) {
      if (std::ranges::count(others, option->name, &Parameter::name) > 0 ||
          std::ranges::count(of_every_command, option->name) > 0)
        throw bad_input("the option --{} of `{}` is one of bench's own.\nGive it another name.",
                        option->name, name);
      if (std::ranges::count(lists.of_programs, option->name, &Parameter::name) == 0)
        lists.of_programs.push_back(option);
    }
  }
  lists.all = others;
  lists.all.insert(std::ranges::find(lists.all, &speed), lists.of_programs.begin(),
                   lists.of_programs.end());
  return lists;
}

// Earlier lists are kept, since spans of them are.
const Lists& present_lists() {
  static std::deque<Lists> made;
  if (made.empty() || made.back().programs != programs().entries().size())
    made.push_back(make_lists());
  return made.back();
}

}  // namespace

Parameters parameters() { return present_lists().all; }
Parameters program_parameters() { return present_lists().of_programs; }

}  // namespace gridcube::cube
