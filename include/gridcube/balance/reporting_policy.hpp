#pragma once

#include <vector>

#include "gridcube/balance/policy.hpp"

namespace gridcube::balance {

// The policy `none`, and a base for others. Changed loads go up the tree once a period, and a
// manager sends each task that it gets down to its least loaded child. Only `none` itself makes
// tasks wait for a home that is absent; under a derived policy they enter at the root.
class ReportingPolicy : public Policy {
 public:
  void on_tasks(Seat& seat, Source source) override;
  void on_progress(Seat& seat) override;
  void on_report(Seat& seat, std::size_t child) override;
  void on_wake(Seat& seat) override;

 protected:
  // By default only where tasks enter at the root, since nothing else reads the reports.
  virtual bool needs_reports(const Seat& seat) const;

  // Wakes at this level's next turn. The levels take turns from the bottom up, so that one period
  // carries a report all the way to the root.
  static void wake_next_period(Seat& seat);
  // False if no manager above has a choice of children.
  static bool parent_listens(const Seat& seat);

 private:
  struct Candidate {
    double drained_at_s;
    std::size_t child;
  };

  void send_down(Seat& seat);
  void rank_children(Seat& seat);

  // A heap, so that placing a task does not scan a wide group. Reports make it stale.
  std::vector<Candidate> ranking_;
  Time ranked_at_{};
  bool ranking_is_stale_ = true;
};

}  // namespace gridcube::balance
