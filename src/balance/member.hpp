#pragma once

#include "balance/load_log.hpp"
#include "balance/processor.hpp"
#include "balance/station.hpp"
#include "balance/timetable.hpp"

namespace gridcube::balance {

// What the members on one rank share.
struct Venue {
  const Scenario& scenario;
  MakePolicy make_policy;
  std::size_t samples_per_pe = 0;

  // Of the event being handled.
  Context* context = nullptr;
  Time now{};

  Traffic traffic;
};

// The actor for one PE and the managers that it hosts.
class Member final : public Actor {
 public:
  Member(Venue& venue, PeId id, std::span<const Task> arrivals);

  void on_start(Context& context) override;
  void on_message(Context& context, Message message) override;
  void on_timer(Context& context, Token token) override;

  // For its stations.
  Venue& venue() const { return venue_; }
  PeId id() const { return id_; }
  Random& random() { return random_; }
  PeId leader(Level level) const;
  Load running_load() const;
  void ship(Address to, Source source, std::span<const Task> tasks);
  void post(PeId to, Message message);
  void set_wake_timer(Level level, Time time);

  // For the results.
  const LoadLog& load_log() const { return load_log_; }
  std::int64_t messages_received() const { return messages_received_; }

 private:
  enum class Timer : Token { wake_pe, wake_network, wake_cluster, wake_grid, arrival, task_end };

  const Grid& grid() const { return venue_.scenario.grid; }
  Station* station(Level level) { return level == Level::pe ? &pe_ : managers_[level].get(); }
  void enter(Context& context);
  void host_manager(Level level);

  void take_arrivals();
  void on_shipment(const Message& message);
  void on_report(const Message& message);
  void on_task_end();
  void keep_busy();
  void log_load();

  Venue& venue_;
  PeId id_;
  Random random_;
  Processor processor_;
  Timetable arrivals_;
  Station pe_;
  PerLevel<std::unique_ptr<Station>> managers_;
  // A member sends one shipment at a time over each level's link.
  PerLevel<Time> link_free_at_;
  LoadLog load_log_;
  std::int64_t messages_received_ = 0;
};

}  // namespace gridcube::balance
