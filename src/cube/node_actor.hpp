#pragma once

#include <optional>

#include "cube/mailbox.hpp"
#include "cube/router.hpp"

namespace gridcube::cube {

// What all the vertices on one rank share.
struct Stage {
  const Topology& topology;
  const Machine& machine;
  const std::function<Program(Node&)>& program;
  Context* context = nullptr;

  std::int64_t messages = 0;
  Time last_end{};
};

// One vertex: a router, and on a node the program behind it.
class NodeActor final : public Actor, public Node {
 public:
  NodeActor(Stage& stage, NodeId id) : Node(id), stage_(stage) {}

  void on_start(Context& context) override;
  void on_message(Context& context, Message message) override;
  void on_timer(Context& context, Token token) override;

  NodeId count() const override { return stage_.topology.nodes(); }
  Time now() const override { return stage_.context->now(); }

  const Router& router() const { return router_; }
  // What the program is waiting to receive, if anything.
  std::optional<Selector> awaited() const;

 private:
  void post(NodeId destination, Tag tag, std::span<const std::byte> payload,
            std::int64_t bytes) override;
  void pause(Duration length, std::coroutine_handle<> waiter) override;
  bool claim(NodeId source, Tag tag, Packet& into, std::coroutine_handle<> waiter) override;
  void work(double operations, decltype(Work::job) job, std::coroutine_handle<> waiter) override;

  void resume(Context& context);

  Stage& stage_;
  Router router_;
  Mailbox mailbox_;
  Program program_;
  std::coroutine_handle<> next_;
  Selector selector_;
  Packet* receive_into_ = nullptr;
  std::coroutine_handle<> waiter_;
};

}  // namespace gridcube::cube
