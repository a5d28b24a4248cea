#include "cli/machine_caption.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/text_table.hpp"
#include "gridcube/core/quantity.hpp"

namespace gridcube::cli {

Texts machine_caption(std::span<const Record> runs) {
  const auto has_real_links = [](const Record& run) { return run.text("links") == "real"; };
  const auto any_has = [&](const char* key) { return !span_of(runs, key).empty(); };
  Texts lines;
  if (std::ranges::all_of(runs, has_real_links)) {
    lines.emplace_back("Links are real.");
  } else {
    lines.push_back(fmt::format(
        "Modelled links: {}, with delay multiplier {}{}.",
        any_has("latency_s") ? describe_link(runs, "") : "those of the platform",
        span_of(runs, "delay"),
        std::ranges::any_of(runs, has_real_links) ? ", except where that makes them real" : ""));
  }
  if (any_has("port_latency_s"))
    lines.push_back(fmt::format("The nodes' ports add {} to every route.",
                                span_of(runs, "port_latency_s", format_seconds)));
  if (any_has("node_latency_s"))
    lines.push_back(fmt::format("Modelled inside a node: {}.", describe_link(runs, "node_")));

  const Record& furthest = *std::ranges::max_element(runs, {}, [](const Record& run) {
    return run.has("extrapolation") ? run.number("extrapolation") : 0;
  });
  if (furthest.has("calibration")) lines.push_back(furthest.text("calibration"));

  std::set<std::string> libraries;
  for (const Record& run : runs) libraries.insert(run.text("library"));
  if (libraries == std::set<std::string>{"hypercube"} && !any_has("eager_bytes")) return lines;
  std::string library = fmt::format("Collectives are those of {}.", fmt::join(libraries, " or "));
  if (any_has("eager_bytes"))
    library +=
        fmt::format(" A message of over {} B waits for its receive, and each costs a processor {}.",
                    span_of(runs, "eager_bytes"), span_of(runs, "overhead_s", format_seconds));
  lines.push_back(library);
  return lines;
}

}  // namespace gridcube::cli
