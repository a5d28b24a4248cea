#include "network/endpoint.hpp"

namespace gridcube::network {

Endpoint::Endpoint(Network& network, Rank rank)
    : network_(network), rank_(rank), node_(network.node_of(rank)) {
  network.cast_.actors[rank] = this;
}

void Endpoint::on_start(Context& context) {
  network_.context_ = &context;
  on_program_start();
}

void Endpoint::end_program() {
  has_ended_ = true;
  network_.execution_.time = std::max(network_.execution_.time, local_time());
}

void Endpoint::start_work(Work work, double bytes) {
  work.cost += std::max(busy_until_ - context().now(), Duration{});
  const Job& job = network_.job_;
  const Platform::Node& node = job.platform.node;
  if (bytes == 0 || std::isinf(node.memory_bytes_per_s) || job.clock == Clock::wall)
    return context().start_work(std::move(work), wake_token);
  network_.buses_.resize(job.nodes());
  network_.tickets_.resize(job.ranks);
  const double missed_bytes = bytes * node.miss_ratio(2 * bytes);
  network_.tickets_[rank_] =
      network_.buses_[node_].join(context().now(), missed_bytes / node.memory_bytes_per_s);
  context().start_work(std::move(work), memory_token);
}

// Computations that begin meanwhile put the end off, and it then asks again.
void Endpoint::await_memory() {
  const Time now = context().now();
  const Duration left = network_.buses_[node_].time_left(now, network_.tickets_[rank_]);
  if (left == Duration{}) return on_wake();
  context().set_timer(now + left, memory_token);
}

Message Endpoint::prepare(const Outgoing& outgoing, Request* request) {
  const Time now = context().now();
  const NodeId destination = network_.node_of(outgoing.to);
  Transit transit{{node_, destination}, outgoing.to, outgoing.bytes};
  if (network_.prices_messages_) network_.price(outgoing, transit);
  spend_overhead(transit.slowdown);
  const Time departure = std::max(busy_until_, now);
  Execution& totals = network_.execution_;
  totals.messages += outgoing.to != rank_ ? 1 : 0;
  if (destination != node_) {
    ++totals.network_messages;
    totals.network_bytes += outgoing.bytes;
  }

  Message message = Message::of(Header{transit,
                                       {outgoing.context, rank_, outgoing.tag},
                                       departure,
                                       outgoing.whole_count,
                                       request},
                                outgoing.payload);
  const std::int64_t padding = outgoing.bytes - std::ssize(outgoing.payload);
  message.add_ballast(
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(padding, 0, limits::message_bytes)));
  return message;
}

void Endpoint::send(const Outgoing& outgoing, Request* request) {
  depart(prepare(outgoing, request),
         network_.is_eager(outgoing) ? Stage::leaving_eager : Stage::leaving_request);
}

void Endpoint::put(const Outgoing& outgoing, Request& request) {
  depart(prepare(outgoing, &request), Stage::leaving_put);
}

// To the other rank it is the answer to a request for a rendezvous.
void Endpoint::get(const Outgoing& outgoing, Request& request) {
  Message message = prepare(outgoing, nullptr);
  Header& header = message.head<Header>();
  std::swap(header.transit.journey.source, header.transit.journey.destination);
  header.transit.receiver = rank_;
  header.transit.has_arrived = true;
  header.receive = &request;
  notify(outgoing.to, std::move(message), Stage::answer, local_time());
}

void Endpoint::depart(Message message, Stage leaving) {
  const Time now = context().now();
  const Time departure = message.head<Header>().since;
  if (departure == now && last_departure_ < now) return leave(std::move(message), leaving);
  // Links are shared, and so are booked only when the time has come.
  last_departure_ = departure;
  message.envelope().kind = static_cast<std::uint32_t>(leaving);
  context().send(rank_, std::move(message), departure - now);
}

void Endpoint::leave(Message message, Stage leaving) {
  if (leaving == Stage::leaving_eager) {
    transmit(std::move(message), Stage::eager, Lane::ordered);
  } else if (leaving == Stage::leaving_request) {
    transmit(std::move(message), Stage::request, Lane::notice);
  } else {
    transmit(std::move(message), Stage::put, Lane::bulk);
  }
}

