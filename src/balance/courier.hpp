#pragma once

#include <map>

#include "balance/venue.hpp"

namespace gridcube::balance {

// All that one member sends, counted. Where members can fail, it
// answers for each shipment until the receiver has acknowledged it.
class Courier {
 public:
  Courier(Venue& venue, PeId pe) : venue_(venue), pe_(pe) {}

  void post(PeId to, Message message);
  void ship(Address to, Source source, std::span<const Task> tasks);

  // The ledger stands for the user, so this is not the grid's traffic.
  void tell_ledger(Message message);

  // Makes tasks this member's, and has their move counted. Where members can fail, it gives their
  // new custody and tells the ledger.
  void take_custody(std::span<Task> tasks, const Holding& holding);

  void on_acknowledgement(const Acknowledgement& acknowledgement) {
    unacknowledged_.erase(acknowledgement.serial);
  }
  void on_unanswered(const Unanswered& unanswered);
  // Hands shipments that went unanswered back to the ledger.
  void give_up_on_overdue();
  bool awaits_acknowledgements() const { return !unacknowledged_.empty(); }
  void forget_shipments() { unacknowledged_.clear(); }

  std::int64_t messages_sent() const { return messages_sent_; }

 private:
  struct Pending {
    std::vector<Custody> tasks;
    bool is_overdue = false;
  };

  void ship_part(Address to, Source source, std::span<const Task> tasks, std::int64_t bytes);
  void check_exists(PeId to) const;

  Venue& venue_;
  PeId pe_;
  std::uint32_t serial_ = 0;
  std::int64_t messages_sent_ = 0;
  std::map<std::uint32_t, Pending> unacknowledged_;
};

}  // namespace gridcube::balance
