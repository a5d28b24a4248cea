#include "cube/node_actor.hpp"

namespace gridcube::cube {

void NodeActor::on_start(Context& context) {
  if (id() >= count()) return;
  stage_.context = &context;
  program_ = stage_.program(*this);
  program_.schedule(next_);
  resume(context);
}

void NodeActor::on_message(Context& context, Message message) {
  if (message.head<Packet::Head>().destination != id()) {
    return router_.forward(context, stage_.topology, stage_.machine, id(), std::move(message));
  }
  Packet packet(std::move(message));
  if (receive_into_ == nullptr || !selector_.matches(packet))
    return mailbox_.add(std::move(packet));
  *std::exchange(receive_into_, nullptr) = std::move(packet);
  next_ = waiter_;
  resume(context);
}

void NodeActor::on_timer(Context& context, Token /*token*/) {
  next_ = waiter_;
  resume(context);
}

void NodeActor::resume(Context& context) {
  while (next_) std::exchange(next_, {}).resume();
  if (!program_.await_ready()) return;
  stage_.last_end = context.now();
  try {
    std::exchange(program_, {}).await_resume();
  } catch (...) {
    throw current_error().at(fmt::format("the program on node {} failed", id()));
  }
}

void NodeActor::post(NodeId destination, Tag tag, std::span<const std::byte> payload,
                     std::int64_t bytes) {
  if (destination < 0 || destination >= count()) {
    throw run_failed("it sent to node {}, but the nodes are 0 to {}", destination, count() - 1);
  }
  const std::int64_t padding = stage_.machine.clock == Clock::wall
                                   ? std::max<std::int64_t>(bytes - std::ssize(payload), 0)
                                   : 0;
  Message message =
      Message::of(Packet::Head{id(), destination, tag, 0, bytes, payload.size()}, payload, padding);
  if (destination == id()) return mailbox_.add(Packet(std::move(message)));
  ++stage_.messages;
  router_.forward(*stage_.context, stage_.topology, stage_.machine, id(), std::move(message));
}

bool NodeActor::claim(NodeId source, Tag tag, Packet& into, std::coroutine_handle<> waiter) {
  into = mailbox_.take({source, tag});
  if (into) return true;
  selector_ = {source, tag};
  receive_into_ = &into;
  waiter_ = waiter;
  return false;
}

void NodeActor::work(double operations, decltype(Work::job) job, std::coroutine_handle<> waiter) {
  waiter_ = waiter;
  stage_.context->start_work(
      {from_seconds(operations / stage_.machine.speed_of(id())), std::move(job)}, 0);
}

void NodeActor::pause(Duration length, std::coroutine_handle<> waiter) {
  waiter_ = waiter;
  stage_.context->set_timer(now() + length, 0);
}

std::optional<Selector> NodeActor::awaited() const {
  return receive_into_ == nullptr ? std::nullopt : std::optional{selector_};
}

}  // namespace gridcube::cube