void Endpoint::notify(Rank rank, Message message, Stage stage, Time departure) {
  const Duration latency =
      slowed(network_.latency(node_, network_.node_of(rank)), message.head<Transit>().slowdown);
  message.envelope().kind = static_cast<std::uint32_t>(stage);
  context().send(rank, std::move(message),
                 std::max(departure - context().now(), Duration{}) + latency);
}

Time Endpoint::transmit(Message message, Stage stage, Lane lane) {
  message.envelope().kind = static_cast<std::uint32_t>(stage);
  Transit& transit = message.head<Transit>();
  transit.lane = lane;
  if (transit.journey.destination == node_)
    return network_.copy_within(node_, rank_, std::move(message));
  return network_.forward(node_, std::move(message));
}

void Endpoint::receive(Channel channel, Request& request, std::int64_t number, Time posted) {
  if (std::optional<Message> message = unexpected_.take(channel)) {
    match(std::move(*message), {&request, number, posted});
  } else {
    posted_.add(channel, &request, number, posted);
  }
}

const Header* Endpoint::probe(const Channel& channel) {
  const Message* message = unexpected_.find(channel);
  return message != nullptr ? &message->head<Header>() : nullptr;
}

void Endpoint::on_message(Context& /*context*/, Message message) {
  const auto stage = message.kind<Stage>();
  if (stage >= Stage::leaving_eager) return leave(std::move(message), stage);
  const Header& header = message.head<Header>();
  if (!header.transit.has_arrived) return void(network_.forward(node_, std::move(message)));

  if (stage == Stage::answer) {
    on_answer(std::move(message));
  } else if (stage == Stage::put) {
    const Rank origin = header.channel.source;
    return notify(origin, std::move(message), Stage::acknowledgement, {});
  } else if (stage == Stage::acknowledgement) {
    on_arrival({});
    header.send->on_sent();
  } else if (stage == Stage::data) {
    on_arrival(header.since);
    Request& request = *header.receive;
    const std::int64_t number = header.receive_number;
    request.on_received(std::move(message), number);
  } else {
    on_envelope(std::move(message));
  }
  on_progress();
}

void Endpoint::on_envelope(Message message) {
  const Header& header = message.head<Header>();
  if (const std::optional<Posted> posted = posted_.take(header.channel)) {
    on_arrival(header.since);
    if (const Duration each = network_.job_.platform.mpi.matching; each > Duration{})
      spend(from_seconds(to_seconds(each) * static_cast<double>(posted_.size())));
    match(std::move(message), *posted);
  } else {
    unexpected_.add(header.channel, std::move(message));
  }
}

void Endpoint::match(Message message, const Posted& posted) {
  if (message.kind<Stage>() == Stage::eager)
    return posted.request->on_received(std::move(message), posted.number);
  Header& header = message.head<Header>();
  header.receive = posted.request;
  header.receive_number = posted.number;
  header.since = std::max(header.since, posted.at);
  const Rank sender = header.channel.source;
  notify(sender, std::move(message), Stage::answer, posted.at);
}

// The data moves whatever the sender's processor is doing.
void Endpoint::on_answer(Message message) {
  Header& header = message.head<Header>();
  header.transit.journey.hops = 0;
  header.transit.has_arrived = false;
  Request* request = header.send;
  if (request != nullptr) on_arrival(header.since);
  const Time sent = transmit(std::move(message), Stage::data, Lane::bulk);
  if (request != nullptr) context().set_timer(sent, reinterpret_cast<Token>(request));
}

void Endpoint::on_timer(Context& /*context*/, Token token) {
  if (token == wake_token) return on_wake();
  if (token == memory_token) return await_memory();
  on_arrival({});
  reinterpret_cast<Request*>(token)->on_sent();  // NOLINT(performance-no-int-to-ptr)
  on_progress();
}

}  // namespace gridcube::network
