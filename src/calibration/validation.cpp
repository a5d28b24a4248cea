#include "calibration/validation.hpp"

#include "calibration/emulation.hpp"
#include "gridcube/core/statistics.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {

std::vector<Comparison> compare(World& world, const Platform& platform,
                                std::span<const Measurement> times,
                                const std::function<void(std::size_t)>& on_point) {
  // So that one that cannot run does not waste the others.
  for (const Measurement& measured : times) platform.topology.make(measured.point.nodes());
  std::vector<Comparison> comparisons;
  for (const auto& [point, seconds] : times) {
    // A free machine's error is large, and still a number.
    const double predicted_s = std::max(emulate(world, platform, point).seconds, 1e-12);
    comparisons.push_back({point, seconds, predicted_s});
    if (on_point) on_point(comparisons.size());
  }
  return comparisons;
}

Record score(std::span<const Comparison> comparisons) {
  Numbers factors;
  for (const Comparison& comparison : comparisons) factors.push_back(comparison.factor());
  const auto at = [&](double share) {
    return factors.empty() ? Value{} : Value{quantile(factors, share)};
  };
  return Record{}
      .set("points", std::ssize(factors))
      .set("median_factor", at(0.5))
      .set("p90_factor", at(0.9));
}

Table comparison_table(std::span<const Comparison> comparisons) {
  const auto of_point = [&](const char* name, const char* unit, auto part) {
    return column_of(name, unit, comparisons,
                     [&](const Comparison& row) { return std::invoke(part, row.point); });
  };
  return {"comparisons",
          {of_point("call", "", [](const Point& point) { return name_of(point.call, call_names); }),
           of_point("nodes", "", &Point::nodes), of_point("processes", "", &Point::ranks),
           of_point("bytes", "B", &Point::bytes),
           column_of("measured_s", "s", comparisons, &Comparison::measured_s),
           column_of("predicted_s", "s", comparisons, &Comparison::predicted_s),
           column_of("factor", "", comparisons, &Comparison::factor)}};
}

}  // namespace gridcube::calibration
