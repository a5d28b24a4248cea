#include "network/collective_run.hpp"

namespace gridcube::network {

CollectiveRun::CollectiveRun(Endpoint& endpoint, Communicator& communicator,
                             const CollectiveCall& call, Buffer* buffer, std::int64_t whole_count)
    : endpoint_(endpoint),
      call_(call),
      schedule_(endpoint.network().library().choose(call)),
      slowdown_(endpoint.network().slowdown_of(call)),
      buffer_(buffer),
      whole_count_(whole_count),
      context_(communicator.context),
      members_(communicator.members),
      tag_(communicator.next_tag()) {
  ++communicator.collectives;
  advance();
}

void CollectiveRun::advance() {
  // A receive whose message is there already ends inside `take`.
  if (is_advancing_) return;
  is_advancing_ = true;
  while (!took_all_steps_ && !awaits_receive_ && open_ <= most_open_) {
    if (const std::optional<Step> step = schedule_.step(call_, steps_taken_)) {
      take(*step, steps_taken_++);
    } else {
      took_all_steps_ = true;
    }
  }
  is_advancing_ = false;
}

void CollectiveRun::spend_on_bytes(std::int64_t bytes, double bytes_per_s) {
  const float slowdown = slowdown_.value_or(Slowdown{}).within_node;
  endpoint_.spend(from_seconds(static_cast<double>(bytes) * slowdown / bytes_per_s));
}

void CollectiveRun::take(const Step& step, std::int64_t number) {
  if (step.copied_bytes > 0)
    spend_on_bytes(step.copied_bytes, endpoint_.network().job().platform.node.pair.bytes_per_s);
  if (step.send.blocks.bit != 0) {
    const double each_s = to_seconds(endpoint_.network().job().platform.mpi.packing);
    endpoint_.spend(from_seconds(each_s * static_cast<double>(step.send.blocks.count)));
  }
  most_open_ = step.most_open;
  // The receive counts as posted first, but the send must read the data before it is overwritten.
  const Time posted = endpoint_.local_time();
  if (step.send.peer != nobody) {
    Outgoing outgoing{member(step.send.peer), context_, tag_, step.send.bytes};
    outgoing.whole_count = whole_count_;
    outgoing.part_of = &call_;
    outgoing.slowdown = slowdown_;
    if (buffer_ != nullptr) {
      outgoing.payload = buffer_->read(step.send.blocks);
      outgoing.bytes = std::ssize(outgoing.payload);
    }
    if (!endpoint_.network().is_eager(outgoing)) ++open_;
    endpoint_.send(outgoing, this);
  }
  if (step.receive.peer == nobody) return;
  ++open_;
  awaits_receive_ = step.awaits_receive;
  endpoint_.receive({context_, member(step.receive.peer), tag_}, *this, number, posted);
}

void CollectiveRun::on_sent() {
  --open_;
  advance();
}

void CollectiveRun::on_received(Message message, std::int64_t number) {
  endpoint_.spend_overhead(message.head<Transit>().slowdown);
  const double reduce_bytes_per_s = endpoint_.network().job().platform.node.reduce_bytes_per_s;
  if (buffer_ != nullptr || !std::isinf(reduce_bytes_per_s)) {
    const Step step = schedule_.step(call_, number).value();
    if (step.combines) spend_on_bytes(message.head<Transit>().bytes, reduce_bytes_per_s);
    if (buffer_ != nullptr) buffer_->write(step, std::move(message));
  }
  --open_;
  if (number == steps_taken_ - 1) awaits_receive_ = false;
  advance();
}

std::string CollectiveRun::describe_wait() const {
  const Step last = schedule_.step(call_, steps_taken_ - 1).value();
  const Rank peer = last.receive.peer != nobody ? last.receive.peer : last.send.peer;
  return fmt::format("in {}{}", name_of(call_.collective, collective_names),
                     peer != nobody ? fmt::format(" for its member {}", peer) : "");
}

}  // namespace gridcube::network
