#pragma once

#include <span>
#include <vector>

#include "gridcube/balance/policy.hpp"

// The paper's location and selection rules, as pure functions.
namespace gridcube::balance {

// An underloaded PE or group, and the instructions that would bring it up to the average.
struct Offer {
  Address receiver;
  double room = 0;
  double load_s = 0;
  double speed = 0;
  // Its position among the children that made the offers.
  std::size_t child = 0;
};

struct MoreLoaded {
  bool operator()(const Offer& one, const Offer& other) const {
    return std::tie(one.load_s, one.receiver.pe) > std::tie(other.load_s, other.receiver.pe);
  }
};

struct Transfer {
  std::size_t giver = 0;
  Offer offer;
  // What the giver is expected to send.
  double instructions = 0;
};

// The children below the average.
std::vector<Offer> collect_offers(std::span<const Child> children, double average_s, Time now);

// Pairs the child that is furthest above `limit_s` with the least loaded offer, again and again.
// The result is grouped by giver.
std::vector<Transfer> plan_transfers(std::span<const Child> children, std::vector<Offer> offers,
                                     double limit_s, Time now, bool only_if_escalated);

// One PE's share of the links to a receiver.
struct Channel {
  double latency_s = 0;
  double bytes_per_s = INFINITY;
  // Until what it has already sent has left.
  double busy_s = 0;
};

// Takes from the back of the queue the tasks that fit the offer and would finish sooner there,
// until `load` is no longer above `limit_s`. It keeps that and the channel up to date.
std::vector<Task> select_tasks(TaskQueue& queue, Load& load, Offer offer, Channel& channel,
                               double limit_s);

}  // namespace gridcube::balance
