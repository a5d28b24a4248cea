#include "network/profiler.hpp"

#include <map>
#include <sstream>

namespace gridcube::network {
namespace {

// These bound a profile's memory, however long or wide the run.
constexpr std::int32_t most_stretches = 1 << 20;
constexpr Rank most_blocks = 64;

}  // namespace

Profiler::Profiler(const Job& job, Rank first_own, Rank own)
    : job_(job),
      first_own_(first_own),
      keeps_timeline_(job.profiling == Profiling::with_timeline),
      stretches_of_each_(std::clamp(most_stretches / job.ranks, 4, 1 << 14)),
      ranks_per_block_((job.ranks - 1) / most_blocks + 1),
      blocks_((job.ranks - 1) / ranks_per_block_ + 1),
      ranks_(own),
      traffic_bytes_(blocks_ * blocks_) {}

void Profiler::refuse_long_timeline() const {
  if (std::ssize(states_) + std::ssize(deliveries_) <= limits::timeline_rows) return;
  throw bad_input(
      "the timeline has more than {} states and messages.\nLeave out --timeline, or replay a "
      "shorter run or a region of it.",
      limits::timeline_rows);
}

void Profiler::add_state(const Profile::State& state) {
  if (!keeps_timeline_) return;
  states_.emplace_back(state).rank = job_.program_rank(state.rank);
  refuse_long_timeline();
}

void Profiler::note_delivery(const Profile::Delivery& delivery) {
  if (!keeps_timeline_) return;
  deliveries_.push_back({job_.program_rank(delivery.from), job_.program_rank(delivery.to),
                         delivery.sent, delivery.received, delivery.bytes});
  refuse_long_timeline();
}

void Profiler::end_call(Rank rank, Time now) {
  RankProfile& own = of(rank);
  if (!own.is_in_call) return;
  own.is_in_call = false;
  calls_[own.site].time_s += to_seconds(now - own.call_start);
  add_state({rank, own.site, own.call_start, now});
}

void Profiler::catch_up(Rank rank, Time now) {
  const Time end = of(rank).path.end;
  if (now > end) spend(rank, end, Cause::compute, now - end, {});
}

void Profiler::begin_call(Rank rank, Time now, SiteId site, bool counts) {
  catch_up(rank, now);
  RankProfile& own = of(rank);
  if (own.is_in_call && own.site == site && !counts) return;
  end_call(rank, now);
  Profile::Call& call = calls_[site];
  call.count += counts ? 1 : 0;
  call.compute_s += to_seconds(own.recent_compute);
  own.recent_compute = {};
  own.site = site;
  own.call_start = now;
  own.is_in_call = true;
}

void Profiler::spend(Rank rank, Time now, Cause cause, Duration length, Duration excess) {
  RankProfile& own = of(rank);
  if (own.is_absent) return;
  own.path.extend_to(now, Cause::overhead);
  own.path.add(cause, length);
  if (cause == Cause::overhead || length == Duration{}) return;
  end_call(rank, now);
  own.ideal.time += length;
  own.ideal.steady += std::max(length - excess, Duration{});
  const bool computes = cause == Cause::compute;
  add_state({rank, computes ? Profile::computing : Profile::idling, now, now + length});
  if (!computes) return;
  own.compute += length;
  own.recent_compute += length;
}

void Profiler::begin_absence(Rank rank, Time now, Cause cause) {
  catch_up(rank, now);
  of(rank).is_absent = true;
  of(rank).absence = cause;
}

void Profiler::end_absence(Rank rank, Time now) {
  RankProfile& own = of(rank);
  if (!own.is_absent) return;
  own.is_absent = false;
  spend(rank, own.path.end, own.absence, std::max(now - own.path.end, Duration{}), {});
}

void Profiler::join(Rank rank, const IdealTime& time) {
  RankProfile& own = of(rank);
  if (time.time > own.ideal.time)
    calls_[own.site].waiting_s += to_seconds(time.time - own.ideal.time);
  own.ideal.advance_to(time);
}

void Profiler::end_program(Rank rank, Time now) {
  begin_call(rank, now, Profile::the_end, false);
  of(rank).is_in_call = false;
  of(rank).is_absent = true;
  keep_stretch(rank);
}

void Profiler::keep_stretch(Rank rank) {
  RankProfile& own = of(rank);
  const StretchId id{rank, own.kept++};
  kept_.push_back({id, own.path.after, own.site, own.path.since});
  own.path = {id, own.path.end, own.path.end};
}

Stamp Profiler::stamp(Rank rank, Time now, const Request* part_of) {
  RankProfile& own = of(rank);
  // A collective that nobody waited for may go on after its program has ended.
  if (own.is_absent) return {own.ideal, own.path, now};
  own.path.extend_to(now, Cause::overhead);
  if (own.path.since[Cause::compute] + own.path.since[Cause::idle] > Duration{}) {
    // Past its share, a rank keeps a stretch only as often as the run grows by a fixed fraction.
    const bool is_long = own.path.end - own.path.start >= now / stretches_of_each_ * 4;
    if (own.kept < stretches_of_each_ || is_long) {
      keep_stretch(rank);
    } else {
      has_merged_ = true;
    }
  }
  Stamp stamp{own.ideal, own.path, now};
  if (part_of != nullptr) stamp.ideal.advance_to(part_of->ideal_end);
  return stamp;
}

void Profiler::follow(Rank rank, const Path& path) {
  RankProfile& own = of(rank);
  if (!own.is_absent && path.end > own.path.end) own.path = path;
}

Profiler::Proxy& Profiler::proxy_for(Request& request) {
  if (spare_proxies_.empty()) spare_proxies_.push_back(&proxies_.emplace_back());
  Proxy& proxy = *spare_proxies_.back();
  spare_proxies_.pop_back();
  proxy.profiler_ = this;
  proxy.request_ = &request;
  return proxy;
}

Request& Profiler::Proxy::release(const IdealTime& end) {
  request_->ideal_end.advance_to(end);
  profiler_->spare_proxies_.push_back(this);
  return *request_;
}

void Profiler::Proxy::on_sent() { release(stamp.ideal).on_sent(); }

void Profiler::Proxy::on_received(Message message, std::int64_t number) {
  Request& request = release(stamp_of(message).ideal);
  request.on_received(std::move(message), number);
}

void Profiler::gather_calls(World& world, Profile& profile) const {
  std::vector<Profile::Call> calls;
  for (const auto& [site, call] : calls_) calls.emplace_back(call).site = site;
  std::map<SiteId, Profile::Call> sums;
  for (const Profile::Call& call : world.gather(std::move(calls))) {
    Profile::Call& sum = sums[call.site];
    sum = {call.site,
           sum.count + call.count,
           sum.bytes + call.bytes,
           sum.time_s + call.time_s,
           sum.waiting_s + call.waiting_s,
           sum.compute_s + call.compute_s};
  }
  for (const auto& [site, sum] : sums) profile.calls.push_back(sum);

  std::vector<char> text;
  for (const auto& [id, site] : sites_)
    fmt::format_to(std::back_inserter(text), "{}\t{}\t{}\n", id, site.call, site.place);
  text = world.gather(std::move(text));
  std::istringstream lines({text.begin(), text.end()});
  std::map<SiteId, Profile::Site> sites;
  for (Profile::Site site; lines >> site.id;) {
    std::getline(std::getline(lines.ignore(), site.call, '\t'), site.place);
    sites[site.id] = site;
  }
  for (const auto& [id, site] : sites) profile.sites.push_back(site);
}

// It is found backwards, from the last stretch of the rank that ended last.
void Profiler::gather_path(World& world, Profile& profile) {
  struct Ending {
    Time time;
    IdealTime ideal;
    StretchId stretch;
    bool has_merged;
  };
  std::vector<Ending> endings;
  for (const RankProfile& own : ranks_)
    endings.push_back({own.path.end, own.ideal, own.path.after, has_merged_});
  ranks_ = {};
  endings = world.gather(std::move(endings));
  std::vector<Kept> all = world.gather(std::vector(kept_.begin(), kept_.end()));
  kept_ = {};
  if (!world.is_root()) return;

  IdealTime last;
  for (const Ending& ending : endings) last.advance_to(ending.ideal);
  profile.ideal_time = last.time;
  profile.steady_time = last.steady;
  profile.path_is_merged = std::ranges::any_of(endings, &Ending::has_merged);
  const Ending latest = std::ranges::max(endings, {}, &Ending::time);
  Profile::Call& at_the_end =
      *std::ranges::find(profile.calls, Profile::the_end, &Profile::Call::site);
  for (const Ending& ending : endings) {
    at_the_end.time_s += to_seconds(latest.time - ending.time);
    at_the_end.waiting_s += to_seconds(last.time - ending.ideal.time);
  }

  std::vector<std::size_t> firsts(endings.size() + 1);
  for (std::size_t rank = 0; rank < endings.size(); ++rank)
    firsts[rank + 1] = firsts[rank] + endings[rank].stretch.number + 1;
  std::vector<const Kept*> by_id(all.size());
  for (const Kept& kept : all) by_id[firsts[kept.id.rank] + kept.id.number] = &kept;
  for (StretchId id = latest.stretch; id.rank >= 0;) {
    const Kept& kept = *by_id[firsts[id.rank] + id.number];
    profile.critical_path.push_back({job_.program_rank(id.rank), kept.site, kept.times});
    id = kept.after;
  }
  std::ranges::reverse(profile.critical_path);
}

Profile Profiler::finish(World& world) {
  Profile profile{.ranks_per_block = ranks_per_block_};
  std::vector<Duration> compute;
  for (const RankProfile& own : ranks_) compute.push_back(own.compute);
  profile.compute = compute = world.gather(std::move(compute));
  for (Rank rank = 0; rank < std::ssize(compute); ++rank)
    profile.compute[job_.program_rank(rank)] = compute[rank];
  gather_calls(world, profile);
  gather_path(world, profile);
  profile.traffic_bytes.resize(traffic_bytes_.size());
  for (std::size_t cell = 0; const std::int64_t bytes : world.gather(traffic_bytes_))
    profile.traffic_bytes[cell++ % traffic_bytes_.size()] += bytes;
  profile.states = world.gather(std::move(states_));
  profile.deliveries = world.gather(std::move(deliveries_));
  std::ranges::stable_sort(profile.states, {}, &Profile::State::rank);
  std::ranges::stable_sort(profile.deliveries, {}, &Profile::Delivery::to);
  return profile;
}

}  // namespace gridcube::network
