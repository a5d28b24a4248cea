#pragma once

#include <filesystem>
#include <span>

#include "gridcube/results/run.hpp"

namespace gridcube::report {

// A run's time, as its diagnosis divides it.
struct TimeAtCount {
  double ranks = 1;
  double compute_s = 0;
  // What the ranks would wait for each other on a free network.
  double imbalance_s = 0;
  double communication_s = 0;
  // Communication inside one node says nothing of that between several.
  bool uses_network = true;

  double time_s() const { return compute_s + imbalance_s + communication_s; }
};

// Carries each of the three parts on to more ranks, by the laws that fit its last few counts.
class Extrapolation {
 public:
  static constexpr std::size_t fewest_counts = 4;
  // Of the largest count. Nothing is said beyond it.
  static constexpr double furthest = 16;

  struct Prediction {
    TimeAtCount parts;
    // The laws' disagreement, and their misfit.
    double low_s = 0;
    double high_s = 0;
  };

  // Where the efficiency falls below a level. Each is empty if it does not within reach.
  struct Limit {
    std::optional<double> likely;
    std::optional<double> least;
    std::optional<double> most;
  };

  // There are at least `fewest_counts`, all different, and the largest uses the network.
  Extrapolation(std::vector<TimeAtCount> known, bool weak);

  const std::vector<TimeAtCount>& known() const { return known_; }
  Prediction at(double ranks) const;
  // Against the smallest count.
  double efficiency(double ranks, double time_s) const;
  // The largest count that keeps it, from the largest known count on.
  Limit limit_of(double least_efficiency) const;

 private:
  // Two terms, each a factor times a shape in the ranks.
  struct Law {
    std::array<std::size_t, 2> shapes{};
    std::array<double, 2> factors{};
    double squared_misfit = 0;
    double weight = 0;

    double at(double ranks) const;
  };
  struct Laws {
    std::vector<Law> all;
    // Of the best, as a share of the whole time.
    double misfit = 0;
  };

  static Laws fit(std::span<const TimeAtCount> points, double TimeAtCount::*part,
                  std::optional<std::size_t> first_shape);

  std::vector<TimeAtCount> known_;
  bool weak_;
  std::array<Laws, 3> laws_;
};

struct ExtrapolationRequest {
  // The default is two, four and eight times the largest count.
  std::vector<double> ranks;
  // Runs on more are not fitted, and are set beside the prediction.
  std::optional<double> fitted_up_to;
  double least_efficiency = 0.7;
};

// A record for each count and each curve of emulated runs in the files.
std::vector<Record> extrapolate(std::span<const std::filesystem::path> inputs,
                                const ExtrapolationRequest& request);

}  // namespace gridcube::report
