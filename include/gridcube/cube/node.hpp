#pragma once

#include <functional>
#include <tuple>

#include "gridcube/cube/packet.hpp"
#include "gridcube/cube/routine.hpp"
#include "gridcube/runtime/actor.hpp"

namespace gridcube::cube {

// The node on which a program's host part runs.
inline constexpr NodeId host = 0;

using network::Collective;

// What the virtual clock charges for a computation. It lasts until both have been done.
struct Cost {
  // NOLINTNEXTLINE(google-explicit-constructor): most computations give only their operations.
  Cost(double operation_count, double byte_count = 0)
      : operations(operation_count), bytes(byte_count) {}

  double operations;
  // Those read or those written, whichever are more. The ranks of a node share its memory.
  double bytes;
};

// Where a program makes a call, for its diagnosis. The compiler fills it in.
struct Place {
  static Place here(const char* function = __builtin_FUNCTION(), int line = __builtin_LINE()) {
    return {function, line};
  }

  const char* function = "";
  int line = 0;
};

// What a program can do. Its nodes are the ranks of its job. All must call the same collectives in
// the same order, and the machine's library picks their algorithms.
class Node {
 public:
  NodeId id() const { return id_; }
  virtual NodeId count() const = 0;
  virtual Time now() const = 0;

  // Copies the payload and returns at once, like MPI_Bsend. Messages to one node arrive in the
  // order sent.
  template <Payload T>
  void send(NodeId destination, const T& payload, Tag tag = 0, Place place = Place::here()) {
    if (tag < 0) throw run_failed("a message has the negative tag {}", tag);
    post(destination, tag, bytes_of(payload), std::ssize(bytes_of(payload)), place);
  }

  // The same, padded to `bytes`. Real ranks move the padding; the virtual clock only charges for
  // it.
  template <Payload T>
  void send_as(NodeId destination, const T& payload, std::int64_t bytes,
               Place place = Place::here()) {
    post(destination, 0, bytes_of(payload), bytes, place);
  }

  // Awaits the earliest matching message. A Packet also tells its source, tag and hops.
  template <class T = Packet>
  [[nodiscard]] auto recv(NodeId source = any_source, Tag tag = any_tag,
                          Place place = Place::here()) {
    return Receipt<T>{*this, source, tag, place};
  }

  // Awaits `function(arguments...)`, for which the virtual clock charges `cost`. On the wall
  // clock it runs on another thread while this node's router goes on forwarding.
  template <class Function, class... Arguments>
  [[nodiscard]] auto compute(Cost cost, Function&& function, Arguments&&... arguments) {
    static_assert(
        std::is_lvalue_reference_v<Function> || std::is_trivially_destructible_v<Function>,
        "GCC 12 destroys a temporary lambda's captures twice: give the lambda a name");
    return Computation<Function, Arguments...>{
        *this, cost, {std::forward<Function>(function), std::forward<Arguments>(arguments)...}};
  }

  // Awaits the passing of that much time.
  [[nodiscard]] auto idle(Duration length) { return Pause{{}, *this, length}; }

  Routine<void> barrier(Place place = Place::here());

  template <Payload T>
  Routine<T> broadcast(T value, NodeId root = host, Place place = Place::here());

  // Only the root's result is whole. Values are combined in node order under the library
  // `hypercube`; under the others `combine` must commute, as MPI's own operations do.
  template <Payload T, class Combine>
  Routine<T> reduce(T value, Combine combine, NodeId root = host, Place place = Place::here());

  template <Payload T, class Combine>
  Routine<T> allreduce(T value, Combine combine, Place place = Place::here());

  // These three combine lists of one length item by item.
  template <Plain Item, class Combine>
  Routine<std::vector<Item>> reduce_each(std::vector<Item> items, Combine combine,
                                         NodeId root = host, Place place = Place::here());
  template <Plain Item, class Combine>
  Routine<std::vector<Item>> allreduce_each(std::vector<Item> items, Combine combine,
                                            Place place = Place::here());
  // Gives this node its equal share of the result.
  template <Plain Item, class Combine>
  Routine<std::vector<Item>> reduce_scatter(std::vector<Item> items, Combine combine,
                                            Place place = Place::here());

  // All nodes' lists, which have one length, in node order.
  template <Plain Item>
  Routine<std::vector<Item>> allgather(std::vector<Item> items, Place place = Place::here());

