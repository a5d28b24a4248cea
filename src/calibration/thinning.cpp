#include "calibration/thinning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "gridcube/core/error.hpp"

namespace gridcube::calibration {
namespace {

// With the dearest algorithm that the fit may try.
double messages_of(const Point& point) {
  const double ranks = point.ranks;
  const bool joins_all_pairs = point.call == Call::allgather || point.call == Call::alltoall;
  return ranks * (joins_all_pairs ? ranks : 2 * std::log2(ranks));
}

double messages_of(const std::vector<Measurement>& times) {
  double sum = 0;
  for (const Measurement& measured : times) sum += messages_of(measured.point);
  return sum;
}

// The same sizes stay on every number of ranks, since the fit compares those.
std::vector<Measurement> every_nth_size(std::vector<Measurement> times, unsigned stride,
                                        double cheap_messages) {
  std::erase_if(times, [&](const Measurement& measured) {
    const Point& point = measured.point;
    return messages_of(point) > cheap_messages &&
           std::bit_width(static_cast<std::uint64_t>(point.bytes) / 2) % stride != 0;
  });
  return times;
}

}  // namespace

void thin_out(Measurements& measurements, double most_messages) {
  // Between sizes that are further apart, a library may change its algorithm twice.
  constexpr unsigned widest_stride = 4;
  const double cheap_messages = most_messages / 200;
  std::vector<Measurement> times = measurements.times;
  while (!times.empty()) {
    for (unsigned stride = 1; stride <= widest_stride; ++stride) {
      std::vector<Measurement> kept = every_nth_size(times, stride, cheap_messages);
      if (kept.empty() || messages_of(kept) > most_messages) continue;
      if (kept.size() < measurements.times.size())
        measurements.notes.push_back(fmt::format(
            "To keep to the budget, the fit left out {} of the {} times, all of large collectives.",
            measurements.times.size() - kept.size(), measurements.times.size()));
      measurements.times = std::move(kept);
      return;
    }
    const auto cost = [](const Measurement& measured) { return messages_of(measured.point); };
    const double dearest = cost(std::ranges::max(times, {}, cost));
    std::erase_if(times, [&](const Measurement& measured) { return cost(measured) == dearest; });
  }
  throw bad_input("the budget is too short to fit any of the times.\nGive a longer --budget.");
}

}  // namespace gridcube::calibration
