// The paper's policy. Its three algorithms are one manager at three levels.
#include <algorithm>
#include <optional>
#include <queue>

#include "balance/policies/built_in.hpp"
#include "balance/policies/transfer_plan.hpp"
#include "gridcube/balance/reporting_policy.hpp"

namespace gridcube::balance {
namespace {

enum class HierarchicalNote { average, invite, shed };

// Down to managers: the load of the whole group above.
struct Average {
  static constexpr auto kind = HierarchicalNote::average;
  Load load;
};

// Down the receiving side: find PEs with this much room, and offer them to the giver.
struct Invite {
  static constexpr auto kind = HierarchicalNote::invite;
  Address giver;
  double instructions;
  double average_s;
};

// Down the giving side, with PEs' offers: send them tasks while overloaded.
struct Shed {
  static constexpr auto kind = HierarchicalNote::shed;
  double average_s;
  // How many overloaded members may be sending over the same way out.
  double sharers = 1;
};

double overload_limit(const Seat& seat, double average_s) {
  return average_s * (1 + seat.tuning().tolerance);
}

std::ptrdiff_t count_overloaded(const Seat& seat, std::span<const Child> children,
                                double average_s) {
  const double limit_s = overload_limit(seat, average_s);
  const Time now = seat.now();
  return std::ranges::count_if(children, [&](const Child& child) {
    return child.load.speed > 0 && child.load.seconds_at(now) > limit_s;
  });
}

class HierarchicalPe final : public ReportingPolicy {
 public:
  void on_request(Seat& seat, const Request& request) override {
    const auto shed = request.as<Shed>();
    const double limit_s = overload_limit(seat, shed.average_s);
    const double now_s = to_seconds(seat.now());
    const std::size_t waiting = seat.queue().size();
    Load load = seat.load();
    for (const Offer& offer : request.items<Offer>()) {
      const Level level =
          std::max(seat.grid().common_level(seat.address().pe, offer.receiver.pe), Level::network);
      const Link link = seat.grid().link(level);
      Channel channel{to_seconds(link.latency), link.bytes_per_s / shed.sharers,
                      std::max(link_free_s_[level] - now_s, 0.0)};
      seat.send(offer.receiver, select_tasks(seat.queue(), load, offer, channel, limit_s));
      link_free_s_[level] = now_s + channel.busy_s;
    }
    if (seat.queue().size() != waiting) on_progress(seat);
  }

 private:
  bool needs_reports(const Seat& /*seat*/) const override { return true; }

  // When what it has given away will have left.
  PerLevel<double> link_free_s_;
};

class Manager final : public ReportingPolicy {
 public:
  void on_report(Seat& seat, std::size_t child) override {
    heard_news_ = true;
    ReportingPolicy::on_report(seat, child);
  }

  void on_wake(Seat& seat) override {
    const Time now = seat.now();
    Load load = seat.load();
    const bool news = std::exchange(heard_news_, false);
    if (news) {
      projected_.assign(seat.children().begin(), seat.children().end());
      projected_at_ = now;
      if (load.speed > 0 && load.waiting_tasks > 0) balance_children(seat, load.seconds_at(now));
      send_average_down(seat, load);
    }
    load.escalates = load.waiting_tasks > 0 && needs_help(seat);
    const bool changed = std::exchange(escalates_, load.escalates) != load.escalates;
    if ((news || changed) && parent_listens(seat)) seat.report(load);
  }

  void on_request(Seat& seat, const Request& request) override {
    if (request.is<Average>()) {
      above_ = request.as<Average>().load;
      wake_next_period(seat);
    } else if (request.is<Invite>()) {
      find_room(seat, request.as<Invite>());
    } else {
      const auto offers = request.items<Offer>();
      pass_on_offers(seat, {offers.begin(), offers.end()}, request.as<Shed>());
    }
  }

  void on_heartbeat(Seat& seat) override {
    Load load = seat.load();
    load.escalates = escalates_;
    if (seat.level() != Level::grid) seat.report(load);
  }

 private:
  bool needs_reports(const Seat& /*seat*/) const override { return true; }

