#include <algorithm>
#include <numeric>

#include "balance/policies/adaptive.hpp"

namespace gridcube::balance::adaptive {
namespace {

class Pe final : public Policy {
 public:
  void on_tasks(Seat& seat, Source source) override {
    const Load load = seat.load();
    const Address manager = seat.parent();
    const Link link = seat.grid().link(seat.address().pe, manager.pe);
    // A task stays if going to the manager and back could cost more than a better PE would save.
    double wait_s = (load.instructions - load.waiting_instructions) / load.speed;
    bool is_expected = source == Source::manager && load.idle_pes > 0;
    std::vector<Task> leaving;
    for (const Task& task : seat.queue().take_all()) {
      const double length_s = task.instructions / load.speed;
      if (std::exchange(is_expected, false) ||
          wait_s + length_s / 4 <= 2 * to_seconds(link.transit(task.bytes))) {
        seat.queue().push(task);
        wait_s += length_s;
      } else {
        leaving.push_back(task);
      }
    }
    const bool surprises = source == Source::manager ? load.idle_pes == 0 : !seat.queue().empty();
    if (surprises) report(seat);
    seat.send(manager, leaving);
  }

  void on_progress(Seat& seat) override { report(seat); }

 private:
  static void report(Seat& seat) {
    Load load = seat.load();
    if (load.waiting_tasks > 0)
      load = {.at = load.at,
              .instructions = load.instructions,
              .speed = load.speed,
              .busy_speed = load.speed};
    seat.report(load);
  }
};

class NetworkManager final : public Policy {
 public:
  void on_tasks(Seat& seat, Source source) override {
    rank_all_at_first(seat);
    if (source == Source::manager) herald_.invalidate();
    // Where a burst is coming in, a moment's wait lets its first tasks in queue order go first.
    if (seat.queue().size() > waiting_ + 1 && !idle_.empty() && gathering_until_ < seat.now()) {
      gathering_until_ = seat.now() + std::min(seat.tuning().mean_task / 1000,
                                               20 * seat.grid().longest_latency(Level::network));
    }
    act(seat);
  }

  void on_report(Seat& seat, std::size_t child) override {
    rank_all_at_first(seat);
    rank(seat, child);
    act(seat);
  }

  void on_request(Seat& seat, const Request& request) override {
    rank_all_at_first(seat);
    herald_.invalidate();
    if (request.is<Give>()) give(seat, request.as<Give>());
    act(seat);
  }

  void on_wake(Seat& seat) override { act(seat); }

  void on_heartbeat(Seat& seat) override {
    rank_all_at_first(seat);
    herald_.invalidate();
    act(seat);
  }

 private:
  void rank_all_at_first(Seat& seat) {
    if (std::exchange(is_ranked_, true)) return;
    for (std::size_t child = 0; child < seat.children().size(); ++child) rank(seat, child);
  }

  void rank(Seat& seat, std::size_t child) {
    const Load& load = seat.children()[child].load;
    idle_.update(child,
                 load.speed > 0 && load.idle_pes > 0 ? std::optional{-load.speed} : std::nullopt);
  }

  void dispatch(Seat& seat) {
    while (!seat.queue().empty() && !idle_.empty()) {
      const std::size_t child = idle_.first();
      Child& pe = seat.children()[child];
      const Task task = seat.queue().pop_front();
      seat.send(pe.address, task);
      pe.load = {.at = seat.now(),
                 .instructions = task.instructions,
                 .speed = pe.load.speed,
                 .busy_speed = pe.load.speed};
      rank(seat, child);
    }
  }

  void act(Seat& seat) {
    if (seat.now() < gathering_until_) return seat.wake_at(gathering_until_);
    dispatch(seat);
    waiting_ = seat.queue().size();
    if (waiting_ > 0 && seat.now() < silent_until_) return seat.wake_at(silent_until_);
    herald_.report_if_changed(seat, static_cast<std::int64_t>(idle_.size()),
                              static_cast<std::int64_t>(waiting_));
  }

  // The home network keeps to the queue order, so nothing starves. What it gives away are its
  // shortest tasks, which gain most from not waiting behind the rest.
  void give(Seat& seat, const Give& order) {
    const std::span<const Task> tasks = seat.queue().in_order();
    constexpr std::int64_t searched = 256;
    std::vector<std::size_t> positions(
        std::min<std::size_t>(tasks.size(), searched + 4 * order.tasks));
    std::iota(positions.begin(), positions.end(), 0);
    // A task whose bytes would arrive after all the work here is done is better left.
    const Level level =
        std::max(seat.grid().common_level(seat.address().pe, order.receiver.pe), Level::network);
    const double bytes_per_s = seat.grid().link(level).bytes_per_s / order.sharers;
    const auto hold_s = [&](std::size_t position) {
      return static_cast<double>(tasks[position].bytes) / bytes_per_s;
    };
    const Load load = seat.load();
    double& link_free_s = link_free_s_[level];
    link_free_s = std::max(link_free_s, to_seconds(seat.now()));
    const auto arrives_late = [&](std::size_t position) {
      return (link_free_s - to_seconds(seat.now()) + hold_s(position)) * load.speed >
             load.instructions;
    };
    std::erase_if(positions, arrives_late);
    if (positions.empty()) {
      if (!tasks.empty()) silent_until_ = seat.now() + seat.tuning().period;
      return seat.tell(order.receiver, Nothing{});
    }
    auto given = positions.begin() + std::min<std::ptrdiff_t>(order.tasks, std::ssize(positions));
    std::nth_element(positions.begin(), given, positions.end(),
                     [&](std::size_t one, std::size_t other) {
                       return GoesFirst{Order::shortest}(tasks[one], tasks[other]);
                     });
    given = std::find_if(positions.begin(), given, [&](std::size_t position) {
      if (arrives_late(position)) return true;
      link_free_s += hold_s(position);
      return false;
    });
    std::sort(positions.begin(), given);
    seat.send(order.receiver, seat.queue().remove({positions.begin(), given}));
  }

  // Fastest first.
  Ranking idle_;
  bool is_ranked_ = false;
  Herald herald_;
  std::size_t waiting_ = 0;
  Time gathering_until_ = Time::min();
  // After refusing an order, so as not to be asked again at once.
  Time silent_until_ = Time::min();
  // When what it has given away will have left.
  PerLevel<double> link_free_s_;
};

}  // namespace

std::unique_ptr<Policy> make_pe() { return std::make_unique<Pe>(); }
std::unique_ptr<Policy> make_network_manager() { return std::make_unique<NetworkManager>(); }

}  // namespace gridcube::balance::adaptive
