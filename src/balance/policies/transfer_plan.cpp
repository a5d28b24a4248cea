#include "balance/policies/transfer_plan.hpp"

#include <algorithm>
#include <queue>

namespace gridcube::balance {
namespace {

struct Giver {
  double load_s;
  double movable;
  std::size_t child;

  bool operator<(const Giver& other) const {
    return std::tie(load_s, other.child) < std::tie(other.load_s, child);
  }
};

}  // namespace

std::vector<Offer> collect_offers(std::span<const Child> children, double average_s, Time now) {
  std::vector<Offer> offers;
  for (std::size_t child = 0; child < children.size(); ++child) {
    const Load& load = children[child].load;
    if (load.speed == 0) continue;
    const double load_s = load.seconds_at(now);
    if (load_s >= average_s) continue;
    offers.push_back(
        {children[child].address, (average_s - load_s) * load.speed, load_s, load.speed, child});
  }

  return offers;
}

std::vector<Transfer> plan_transfers(std::span<const Child> children, std::vector<Offer> offers,
                                     double limit_s, Time now, bool only_if_escalated) {
  std::priority_queue<Giver> givers;
  double smallest = INFINITY;
  for (std::size_t child = 0; child < children.size(); ++child) {
    const Load& load = children[child].load;
    if (load.speed == 0 || load.waiting_tasks == 0 || (only_if_escalated && !load.escalates))
      continue;
    if (load.seconds_at(now) <= limit_s) continue;
    givers.push({load.seconds_at(now), load.waiting_instructions, child});
    smallest = std::min(smallest, load.smallest_waiting);
  }
  // In a wide group that is nearly level, this leaves few.
  std::erase_if(offers, [&](const Offer& offer) { return offer.room < smallest; });
  std::priority_queue receivers(MoreLoaded{}, std::move(offers));

  std::vector<Transfer> transfers;
  while (!givers.empty() && !receivers.empty()) {
    Giver giver = givers.top();
    Offer offer = receivers.top();
    const Load& load = children[giver.child].load;
    // An offer that is too small for this giver's tasks is a slow PE's or nearly full, so a later
    // one may still do.
    receivers.pop();
    if (offer.room < load.smallest_waiting) continue;
    givers.pop();

    const double surplus = std::max((giver.load_s - limit_s) * load.speed,
                                    load.waiting_instructions / load.waiting_tasks);
    const double moved = std::min({surplus, giver.movable, offer.room});
    transfers.push_back({giver.child, offer, moved});
    // Each round uses up the giver or the offer.
    if (moved < offer.room) {
      offer.room -= moved;
      offer.load_s += moved / offer.speed;
      receivers.push(offer);
    } else if (moved < std::min(surplus, giver.movable)) {
      giver.load_s -= moved / load.speed;
      giver.movable -= moved;
      if (giver.load_s > limit_s) givers.push(giver);
    }
  }
  std::ranges::stable_sort(transfers, {}, &Transfer::giver);
  return transfers;
}

std::vector<Task> select_tasks(TaskQueue& queue, Load& load, Offer offer, Channel& channel,
                               double limit_s) {
  // Bounds the search in a long queue of which nothing fits.
  constexpr int most_passed_over = 256;
  std::vector<Task> selected;
  double behind = 0;
  int passed_over = 0;
  for (std::size_t position = queue.size(); position-- > 0 && passed_over < most_passed_over;) {
    if (load.instructions <= limit_s * load.speed || offer.room < queue.smallest()) break;
    const Task& task = queue.in_order()[position];
    const double ends_here_s = (load.instructions - behind) / load.speed;
    const double sent_s = channel.busy_s + static_cast<double>(task.bytes) / channel.bytes_per_s;
    const double ends_there_s =
        std::max(offer.load_s, sent_s + channel.latency_s) + task.instructions / offer.speed;
    if (task.instructions > offer.room || ends_there_s >= ends_here_s) {
      behind += task.instructions;
      ++passed_over;
      continue;
    }
    channel.busy_s = sent_s;
    offer.room -= task.instructions;
    offer.load_s = ends_there_s;
    load.instructions -= task.instructions;
    selected.push_back(queue.remove(position));
  }
  std::ranges::reverse(selected);
  return selected;
}

}  // namespace gridcube::balance
