// Finds a vendor's algorithms. Libraries take those with few steps for small sizes and those that
// move few bytes for large ones, so the search goes through a list in that order.
#include <algorithm>

#include "calibration/emulation.hpp"
#include "calibration/fitting.hpp"
#include "calibration/least_squares.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::calibration {
namespace {

std::vector<std::string> candidates_for(Call call) {
  switch (call) {
    case Call::barrier:
      return {"two_level", "dissemination"};
    case Call::bcast:
      return {"two_level", "in_order_binomial", "scatter_allgather_ring"};
    case Call::reduce:
      return {"two_level", "binomial", "rabenseifner"};
    // A ring moves the same bytes as the last of these, so two nodes cannot tell them apart.
    case Call::allreduce:
      return {"recursive_doubling", "two_level", "rabenseifner"};
    case Call::allgather:
      return {"recursive_doubling", "two_level", "ring"};
    case Call::alltoall:
      return {"modified_bruck", "linear", "pairwise"};
    default:
      return {};
  }
}

// Two nodes may look as if it did, but no library sends the smallest blocks one by one.
bool is_plausible(std::string_view algorithm, std::int64_t bytes) {
  constexpr std::int64_t most_small_bytes = 32;
  return bytes > most_small_bytes ||
         !(algorithm.ends_with("ring") || algorithm == "linear" || algorithm == "pairwise");
}

// The best choices up to some size, of those that end in one algorithm.
struct Path {
  double misfit = 0;
  std::vector<AlgorithmRule> rules;
};

// A slowdown will make up for a level that is off, so what counts most is how a second node changes
// the time.
double misfit_of(const Fitting& fitting, const Platform& platform,
                 std::span<const Measurement> times) {
  double sum = 0;
  std::optional<double> in_one_node;
  for (const Measurement& measured : times) {
    const double error = log_error(fitting.world, platform, measured);
    const auto add = [&](double weight, double part) {
      sum += weight * std::pow(softened(part, usual_error), 2);
    };
    if (measured.point.nodes() == 1) {
      in_one_node = error;
      add(0.1, error);
    } else if (in_one_node) {
      add(0.4, error);
      add(0.6, error - *in_one_node);
    } else {
      add(1, error);
    }
  }
  return sum;
}

std::vector<AlgorithmRule> find_rules_of(Call call, const Sizes& sizes, const Fitting& fitting,
                                         Platform& platform) {
  // What a change of algorithm must gain, as about two points that fit badly.
  constexpr double change_penalty = 4;
  const std::string collective = name_of(call, call_names);
  std::vector<Path> paths;
  for (const std::string& algorithm : candidates_for(call))
    paths.push_back({0, {{collective, 0, algorithm}}});
  std::int64_t before = 0;
  for (const auto& [bytes, times] : sizes) {
    const auto between =
        std::llround(std::sqrt(static_cast<double>(before) * static_cast<double>(bytes)));
    // From the last, so that each sees the others as they were at the size before.
    for (auto path = paths.end(); path-- != paths.begin();) {
      AlgorithmRule rule = path->rules.back();
      const auto best = std::ranges::min_element(paths.begin(), path, {}, &Path::misfit);
      if (best != path && best->misfit + change_penalty < path->misfit) {
        *path = {best->misfit + change_penalty, best->rules};
        path->rules.push_back({collective, between, rule.algorithm});
      }
      rule.from_bytes = 0;
      platform.mpi.rules = {rule};
      path->misfit +=
          is_plausible(rule.algorithm, bytes) ? misfit_of(fitting, platform, times) : HUGE_VAL;
    }
    before = bytes;
  }
  return std::ranges::min(paths, {}, &Path::misfit).rules;
}

}  // namespace

std::vector<AlgorithmRule> find_rules(const Fitting& fitting, Platform platform) {
  std::map<Call, Sizes> calls;
  for (const Measurement& measured : fitting.times) {
    if (const auto call = collective_at(measured.point))
      calls[measured.point.call][call->bytes()].push_back(measured);
  }
  std::vector<AlgorithmRule> rules;
  for (const auto& [call, sizes] : calls)
    std::ranges::move(find_rules_of(call, sizes, fitting, platform), std::back_inserter(rules));
  return rules;
}

}  // namespace gridcube::calibration
