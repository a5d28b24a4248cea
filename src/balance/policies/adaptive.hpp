#pragma once

#include <optional>
#include <set>
#include <vector>

#include "gridcube/balance/policy.hpp"

// Our own policy. Tasks wait at their network's manager and are bound to a PE only when one is free
// (adaptive_network.cpp). Higher managers hold no tasks: they match groups that have idle PEs with
// groups that have a backlog, nearest first (adaptive_broker.cpp).
namespace gridcube::balance::adaptive {

enum class NoteKind { give, nothing };

// Down the giving side.
struct Give {
  static constexpr auto kind = NoteKind::give;
  Address receiver;
  std::int32_t tasks;
  // How many networks with a backlog may be sending over the same way out.
  std::int32_t sharers = 1;
};

// To a receiver whose giver turned out to have no task, so that it asks again.
struct Nothing {
  static constexpr auto kind = NoteKind::nothing;
};

// Some of a manager's children, in the order of a key.
class Ranking {
 public:
  // An empty key removes the child.
  void update(std::size_t child, std::optional<double> key) {
    if (keys_.size() <= child) keys_.resize(child + 1);
    if (keys_[child] == key) return;
    if (keys_[child]) order_.erase({*keys_[child], child});
    if (key) order_.emplace(*key, child);
    keys_[child] = key;
  }

  bool empty() const { return order_.empty(); }
  std::size_t size() const { return order_.size(); }
  std::size_t first() const { return order_.begin()->second; }

 private:
  std::vector<std::optional<double>> keys_;
  std::set<std::pair<double, std::size_t>> order_;
};

// A manager reports only when its idle PEs or its waiting tasks appear, vanish, double or halve, so
// that the traffic up the tree does not grow with the number of tasks.
class Herald {
 public:
  // The parent has changed its view, or a request of ours was met.
  void invalidate() { told_.reset(); }

  void report_if_changed(Seat& seat, std::int64_t idle, std::int64_t waiting) {
    const auto differs = [](std::int64_t one, std::int64_t other) {
      return one != other && std::max(one, other) >= 2 * std::min(one, other);
    };
    if (seat.grid().groups(seat.level()) == 1) return;
    if (told_ && !differs(told_->first, idle) && !differs(told_->second, waiting)) return;
    told_ = {idle, waiting};
    Load load = seat.load();
    load.idle_pes = static_cast<std::int32_t>(idle);
    load.waiting_tasks = static_cast<std::int32_t>(waiting);
    seat.report(load);
  }

 private:
  std::optional<std::pair<std::int64_t, std::int64_t>> told_;
};

std::unique_ptr<Policy> make_pe();
std::unique_ptr<Policy> make_network_manager();
std::unique_ptr<Policy> make_broker();

}  // namespace gridcube::balance::adaptive
