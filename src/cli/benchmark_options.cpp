#include "cli/benchmark_options.hpp"

#include "gridcube/core/quantity.hpp"

namespace gridcube::cli {

calibration::BenchmarkFiles benchmark_files(const Invocation& invocation, Texts files) {
  const auto placed = [&](const Parameter& option) {
    const Texts named = invocation.settings.paths(option);
    return invocation.settings.has(option) && named.empty() ? files : named;
  };
  const auto count = [&](const Parameter& option) {
    return invocation.settings.find(option, [](std::string_view text) {
      return static_cast<std::int32_t>(parse_whole(text, 1, limits::nodes));
    });
  };
  calibration::BenchmarkFiles given{{},
                                    placed(between_nodes_parameter),
                                    placed(within_node_parameter),
                                    count(measured_ranks_per_node),
                                    count(measured_nodes)};
  given.files = std::move(files);
  if (given.files.empty() && given.between_nodes.empty() && given.within_node.empty())
    throw bad_input("name the output of an IMB or OSU benchmark.\nSee `gridcube {} --help`.",
                    invocation.command);
  return given;
}

}  // namespace gridcube::cli
