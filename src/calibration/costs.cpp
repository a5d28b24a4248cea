#include "calibration/costs.hpp"

#include <algorithm>

#include "calibration/emulation.hpp"
#include "calibration/least_squares.hpp"
#include "gridcube/core/grouping.hpp"

namespace gridcube::calibration {
namespace {

constexpr auto cost_keys = std::to_array<std::string_view>(
    {"library.overhead", "library.matching", "library.packing", "node.latency", "node.bandwidth",
     "node.cache_bandwidth", "node.memory_bandwidth", "node.cache", "node.reduce_bandwidth",
     "port.latency", "link.bandwidth", "port.gap", "link.burst"});

// The virtual clock counts whole nanoseconds, which is too coarse for the slope of a cost of ten.
// So the fit runs a machine that is this much slower.
constexpr double fit_dilation = 64;

// How far machines typically lie from the typical values, as a logarithm.
constexpr double usual_spread = 1;
// Two nodes hardly tell it from the overhead, and it is much the same loop in every library.
constexpr double packing_spread = 0.07;

// Of a switch and a cable. Two nodes cannot tell it from their ports' latency.
constexpr double typical_link_latency_s = 150e-9;

bool spans_nodes(const Measurement& measured) { return measured.point.nodes() > 1; }

bool is_pingpong_between_nodes(const Measurement& measured) {
  return measured.point.call == Call::pingpong && spans_nodes(measured);
}

// Whatever the algorithm, a node has sent this much by the end of the call.
double least_bytes_out(const Point& point) {
  const double bytes = static_cast<double>(point.bytes);
  const double own = point.ranks_per_node;
  if (point.call == Call::alltoall) return bytes * own * (point.ranks - own);
  const bool from_each = point.call == Call::allgather || point.call == Call::stream;
  return from_each ? bytes * own : bytes;
}

// No more than a plain message took, or without those, than one step of a collective.
double most_latency_s(const Fitting& fitting, const Platform& platform) {
  double plain_s = INFINITY;
  for (const Measurement& measured : fitting.times) {
    const Call call = measured.point.call;
    if (spans_nodes(measured) && (call == Call::pingpong || call == Call::sendrecv))
      plain_s = std::min(plain_s, measured.seconds);
  }
  if (std::isfinite(plain_s)) return plain_s;

  constexpr Duration step = std::chrono::microseconds{1};
  Platform steps_alone{
      .topology = platform.topology, .link = {}, .port = {step}, .mpi = platform.mpi};
  steps_alone.mpi.eager_bytes.reset();
  double step_s = INFINITY;
  for (const Measurement& measured : fitting.times) {
    if (spans_nodes(measured) && collective_at(measured.point))
      step_s = std::min(
          step_s, to_seconds(step) / std::exp(log_error(fitting.world, steps_alone, measured)));
  }
  return std::isfinite(step_s) ? step_s : 0;
}

std::vector<double> typical_costs(const Fitting& fitting, const Platform& platform) {
  const double cores = platform.node.cores;
  std::vector<double> costs(Costs::count);
  costs[Costs::overhead] = 100e-9;
  costs[Costs::matching] = 25e-9;
  costs[Costs::packing] = 38e-9;
  costs[Costs::node_latency] = 200e-9;
  costs[Costs::pair_bandwidth] = 8e9;
  costs[Costs::cache_bandwidth] = std::max(8e9, 3e9 * cores);
  costs[Costs::memory_bandwidth] = std::max(8e9, 1.5e9 * cores);
  costs[Costs::cache] = 2e6;
  costs[Costs::reduce_bandwidth] = 4e9;
  costs[Costs::burst] = 1;

  // Networks differ a thousandfold, so theirs start from the bounds that the times set.
  double most_bytes_per_s = 1e3;
  for (const Measurement& measured : fitting.times) {
    if (spans_nodes(measured))
      most_bytes_per_s =
          std::max(most_bytes_per_s, least_bytes_out(measured.point) / measured.seconds);
  }
  costs[Costs::latency] = std::clamp(most_latency_s(fitting, platform), 1e-6, 1.0);
  costs[Costs::bandwidth] = most_bytes_per_s;
  costs[Costs::gap] = costs[Costs::latency] / 30;
  for (double& cost : costs) cost = std::log(cost);
  return costs;
}

}  // namespace

Costs::Costs(const Fitting& fitting, const Platform& platform)
    : fitting_(fitting),
      typical_(typical_costs(fitting, platform)),
      spans_nodes_(std::ranges::any_of(fitting.times, spans_nodes)),
      times_latency_(std::ranges::any_of(fitting.times, is_pingpong_between_nodes)),
      knows_memory_(std::isfinite(platform.node.memory_bytes_per_s)),
      hops_(static_cast<int>(platform.topology.make(2)->route(0, 1).size()) - 1) {
  if (knows_memory_) {
    typical_[memory_bandwidth] = std::log(platform.node.memory_bytes_per_s);
    typical_[cache] = std::log(platform.node.cache_bytes);
  }
  values_ = typical_;
}

Platform Costs::applied(const Values& values, Platform platform, double dilation) const {
  // Far past any machine, and within what the clock can count.
  const auto value = [&](Name name) {
    constexpr double widest = 9;
    return std::exp(std::clamp(values[name], typical_[name] - widest, typical_[name] + widest));
  };
  const auto time = [&](double seconds) { return from_seconds(seconds * dilation); };
  const auto rate = [&](Name name) { return value(name) / dilation; };
  platform.mpi.overhead = time(value(overhead));
  platform.mpi.matching = time(value(matching));
  platform.mpi.packing = time(value(packing));
  Platform::Node& node = platform.node;
  node.pair = {time(value(node_latency)), rate(pair_bandwidth)};
  node.cache_bytes_per_s = rate(cache_bandwidth);
  node.memory_bytes_per_s = rate(memory_bandwidth);
  node.cache_bytes = value(cache);
  // Any core adds this quickly. If a library's reductions are slower, that is their slowdown.
  constexpr double least_reduce_bytes_per_s = 1e9;
  node.reduce_bytes_per_s = std::max(rate(reduce_bandwidth), least_reduce_bytes_per_s / dilation);

  // With nothing measured between nodes, they are as near as two ranks of one.
  const double latency_s = value(spans_nodes_ ? latency : node_latency);
  const double link_s = std::min(latency_s / hops_, typical_link_latency_s);
  platform.link = {time(link_s), rate(spans_nodes_ ? bandwidth : pair_bandwidth)};
  platform.port = {time(std::max(latency_s - hops_ * link_s, 0.0)),
                   time(spans_nodes_ ? value(gap) : 0)};
  platform.burst_bytes = has_burst_ ? value(burst) : 0;
  return platform;
}

// An all-to-all on two large nodes is many messages, and one size is much like the next. So of such
// calls only every few sizes are emulated, and those count for the rest.
void Costs::choose_samples(const Platform& platform) {
  // Each step of the fit emulates the samples once for every cost.
  const auto most_messages =
      static_cast<std::int64_t>(std::min(fitting_.most_messages / 7, 6e5)) + 1;
  const std::int64_t most_cheap_messages = most_messages / 120;
  std::vector<Measurement> dear;
  std::int64_t messages = 0;
  samples_.clear();
  for (const Measurement& measured : fitting_.times) {
    const std::int64_t sent = emulate(fitting_.world, platform, measured.point).messages;
    if (sent <= most_cheap_messages) {
      samples_.push_back({measured, 1});
    } else {
      dear.push_back(measured);
      messages += sent;
    }
  }
  const std::size_t stride = messages / most_messages + 1;
  for (std::size_t i = stride / 2; i < dear.size(); i += stride)
    samples_.push_back({dear[i], std::sqrt(stride)});
}

double Costs::sample_residual(const Platform& dilated, const Sample& sample) const {
  const double error = log_error(fitting_.world, dilated, sample.measured) - std::log(fit_dilation);
  return sample.weight * softened(error, usual_error);
}

double Costs::misfit(const Values& values, const Platform& platform) const {
  const Platform dilated = applied(values, platform, fit_dilation);
  double sum = 0;
  for (const Sample& sample : samples_) sum += std::pow(sample_residual(dilated, sample), 2);
  return sum;
}

bool Costs::affects(std::size_t cost, const Point& point) const {
  if (cost == reduce_bandwidth) return point.call == Call::reduce || point.call == Call::allreduce;
  // On two nodes it looks just like the overhead.
  if (cost == matching) return false;
  if (cost == packing) return point.call == Call::alltoall;
  if (was_measured(cost)) return false;
  if (cost == burst && !has_burst_) return false;
  if (cost >= latency) return point.nodes() > 1;
  return cost == overhead || cost == pair_bandwidth || point.ranks_per_node > 1;
}

void Costs::fit(const Platform& platform, int most_steps) {
  choose_samples(applied_to(platform));
  // After the samples' residuals come the costs' own, which hold them near their typical values.
  const auto residual = [&](const Values& values, std::size_t row) {
    if (row < samples_.size())
      return sample_residual(applied(values, platform, fit_dilation), samples_[row]);
    const std::size_t cost = row - samples_.size();
    const double excess = values[cost] - typical_[cost];
    // It counts as much as four times, and so gives way where all of those disagree.
    if (cost == latency && holds_latency_) return 2 * softened(excess, usual_error);
    return excess / (cost == packing ? packing_spread : usual_spread);
  };
  const auto depends = [&](std::size_t row, std::size_t cost) {
    return row < samples_.size() ? affects(cost, samples_[row].measured.point)
                                 : row - samples_.size() == cost;
  };
  Solution solution =
      solve({samples_.size() + count, residual, depends, most_steps, fitting_.deadline}, values_);
  values_ = std::move(solution.unknowns);
  deviations_ = std::move(solution.deviations);
}

// Only a ping-pong leaves a link idle for long enough to show it.
void Costs::try_burst(const Platform& platform) {
  if (!times_latency_) return;
  Costs shaped = *this;
  shaped.has_burst_ = true;
  std::erase_if(shaped.samples_, [](const Sample& sample) {
    return !spans_nodes(sample.measured) || collective_at(sample.measured.point);
  });
  // A burst makes a ping-pong up to twice as quick, which a fit without one takes for bandwidth.
  const auto best_with = [&](double bytes) {
    std::pair best{HUGE_VAL, values_};
    for (const double share : {1.0, 0.84, 0.71, 0.59, 0.5}) {
      shaped.values_[bandwidth] = values_[bandwidth] + std::log(share);
      shaped.values_[burst] = shaped.typical_[burst] = std::log(bytes);
      best = std::min(best, {shaped.misfit(shaped.values_, platform), shaped.values_});
    }
    return best;
  };
  const auto plain = best_with(1);
  auto best = plain;
  // Bursts past the largest message all look alike, so a larger one must be clearly better.
  for (int bytes = 2 << 10; bytes <= 2 << 20; bytes *= 2) {
    if (auto tried = best_with(bytes); tried.first < 0.9 * best.first) best = std::move(tried);
  }
  constexpr double needed_share = 0.7;
  has_burst_ = best.first < needed_share * plain.first;
  if (!has_burst_) return;
  values_ = best.second;
  typical_[burst] = values_[burst];
  typical_[bandwidth] = values_[bandwidth];
}

std::vector<std::string> Costs::undetermined() const {
  std::vector<std::string> keys;
  for (std::size_t cost = 0; cost < (spans_nodes_ ? burst : latency); ++cost) {
    const bool is_inferred = cost == latency && !times_latency_;
    if (is_inferred || (deviations_[cost] > usual_spread / 2 && !was_measured(cost)))
      keys.emplace_back(cost_keys[cost]);
  }
  return keys;
}

}  // namespace gridcube::calibration
