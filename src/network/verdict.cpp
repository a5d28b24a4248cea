#include "network/verdict.hpp"

#include <algorithm>

#include "network/diagnosis.hpp"

namespace gridcube::network {
namespace {

struct Loss {
  double seconds = 0;
  std::string limit;
  // Like `imbalance, most of it before the Allreduce`.
  std::string text;
};

class Judge {
 public:
  Judge(const Job& job, const Execution& execution, const Record& summary)
      : job_(job),
        execution_(execution),
        profile_(*execution.profile),
        parts_(execution),
        jitter_s_(summary.has("jitter_s") ? summary.number("jitter_s") : 0) {
    for (const Profile::Stretch& stretch : profile_.critical_path) path_ += stretch.times;
  }

  Verdict verdict() const {
    const std::string at = fmt::format("At {} rank{}", job_.ranks, job_.ranks == 1 ? "" : "s");
    if (parts_.time_s == 0) return {"nothing", at + " the run takes no time."};
    std::array losses{imbalance(), serialization(), transfer()};
    std::ranges::stable_sort(losses, std::greater{}, &Loss::seconds);
    const auto& [first, second, third] = losses;
    if (parts_.most_compute_s == 0)
      return {first.limit, fmt::format("{} nothing is computed, and {} of the time goes to {}.", at,
                                       share(first), first.text)};
    if (first.seconds < 0.02 * parts_.time_s)
      return {"nothing",
              fmt::format("{} {:.0f}% of the time is compute, and nothing else takes 2%.", at,
                          100 * parts_.mean_compute_s / parts_.time_s)};
    std::string text = fmt::format("{} {} is lost to {}.", at, share(first), first.text);
    if (second.seconds >= std::max(first.seconds / 3, 0.02 * parts_.time_s))
      text += fmt::format(" Another {} goes to {}.", share(second), second.text);
    return {first.limit, text};
  }

 private:
  std::string share(const Loss& loss) const {
    return fmt::format("{:.0f}%", 100 * loss.seconds / parts_.time_s);
  }
  double on_path_s(Cause cause) const { return to_seconds(path_[cause]); }

  // Like `most of it before the Allreduce in solve`, for the call with most of `seconds_in(call)`.
  template <class SecondsIn>
  std::string where(std::string_view preposition, SecondsIn seconds_in) const {
    double all_s = 0;
    for (const Profile::Call& call : profile_.calls) all_s += std::max(seconds_in(call), 0.0);
    if (all_s == 0) return {};
    const Profile::Call worst = std::ranges::max(profile_.calls, {}, seconds_in);
    const double part = seconds_in(worst) / all_s;
    const std::string how_much = part > 0.5 ? "most" : fmt::format("{:.0f}%", 100 * part);
    const auto site = std::ranges::find(profile_.sites, worst.site, &Profile::Site::id);
    if (site == profile_.sites.end())
      return fmt::format(", {} of it before the program's end", how_much);
    return fmt::format(", {} of it {} the {}{}{}", how_much, preposition,
                       site->call.substr(site->call.starts_with("MPI_") ? 4 : 0),
                       site->place.empty() ? "" : " in ", site->place);
  }
  std::string where_ranks_wait() const {
    return where("before", [](const Profile::Call& call) { return call.waiting_s; });
  }

  Loss imbalance() const {
    const auto busiest = std::ranges::max_element(profile_.compute) - profile_.compute.begin();
    return {parts_.most_compute_s - parts_.mean_compute_s, "imbalance",
            fmt::format("imbalance{}; rank {} computes {:.3g} times the mean", where_ranks_wait(),
                        busiest, parts_.most_compute_s / parts_.mean_compute_s)};
  }

  Loss serialization() const {
    const double lost_s = parts_.ideal_s - parts_.most_compute_s;
    if (on_path_s(Cause::idle) > lost_s / 2)
      return {lost_s, "idle", "sleep, file I/O and other time that is only copied"};
    if (jitter_s_ > lost_s / 2)
      return {lost_s, "jitter",
              "waiting for steps that were slower than usual, which may be the recording's jitter"};
    return {lost_s, "serialization",
            "serialization, as ranks wait for each other's work in turn" + where_ranks_wait()};
  }

  struct BusiestLink {
    std::string name;
    double busy_s = 0;
    // Against the other links that were used.
    double times_the_mean = 1;
  };

  BusiestLink busiest_link() const {
    const auto busy_s = [&](const LinkLoad& load) {
      const Link link =
          job_.platform.delayed(job_.topology.link(load.from, load.port, job_.platform.link));
      return static_cast<double>(load.bytes) / link.bytes_per_s;
    };
    const std::vector<LinkLoad>& links = execution_.links;
    if (links.size() < 2) return {};
    const LinkLoad busiest = std::ranges::max(links, {}, busy_s);
    double others_s = -busy_s(busiest);
    for (const LinkLoad& load : links) others_s += busy_s(load);
    return {job_.topology.link_name(busiest.from, busiest.port), busy_s(busiest),
            busy_s(busiest) / others_s * static_cast<double>(links.size() - 1)};
  }

  Loss moving_bytes(double lost_s) const {
    const BusiestLink link = busiest_link();
    const bool queues = on_path_s(Cause::contention) > on_path_s(Cause::bandwidth) / 2;
    if (link.busy_s > 0.6 * lost_s && link.times_the_mean > (queues ? 1.5 : 2.5))
      return {lost_s, "congestion",
              fmt::format("the congested link {}, which is busy {:.0f}% of the time and {:.2g} "
                          "times as long as the "
                          "others",
                          link.name, 100 * link.busy_s / parts_.time_s, link.times_the_mean)};
    return {lost_s, "bandwidth",
            queues ? "the bandwidth of links that messages queue for" : "the links' bandwidth"};
  }

  Loss transfer() const {
    const double lost_s = parts_.time_s - parts_.ideal_s;
    const std::array<std::pair<double, Loss>, 5> causes{
        {{on_path_s(Cause::latency), {lost_s, "latency", "the network's latency"}},
         {on_path_s(Cause::bandwidth) + on_path_s(Cause::contention), moving_bytes(lost_s)},
         {on_path_s(Cause::memory), {lost_s, "memory", "messages inside nodes"}},
         {on_path_s(Cause::overhead), {lost_s, "overhead", "the processors' overhead in MPI"}},
         {on_path_s(Cause::transfer), {lost_s, "transfer", "moving messages"}}}};
    auto [largest_s, loss] = std::ranges::max(causes, {}, &std::pair<double, Loss>::first);
    double all_s = 0;
    for (const auto& cause : causes) all_s += cause.first;
    if (largest_s < 0.8 * all_s) loss.text = "communication, above all " + loss.text;
    loss.text += where("in", [](const Profile::Call& call) {
      return call.site == Profile::the_end ? 0 : call.time_s - call.waiting_s;
    });
    return loss;
  }

  const Job& job_;
  const Execution& execution_;
  const Profile& profile_;
  TimeParts parts_;
  double jitter_s_;
  CauseTimes path_;
};

}  // namespace

Verdict judge(const Job& job, const Execution& execution, const Record& summary) {
  return Judge(job, execution, summary).verdict();
}

}  // namespace gridcube::network
