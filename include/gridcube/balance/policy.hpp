#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>

#include "gridcube/balance/load.hpp"
#include "gridcube/balance/task.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/platform/grid.hpp"
#include "gridcube/runtime/message.hpp"

namespace gridcube::balance {

// A PE, or the manager of that level which the PE hosts.
struct Address {
  Level level = Level::pe;
  PeId pe = 0;

  bool operator==(const Address&) const = default;
};

// A manager's stale view of one of its PEs, networks or clusters. One that is absent has no speed.
struct Child {
  Address address;
  Load load;
};

// The same for every seat of a run.
struct Tuning {
  Duration period{};
  double tolerance = 0;
  std::int32_t net_max = 1;
  std::int32_t clu_max = 1;
  // The mean task on a PE of mean speed.
  Duration mean_task{};
  // Some have no home, or theirs may be absent.
  bool tasks_enter_at_root = false;
};

// A policy's own message: a small plain note that names its `kind`, and a list of plain items.
class Request {
 public:
  template <Plain Note>
  bool is() const {
    return head().note_kind == static_cast<int>(Note::kind);
  }
  template <Plain Note>
  Note as() const {
    Note note;
    std::memcpy(static_cast<void*>(&note), head().note.data(), sizeof note);
    return note;
  }
  template <Plain Item>
  std::span<const Item> items() const {
    return message_.items<Head, Item>();
  }
  Address sender() const { return {head().from, message_.from()}; }

  // For the seat.
  struct Head {
    static constexpr int kind = 0;
    Level from;
    Level to;
    int note_kind;
    std::array<std::byte, 84> note;
  };
  explicit Request(const Message& message) : message_(message) {}

 private:
  const Head& head() const { return message_.head<Head>(); }

  const Message& message_;
};

// One place in the tree, as its policy sees it: what it knows, and what it can do. Every seat has a
// queue. A PE runs the tasks in its own, and a manager's holds them until its policy sends them on.
class Seat {
 public:
  virtual Time now() const = 0;
  virtual const Grid& grid() const = 0;
  virtual const Tuning& tuning() const = 0;
  virtual Random& random() = 0;

  virtual Address address() const = 0;
  Level level() const { return address().level; }
  // Where this seat's network, cluster or grid manager is believed to be.
  virtual Address manager(Level level) const = 0;
  Address parent() const { return manager(above(level())); }

  virtual TaskQueue& queue() = 0;
  // The policy may amend these with what it has set in motion; the next report overwrites that.
  virtual std::span<Child> children() = 0;
  // A PE's own load, or the sum of a manager's children and queue.
  virtual Load load() const = 0;

  // Moves tasks that were taken from the queue. They pay for their bytes.
  virtual void send(Address to, std::span<const Task> tasks) = 0;
  void send(Address to, const Task& task) { send(to, {&task, 1}); }

  // To the parent.
  virtual void report(const Load& load) = 0;

  template <Plain Note, Plain Item = std::byte>
  void tell(Address to, const Note& note, std::span<const Item> items = {}) {
    Request::Head head{level(), to.level, static_cast<int>(Note::kind), {}};
    static_assert(sizeof note <= sizeof head.note, "send large data as items");
    if constexpr (!std::is_empty_v<Note>) std::memcpy(head.note.data(), &note, sizeof note);
    post(to.pe, Message::of(head, items));
  }

  // Asks for `on_wake`. Of several requests, only the earliest is kept.
  virtual void wake_at(Time time) = 0;

 protected:
  ~Seat() = default;
  virtual void post(PeId to, Message message) = 0;
};

// Where tasks came from.
enum class Source { user, manager, peer };

// Each seat has a policy object of its own. After any event, an idle PE starts its first task.
//
// Where members can fail, notes can be lost, but never tasks. So with every heartbeat a seat gets
// `on_heartbeat`, and should then say again whatever it is waiting on.
class Policy {
 public:
  virtual ~Policy() = default;

  // Tasks were added to the seat's queue. Those with no home come to the root's, from the user.
  virtual void on_tasks(Seat& seat, Source source) = 0;
  // A PE's task ended, or its speed changed.
  virtual void on_progress(Seat& /*seat*/) {}
  // A PE has nothing to run: at the start, or after a task.
  virtual void on_idle(Seat& /*seat*/) {}
  // `seat.children()[child]` has reported, or fallen silent.
  virtual void on_report(Seat& /*seat*/, std::size_t /*child*/) {}
  virtual void on_request(Seat& /*seat*/, const Request& /*request*/) {}
  virtual void on_wake(Seat& /*seat*/) {}
  // If this sends no report, the seat sends its load, by which the parent knows that it is alive.
  virtual void on_heartbeat(Seat& /*seat*/) {}
};

using MakePolicy = std::function<std::unique_ptr<Policy>(Level level)>;

Registry<MakePolicy>& policies();

}  // namespace gridcube::balance
