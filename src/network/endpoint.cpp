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
  const Time now = local_time();
  network_.execution_.time = std::max(network_.execution_.time, now);
  if (profiler() != nullptr) profiler()->end_program(rank_, now);
}

void Endpoint::pause_for(Duration length) {
  if (profiler() != nullptr) profiler()->begin_absence(rank_, local_time(), Cause::idle);
  wake_at(local_time() + length);
}

void Endpoint::wake() {
  if (profiler() != nullptr) profiler()->end_absence(rank_, local_time());
  on_wake();
}

void Endpoint::start_work(Work work, double bytes) {
  if (profiler() != nullptr) profiler()->begin_absence(rank_, local_time(), Cause::compute);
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
  if (left == Duration{}) return wake();
  context().set_timer(now + left, memory_token);
}

Message Endpoint::prepare(const Outgoing& outgoing, Request* request) {
  const Time now = context().now();
  const NodeId destination = network_.node_of(outgoing.to);
  Transit transit{{node_, destination}, outgoing.to, outgoing.bytes};
  if (network_.prices_messages_) network_.price(outgoing, transit);
  std::optional<Stamp> stamp;
  if (profiler() != nullptr)
    stamp = profiler()->stamp(rank_, local_time(), outgoing.part_of != nullptr ? request : nullptr);
  spend_overhead(transit.slowdown);
  const Time departure = std::max(busy_until_, now);
  Execution& totals = network_.execution_;
  totals.messages += outgoing.to != rank_ ? 1 : 0;
  if (destination != node_) {
    ++totals.network_messages;
    totals.network_bytes += outgoing.bytes;
  }

  std::size_t stamp_room = 0;
  if (stamp) {
    transit.is_stamped = true;
    transit.padding_bytes = static_cast<std::uint8_t>(-outgoing.payload.size() % alignof(Stamp));
    stamp_room = transit.padding_bytes + sizeof(Stamp);
  }
  Message message = Message::of(Header{transit,
                                       {outgoing.context, rank_, outgoing.tag},
                                       departure,
                                       outgoing.whole_count,
                                       request},
                                outgoing.payload, stamp_room);
  if (stamp) {
    stamp->path.extend_to(departure, Cause::overhead);
    stamp_of(message) = *stamp;
    if (request != nullptr && !network_.is_eager(outgoing))
      message.head<Header>().send = &profiler()->proxy_for(*request);
  }
  const std::int64_t padding = outgoing.bytes - std::ssize(outgoing.payload);
  message.add_ballast(
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(padding, 0, limits::message_bytes)));
  return message;
}

void Endpoint::send(const Outgoing& outgoing, Request* request) {
  depart(prepare(outgoing, request),
         network_.is_eager(outgoing) ? Stage::leaving_eager : Stage::leaving_request);
}

void Endpoint::put(Outgoing outgoing, Request& request) {
  outgoing.is_synchronous = true;
  depart(prepare(outgoing, &request), Stage::leaving_put);
}

// To the other rank it is the answer to a request for a rendezvous.
void Endpoint::get(const Outgoing& outgoing, Request& request) {
  Message message = prepare(outgoing, nullptr);
  Header& header = message.head<Header>();
  std::swap(header.transit.journey.source, header.transit.journey.destination);
  header.transit.receiver = rank_;
  header.transit.has_arrived = true;
  header.channel.source = outgoing.to;
  header.receive = profiler() != nullptr ? &profiler()->proxy_for(request) : &request;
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
  if (profiler() != nullptr)
    stamp_of(message).path.add(network_.node_of(rank) == node_ ? Cause::memory : Cause::latency,
                               latency);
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
  Request* told = &request;
  if (profiler() != nullptr) {
    Profiler::Proxy& proxy = profiler()->proxy_for(request);
    proxy.stamp = profiler()->stamp(rank_, posted, &request);
    // The overhead of a collective's send may lie between.
    Path& path = proxy.stamp.path;
    path.add(Cause::overhead,
             -std::clamp(path.end - posted, Duration{}, path.since[Cause::overhead]));
    told = &proxy;
  }
  if (std::optional<Message> message = unexpected_.take(channel)) {
    match(std::move(*message), {told, number, posted});
  } else {
    posted_.add(channel, told, number, posted);
  }
}

const Message* Endpoint::probe(const Channel& channel) { return unexpected_.find(channel); }

Cause Endpoint::cause_of_transfer(const Transit& transit) const {
  if (transit.journey.source == transit.journey.destination) return Cause::memory;
  return network_.job_.clock == Clock::wall ? Cause::transfer : Cause::bandwidth;
}

void Endpoint::stamp_arrival(const Message& message, Stage stage) {
  const Header& header = message.head<Header>();
  Stamp& stamp = stamp_of(message);
  const Time now = context().now();
  stamp.path.extend_to(now, cause_of_transfer(header.transit));
  if (stage == Stage::eager || stage == Stage::data || stage == Stage::put) {
    profiler()->count_traffic(header.channel.source, rank_, header.transit.bytes);
    profiler()->note_delivery(
        {header.channel.source, rank_, stamp.sent, now, header.transit.bytes});
  }
  if (stage == Stage::answer || stage == Stage::acknowledgement) {
    if (header.send != nullptr) static_cast<Profiler::Proxy*>(header.send)->stamp = stamp;
  }
  if (stage != Stage::answer && stage != Stage::put) profiler()->follow(rank_, stamp.path);
}

void Endpoint::on_message(Context& /*context*/, Message message) {
  const auto stage = message.kind<Stage>();
  if (stage >= Stage::leaving_eager) return leave(std::move(message), stage);
  const Header& header = message.head<Header>();
  if (!header.transit.has_arrived) return void(network_.forward(node_, std::move(message)));
  if (profiler() != nullptr) stamp_arrival(message, stage);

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
  if (profiler() != nullptr) {
    const Stamp& posting = static_cast<const Profiler::Proxy*>(posted.request)->stamp;
    Stamp& stamp = stamp_of(message);
    stamp.ideal.advance_to(posting.ideal);
    if (posting.path.end > stamp.path.end) stamp.path = posting.path;
  }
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
  const Cause cause = cause_of_transfer(header.transit);
  const Time sent = transmit(std::move(message), Stage::data, Lane::bulk);
  if (request == nullptr) return;
  if (profiler() != nullptr)
    static_cast<Profiler::Proxy*>(request)->stamp.path.extend_to(sent, cause);
  context().set_timer(sent, reinterpret_cast<Token>(request));
}

void Endpoint::on_timer(Context& /*context*/, Token token) {
  if (token == wake_token) return wake();
  if (token == memory_token) return await_memory();
  on_arrival({});
  auto* request = reinterpret_cast<Request*>(token);  // NOLINT(performance-no-int-to-ptr)
  if (profiler() != nullptr)
    profiler()->follow(rank_, static_cast<Profiler::Proxy*>(request)->stamp.path);
  request->on_sent();
  on_progress();
}

}  // namespace gridcube::network
