#include "network/collective_run.hpp"

namespace gridcube::network {

CollectiveRun::CollectiveRun(Endpoint& endpoint, Communicator& communicator,
                             const CollectiveCall& call, Buffer* buffer, std::int64_t whole_count)
    : endpoint_(endpoint),
      call_(call),
      schedule_(endpoint.network().library().choose(call)),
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

void CollectiveRun::take(const Step& step, std::int64_t number) {
  if (step.copied_bytes > 0)
    endpoint_.spend(endpoint_.network().job().platform.node.pair.hold(step.copied_bytes));
  most_open_ = step.most_open;
  // The receive counts as posted first, but the send must read the data before it is overwritten.
  const Time posted = endpoint_.local_time();
  if (step.send.peer != nobody) {
    Outgoing outgoing{member(step.send.peer), context_, tag_, step.send.bytes};
    outgoing.whole_count = whole_count_;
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
  endpoint_.spend_overhead();
  const double reduce_bytes_per_s = endpoint_.network().job().platform.node.reduce_bytes_per_s;
  if (buffer_ != nullptr || !std::isinf(reduce_bytes_per_s)) {
    const Step step = schedule_.step(call_, number).value();
    if (step.combines)
      endpoint_.spend(Link{{}, reduce_bytes_per_s}.hold(message.head<Transit>().bytes));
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