  // At the root, all nodes' items in node order; elsewhere nothing.
  template <Plain Item>
  Routine<std::vector<Item>> gather(std::vector<Item> items, NodeId root = host,
                                    Place place = Place::here());

  // Splits the root's items into consecutive shares. The first nodes take one more if need be.
  template <Plain Item>
  Routine<std::vector<Item>> scatter(std::vector<Item> items, NodeId root = host,
                                     Place place = Place::here());

  // Sends `parts[k]` to node k, and gives what each node sent here.
  template <Payload T>
  Routine<std::vector<T>> all_to_all(std::vector<T> parts, Place place = Place::here());

  // Awaits the traffic of a collective of `count` items, with no data.
  [[nodiscard]] auto collective(Collective collective, std::int64_t count,
                                std::int64_t item_bytes = 1, NodeId root = host,
                                Place place = Place::here()) {
    return CollectiveWait{{}, *this, collective, root, count, item_bytes, nullptr, place};
  }

 protected:
  // This node's part in a collective.
  struct CollectiveWait : std::suspend_always {
    bool await_suspend(std::coroutine_handle<> waiter) { return !node.join(*this, waiter); }

    Node& node;
    Collective collective;
    NodeId root;
    // As in a `CollectiveCall`, but of the whole list in a scatter with a buffer.
    std::int64_t count;
    std::int64_t item_bytes;
    network::Buffer* buffer;
    Place place;
  };

  explicit Node(NodeId id) : id_(id) {}
  ~Node() = default;

  virtual void post(NodeId destination, Tag tag, std::span<const std::byte> payload,
                    std::int64_t bytes, Place place) = 0;
  virtual void pause(Duration length, std::coroutine_handle<> waiter) = 0;
  // True if a match was there and is now in `into`. Otherwise it will be when `waiter` is resumed.
  virtual bool claim(NodeId source, Tag tag, Packet& into, Place place,
                     std::coroutine_handle<> waiter) = 0;
  virtual void work(Cost cost, decltype(Work::job) job, std::coroutine_handle<> waiter) = 0;
  // True if it has ended already.
  virtual bool join(CollectiveWait& wait, std::coroutine_handle<> waiter) = 0;

 private:
  struct Pause : std::suspend_always {
    void await_suspend(std::coroutine_handle<> waiter) const { node.pause(length, waiter); }

    Node& node;
    Duration length;
  };

  template <class T>
  struct Receipt : std::suspend_always {
    Receipt(Node& at, NodeId from, Tag tagged, Place called)
        : node(at), source(from), tag(tagged), place(called) {}
    bool await_suspend(std::coroutine_handle<> waiter) {
      return !node.claim(source, tag, packet, place, waiter);
    }
    T await_resume() {
      if constexpr (std::is_same_v<T, Packet>) {
        return std::move(packet);
      } else {
        return std::exchange(packet, {}).template as<T>();
      }
    }

    Node& node;
    NodeId source;
    Tag tag;
    Place place;
    Packet packet;
  };

  // Holds references to what has a name, and takes over temporaries.
  template <class Function, class... Arguments>
  struct Computation : std::suspend_always {
    using Call = std::tuple<Function, Arguments...>;
    using Returned = std::invoke_result_t<Function, Arguments...>;

    Computation(Node& at, Cost charged, Call what)
        : node(at), cost(charged), call(std::move(what)) {}
    void await_suspend(std::coroutine_handle<> waiter) {
      node.work(
          cost, [this](const std::stop_token&) { run(); }, waiter);
    }
    Returned await_resume() {
      if (failure) std::rethrow_exception(failure);
      return result.take();
    }

    void run() try {
      const auto invoke = [](auto&&... parts) {
        return std::invoke(std::forward<decltype(parts)>(parts)...);
      };
      if constexpr (std::is_void_v<Returned>) {
        std::apply(invoke, std::move(call));
      } else {
        result.return_value(std::apply(invoke, std::move(call)));
      }
    } catch (...) {
      failure = std::current_exception();
    }

    Node& node;
    Cost cost;
    Call call;
    detail::Result<Returned> result;
    std::exception_ptr failure;
  };

  NodeId id_;
};

}  // namespace gridcube::cube

#include "gridcube/cube/collectives.hpp"