  // The children's loads as they will be once this period's transfers are done, so that room is
  // not promised twice. A giver may find no task that fits, so this is not kept for longer.
  std::span<Child> projected(Seat& seat) {
    if (projected_.empty() || seat.now() - projected_at_ > seat.tuning().period) {
      projected_.assign(seat.children().begin(), seat.children().end());
      projected_at_ = seat.now();
    }
    return projected_;
  }

  std::vector<Transfer> plan(Seat& seat, std::vector<Offer> offers, double average_s,
                             bool only_if_escalated) {
    auto transfers = plan_transfers(projected(seat), std::move(offers),
                                    overload_limit(seat, average_s), seat.now(), only_if_escalated);
    for (const Transfer& transfer : transfers) {
      projected_[transfer.giver].load.expect(-transfer.instructions, seat.now());
    }
    return transfers;
  }

  void balance_children(Seat& seat, double average_s) {
    const bool of_groups = seat.level() != Level::network;
    const auto transfers =
        plan(seat, collect_offers(projected_, average_s, seat.now()), average_s, of_groups);
    for (const Transfer& transfer : transfers) {
      projected_[transfer.offer.child].load.expect(transfer.instructions, seat.now());
      if (!of_groups) continue;
      seat.tell(transfer.offer.receiver,
                Invite{projected_[transfer.giver].address, transfer.instructions, average_s});
    }
    if (!of_groups) order_givers(seat, transfers, {average_s});
  }

  void find_room(Seat& seat, Invite invite) {
    std::vector<Offer> chosen;
    std::priority_queue offers(MoreLoaded{},
                               collect_offers(projected(seat), invite.average_s, seat.now()));
    for (; !offers.empty() && invite.instructions > 0; offers.pop()) {
      const Offer& offer = offers.top();
      const double share = std::min(offer.room, invite.instructions);
      invite.instructions -= share;
      projected_[offer.child].load.expect(share, seat.now());
      if (seat.level() == Level::network) {
        chosen.push_back(offer);
      } else {
        seat.tell(offer.receiver, Invite{invite.giver, share, invite.average_s});
      }
    }
    if (!chosen.empty())
      seat.tell(invite.giver, Shed{invite.average_s}, std::span<const Offer>(chosen));
  }

  void pass_on_offers(Seat& seat, std::vector<Offer> offers, Shed shed) {
    const auto givers = count_overloaded(seat, seat.children(), shed.average_s);
    shed.sharers *= static_cast<double>(std::max<std::ptrdiff_t>(givers, 1));
    order_givers(seat, plan(seat, std::move(offers), shed.average_s, false), shed);
  }

  void order_givers(Seat& seat, std::span<const Transfer> transfers, const Shed& shed) {
    std::vector<Offer> offers;
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      offers.push_back(transfers[i].offer);
      if (i + 1 < transfers.size() && transfers[i + 1].giver == transfers[i].giver) continue;
      seat.tell(projected_[transfers[i].giver].address, shed, std::span<const Offer>(offers));
      offers.clear();
    }
  }

  static void send_average_down(Seat& seat, const Load& load) {
    if (seat.level() == Level::network || load.speed == 0) return;
    for (const Child& child : seat.children()) {
      if (child.load.waiting_tasks > 0) seat.tell(child.address, Average{load});
    }
  }

  bool needs_help(Seat& seat) {
    if (!above_ || !parent_listens(seat)) return false;
    const auto overloaded = count_overloaded(seat, projected(seat), above_->seconds_at(seat.now()));
    return overloaded >=
           (seat.level() == Level::network ? seat.tuning().net_max : seat.tuning().clu_max);
  }

  std::vector<Child> projected_;
  Time projected_at_{};
  std::optional<Load> above_;
  bool heard_news_ = false;
  bool escalates_ = false;
};

}  // namespace

std::unique_ptr<Policy> make_hierarchical(Level level) {
  if (level == Level::pe) return std::make_unique<HierarchicalPe>();
  return std::make_unique<Manager>();
}

}  // namespace gridcube::balance
