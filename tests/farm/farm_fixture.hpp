#pragma once

#include "cli/shell.hpp"

namespace gridcube::test {

class Farm : public Shell {};

inline std::string farm_on(int ranks, const std::string& options) {
  return fmt::format("mpirun --oversubscribe -n {} gridcube farm --json {}", ranks, options);
}

inline std::string fault_case(const std::string& name) {
  return shell_quote(case_file("faults/farm-" + name + ".txt"));
}

// Succeeded, failed and resumed.
inline std::tuple<int, int, int> farm_counts(const Finished& run) {
  if (run.out.empty()) ADD_FAILURE() << run.err;
  const auto counts = nlohmann::json::parse(run.out);
  return {counts["succeeded"], counts["failed"], counts["resumed"]};
}

}  // namespace gridcube::test
