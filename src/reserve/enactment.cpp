#include "reserve/enactment.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace gridcube::reserve {
namespace {

// One node's part in a job. Its lowest node leads it.
struct Slot {
  std::int32_t job;
  ActorId leader;
  std::int32_t nodes;
  Time start;
  Time finish;
};

struct Call {
  static constexpr int kind = 0;
  enum class Word { ready, go } word;
  std::int32_t job;
};

class NodeRunner final : public Actor {
 public:
  explicit NodeRunner(std::vector<Slot> slots) : slots_(std::move(slots)) {}

  void on_start(Context& context) override { await_slot(context); }

  void on_timer(Context& context, Token token) override {
    Slot& slot = slots_[current_];
    if (token == slot_has_come)
      return context.send(slot.leader, Message::of(Call{Call::Word::ready, slot.job}), {});
    slot.finish = context.now();
    ++current_;
    await_slot(context);
  }

  void on_message(Context& context, Message message) override {
    const Call call = message.head<Call>();
    Slot& slot = slots_[current_];
    if (call.word == Call::Word::go) {
      const Duration length = slot.finish - slot.start;
      slot.start = context.now();
      return context.start_work({length}, work_is_done);
    }
    // The leader's own call is among them, so the count is full only for its current job.
    std::vector<ActorId>& ready = ready_[call.job];
    ready.push_back(message.from());
    if (call.job != slot.job || std::ssize(ready) < slot.nodes) return;
    for (const ActorId member : ready)
      context.send(member, Message::of(Call{Call::Word::go, call.job}), {});
    ready_.erase(call.job);
  }

  const std::vector<Slot>& slots() const { return slots_; }

 private:
  static constexpr Token slot_has_come = 0;
  static constexpr Token work_is_done = 1;

  void await_slot(Context& context) {
    if (current_ < slots_.size()) context.set_timer(slots_[current_].start, slot_has_come);
  }

  std::vector<Slot> slots_;
  std::size_t current_ = 0;
  std::map<std::int32_t, std::vector<ActorId>> ready_;
};

std::vector<std::vector<Slot>> slots_by_node(const std::vector<Fate>& fates, int nodes) {
  std::vector<std::vector<Slot>> slots(nodes);
  for (std::int32_t job = 0; job < std::ssize(fates); ++job) {
    const Fate& fate = fates[job];
    std::int32_t width = 0;
    for (const NodeRange range : fate.nodes) width += range.end - range.first;
    for (const NodeRange range : fate.nodes) {
      for (int node = range.first; node < range.end; ++node)
        slots[node].push_back({job, fate.nodes.front().first, width, fate.start, fate.finish});
    }
  }
  // One order for all nodes, or two jobs could wait for each other.
  for (auto& own : slots)
    std::ranges::sort(own, {}, [](const Slot& slot) {
      return std::tuple{slot.start, slot.finish, slot.job};
    });
  return slots;
}

}  // namespace

Outcome enact(World& world, std::vector<Fate>& fates, Timing timing) {
  NodeRunner runner(world.scatter(slots_by_node(fates, world.size())));
  Cast cast{std::vector<int>(world.size()), std::vector<Actor*>(world.size())};
  std::iota(cast.rank_of.begin(), cast.rank_of.end(), 0);
  cast.actors[world.rank()] = &runner;
  const Outcome outcome = run_actors(world, cast, timing);

  const std::vector<Slot> measured = world.gather(runner.slots());
  for (const Slot& slot : measured)
    std::tie(fates[slot.job].start, fates[slot.job].finish) = std::pair{never, Time{}};
  for (const Slot& slot : measured) {
    fates[slot.job].start = std::min(fates[slot.job].start, slot.start);
    fates[slot.job].finish = std::max(fates[slot.job].finish, slot.finish);
  }
  return outcome;
}

}  // namespace gridcube::reserve
