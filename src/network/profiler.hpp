#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "gridcube/network/header.hpp"
#include "gridcube/network/job.hpp"
#include "network/request.hpp"

namespace gridcube::network {

// Keeps the profile of the ranks that one process plays. `now` is always the rank's own time.
class Profiler {
 public:
  Profiler(const Job& job, Rank first_own, Rank own);

  // A call lasts until the next, or until the rank works or ends.
  void begin_call(Rank rank, Time now, SiteId site, bool counts);
  void add_bytes(Rank rank, std::int64_t bytes) { calls_[of(rank).site].bytes += bytes; }
  bool has_name(SiteId site) const { return sites_.contains(site); }
  void name(const Profile::Site& site) { sites_.try_emplace(site.id, site); }

  // `excess` of it is jitter.
  void spend(Rank rank, Time now, Cause cause, Duration length, Duration excess);
  // For work or a pause whose length is known only when it ends.
  void begin_absence(Rank rank, Time now, Cause cause);
  void end_absence(Rank rank, Time now);
  // The rank has waited for something that ends at that time on a free network.
  void join(Rank rank, const IdealTime& time);
  void end_program(Rank rank, Time now);

  // For what the rank starts now. `part_of` is the collective that it belongs to, if any.
  Stamp stamp(Rank rank, Time now, const Request* part_of);
  void count_traffic(Rank from, Rank to, std::int64_t bytes) {
    traffic_bytes_[job_.program_rank(from) / ranks_per_block_ * blocks_ +
                   job_.program_rank(to) / ranks_per_block_] += bytes;
  }
  // Something has reached the rank. If that has been waiting, its own path now goes through it.
  void follow(Rank rank, const Path& path);
  void note_delivery(const Profile::Delivery& delivery);

  // Stands in for a request until its transfer ends, and keeps a stamp for it.
  class Proxy final : public Request {
   public:
    void on_sent() override;
    void on_received(Message message, std::int64_t number) override;

    Stamp stamp;

   private:
    friend class Profiler;
    Request& release(const IdealTime& end);

    Profiler* profiler_ = nullptr;
    Request* request_ = nullptr;
  };
  Proxy& proxy_for(Request& request);

  // Collective. Whole only on rank 0.
  Profile finish(World& world);

 private:
  struct Kept {
    StretchId id;
    StretchId after;
    SiteId site = 0;
    CauseTimes times;
  };

  struct RankProfile {
    IdealTime ideal;
    Path path;
    Duration compute{};
    // That no call has followed yet.
    Duration recent_compute{};
    Time call_start{};
    SiteId site = Profile::the_end;
    std::int32_t kept = 0;
    bool is_in_call = false;
    // Nothing that arrives can then be what it waits for.
    bool is_absent = false;
    Cause absence = Cause::compute;
  };

  RankProfile& of(Rank rank) { return ranks_[rank - first_own_]; }
  // On the wall clock a program's own code takes time too.
  void catch_up(Rank rank, Time now);
  void end_call(Rank rank, Time now);
  void keep_stretch(Rank rank);
  void add_state(const Profile::State& state);
  void refuse_long_timeline() const;
  void gather_calls(World& world, Profile& profile) const;
  void gather_path(World& world, Profile& profile);

  const Job& job_;
  Rank first_own_;
  bool keeps_timeline_;
  std::int32_t stretches_of_each_;
  Rank ranks_per_block_;
  Rank blocks_;
  std::vector<RankProfile> ranks_;
  std::deque<Kept> kept_;
  bool has_merged_ = false;
  absl::flat_hash_map<SiteId, Profile::Call> calls_;
  absl::flat_hash_map<SiteId, Profile::Site> sites_;
  std::vector<std::int64_t> traffic_bytes_;
  std::vector<Profile::State> states_;
  std::vector<Profile::Delivery> deliveries_;
  std::deque<Proxy> proxies_;
  std::vector<Proxy*> spare_proxies_;
};

}  // namespace gridcube::network
