#include "replay/replayer.hpp"

#include <algorithm>

namespace gridcube::replay {
namespace {

using network::Collective;

bool is_size(std::int64_t bytes) { return bytes >= 0 && bytes <= limits::task_bytes; }

bool is_possible(const Event& event, std::int64_t ranks) {
  if (event.op == Op::none) return true;
  return event.op > Op::none && event.op <= Op::neighbours && event.peer >= 0 &&
         event.peer < ranks && event.request >= 0 && event.tag >= 0 &&
         (event.op == Op::communicator || is_size(event.bytes));
}

Collective collective_of(Op op, bool has_parts) {
  switch (op) {
    case Op::barrier:
      return Collective::barrier;
    case Op::broadcast:
      return Collective::bcast;
    case Op::reduce:
      return Collective::reduce;
    case Op::allreduce:
      return Collective::allreduce;
    case Op::scan:
      return Collective::scan;
    case Op::gather:
      return Collective::gather;
    case Op::gatherv:
      return Collective::gatherv;
    case Op::scatter:
      return Collective::scatter;
    case Op::scatterv:
      return Collective::scatterv;
    case Op::allgather:
      return Collective::allgather;
    case Op::allgatherv:
      return Collective::allgatherv;
    case Op::reduce_scatter:
      return Collective::reduce_scatter;
    case Op::reduce_scatter_block:
      return Collective::reduce_scatter_block;
    default:
      return has_parts ? Collective::alltoallv : Collective::alltoall;
  }
}

// Empty for an event that is no call of its own.
std::string name_of_call(Op op) {
  static const std::map<Op, std::string> names{{Op::send, "MPI_Send"},
                                               {Op::synchronous_send, "MPI_Ssend"},
                                               {Op::buffered_send, "MPI_Bsend"},
                                               {Op::receive, "MPI_Recv"},
                                               {Op::probe, "MPI_Probe"},
                                               {Op::wait, "MPI_Wait"},
                                               {Op::test, "MPI_Test"},
                                               {Op::put, "MPI_Put"},
                                               {Op::get, "MPI_Get"},
                                               {Op::flush, "MPI_Win_fence"},
                                               {Op::neighbours, "MPI_Neighbor_alltoall"}};
  if (const auto found = names.find(op); found != names.end()) return found->second;
  if (!is_collective(op)) return {};
  std::string name = name_of(collective_of(op, op == Op::alltoallv), network::collective_names);
  name[0] = static_cast<char>(std::toupper(name[0]));
  return "MPI_" + name;
}

// Version 1 has no sizes of items, and a mean block need not be a whole number of them.
std::int64_t item_bytes_of(const Event& event) {
  for (const std::int64_t bytes : {std::int64_t{event.tag}, std::int64_t{8}, std::int64_t{4}}) {
    if (bytes > 0 && event.bytes % bytes == 0) return bytes;
  }
  return 1;
}

}  // namespace

Replayer::Replayer(network::Network& network, Shared& shared, Rank recorded_rank)
    : Endpoint(network, shared.places[recorded_rank]),
      shared_(shared),
      events_(shared.recording.events(recorded_rank)),
      nanoseconds_per_s_(network.job().platform.speed_of(network.node_of(rank()))),
      times_{recorded_rank} {
  const bool is_first = !shared.groups.contains(0);
  join_group(
      0, is_first ? std::vector(shared.places.begin(), shared.places.end()) : std::vector<Rank>{});
}

void Replayer::play() {
  // Running far ahead would fill memory with messages, and keep an open collective from the calls
  // in which it advances.
  constexpr int most_ahead = 64;
  Event event;
  for (int played = 0; !is_blocked(); ++played) {
    const bool must_pause = played >= most_ahead || (played > 0 && open_collectives_ > 0);
    if (must_pause && busy_until() > context().now()) return wake_at(busy_until());
    if (!events_.next(event)) {
      end_program();
      times_.transfer = local_time() - times_.compute - times_.waiting - times_.copied();
      return;
    }
    ++times_.events;
    if (event.cpu_ns > 0) pass_time(event);
    if (!is_possible(event, std::ssize(shared_.places))) throw damaged_recording();
    if (profiler() != nullptr) profile_call(event);
    call(event);
    if (is_blocked()) try_to_go_on();
  }
}

void Replayer::pass_time(const Event& event) {
  if (event.op == Op::idle) {
    if (event.tag < 0 || event.tag >= idle_kinds) throw damaged_recording();
    times_.idle[event.tag] += from_seconds(1e-9 * static_cast<double>(event.cpu_ns));
    return spend(Duration{replayed_ns(event)}, network::Cause::idle);
  }
  const Duration length = from_seconds(static_cast<double>(event.cpu_ns) / nanoseconds_per_s_);
  const auto excess = static_cast<Duration::rep>(1e9 * event.excess_ns / nanoseconds_per_s_);
  spend(length, network::Cause::compute, Duration{excess});
  times_.compute += length;
}

void Replayer::profile_call(const Event& event) {
  const CallSite& site = shared_.recording.site_of(event);
  // A recording without sites has only the kinds of its events.
  const network::SiteId id = event.site != 0 ? event.site : -static_cast<int>(event.op);
  const bool is_call = event.site != 0 ? event.op != Op::idle : !name_of_call(event.op).empty();
  if (!is_call || site.call == "MPI_Init" || site.call == "MPI_Finalize") return;
  if (!profiler()->has_name(id))
    profiler()->name({id, event.site != 0 ? site.call : name_of_call(event.op), site.place});
  profiler()->begin_call(rank(), local_time(), id, !event.continues_call);
  if (event.op != Op::communicator && event.bytes > 0) profiler()->add_bytes(rank(), event.bytes);
}

// Until its message was sent a rank waits for another; from then on, for the network.
void Replayer::on_arrival(Time since) {
  const Time from = std::max(busy_until(), accounted_until_);
  const Time now = context().now();
  if (!is_blocked() || now <= from) return;
  times_.waiting += std::clamp(since, from, now) - from;
  accounted_until_ = now;
}

void Replayer::on_progress() {
  if (!is_blocked()) return;
  try_to_go_on();
  if (!is_blocked()) play();
}

void Replayer::try_to_go_on() {
  if (probed_) {
    const Message* found = probe(channel_of(*probed_));
    if (found == nullptr) return;
    on_arrival(found->head<network::Header>().since);
    note_found(*found);
    probed_.reset();
    return;
  }
  if (!awaited_->is_over()) return;
  if (testing_since_) times_.in_tests += local_time() - *testing_since_;
  testing_since_.reset();
  for (int i = 0; i < awaited_->receives; ++i) spend_overhead(awaited_->slowdown);
  note_end_of(awaited_->collective
                  ? static_cast<const network::Request&>(*awaited_->collective->run)
                  : *awaited_);
  release(*awaited_);
  awaited_ = nullptr;
}

void Replayer::call(const Event& event) {
  switch (event.op) {
    case Op::none:
    case Op::idle:
    case Op::mark:
      return;
    case Op::probe:
      probed_ = event;
      return;
    case Op::wait:
    case Op::test:
      await(event.request);
      if (event.op == Op::test && is_blocked()) testing_since_ = local_time();
      return;
    case Op::flush:
      return await(-1 - std::int64_t{event.communicator});
    case Op::part:
      return parts_.push_back(event);
    case Op::communicator:
      return define_communicator(event);
    case Op::put:
    case Op::get:
      return start_one_sided(event);
    case Op::neighbours:
      return start_with_neighbours(event);
    case Op::send:
    case Op::synchronous_send:
    case Op::buffered_send:
      return start_send(event);
    case Op::receive: {
      OpenRequest& request = new_request(event);
      request.transfers = request.receives = 1;
      receive(channel_of(event), request, 0, local_time());
      return await_or_keep(request);
    }
    default:
      return start_collective(event);
  }
}

Replayer::Communicator& Replayer::communicator(const Event& event) {
  if (event.communicator < 0 || event.communicator >= std::ssize(communicators_))
    throw damaged_recording();
  return communicators_[event.communicator];
}

// An eager send has left nothing to wait for.
void Replayer::await(std::int64_t request) {
  if (const auto open = open_.extract(request)) awaited_ = open.mapped();
}

void Replayer::define_communicator(const Event& event) {
  std::vector<Rank> members;
  for (const Event& part : parts_) members.push_back(shared_.places[part.peer]);
  if (parts_.empty() && !shared_.groups.contains(event.bytes)) {
    if (event.request >= std::ssize(communicators_)) throw damaged_recording();
    members = communicators_[event.request].group->members;
  }
  parts_.clear();
  join_group(event.bytes, std::move(members));
}

void Replayer::join_group(std::int64_t identity, std::vector<Rank> members) {
  const auto [entry, is_new] = shared_.groups.try_emplace(identity);
  Shared::Group& group = entry->second;
  if (is_new) {
    group.members = std::move(members);
    if (network().job().ranks_per_node > 1) group.layout = network().layout_of(group.members);
  }
  const auto own = identity == 0 ? group.members.begin() + times_.rank
                                 : std::ranges::find(group.members, rank());
  if (own == group.members.end()) throw damaged_recording();
  communicators_.push_back(
      {{identity, group.members.data()}, &group, static_cast<Rank>(own - group.members.begin())});
}

network::Channel Replayer::channel_of(const Event& event) {
  return {communicator(event).state.context, shared_.places[event.peer], event.tag};
}

OpenRequest& Replayer::new_request(const Event& event) {
  std::vector<OpenRequest*>& spare = shared_.spare_requests;
  if (spare.empty()) spare.push_back(&shared_.requests.emplace_back());
  OpenRequest& request = *spare.back();
  spare.pop_back();
  request.call = event;
  request.transfers = request.receives = 0;
  request.ideal_end = {};
  return request;
}

void Replayer::release(OpenRequest& request) {
  if (request.collective) --open_collectives_;
  request.collective.reset();
  shared_.spare_requests.push_back(&request);
}

void Replayer::await_or_keep(OpenRequest& request) {
  if (request.call.request == 0) {
    awaited_ = &request;
  } else if (!open_.try_emplace(request.call.request, &request).second) {
    throw damaged_recording();
  }
}

OpenRequest& Replayer::unflushed(std::int32_t communicator) {
  OpenRequest*& request = open_[-1 - std::int64_t{communicator}];
  if (request == nullptr) request = &new_request({Op::flush, communicator});
  return *request;
}

network::Outgoing Replayer::outgoing_of(const Event& event) {
  return {.to = shared_.places[event.peer],
          .context = communicator(event).state.context,
          .tag = event.tag,
          .bytes = event.bytes,
          .is_synchronous = event.op == Op::synchronous_send};
}

void Replayer::start_send(const Event& event) {
  Flow& flow = flows_.try_emplace(event.peer, Flow{times_.rank, event.peer}).first->second;
  ++flow.messages;
  flow.bytes += event.bytes;
  const network::Outgoing outgoing = outgoing_of(event);
  if (network().is_eager(outgoing)) return send(outgoing, nullptr);
  const bool is_buffered = event.op == Op::buffered_send;
  OpenRequest& request = is_buffered ? unflushed(0) : new_request(event);
  ++request.transfers;
  send(outgoing, &request);
  if (!is_buffered) await_or_keep(request);
}

void Replayer::start_one_sided(const Event& event) {
  const network::Outgoing outgoing = outgoing_of(event);
  OpenRequest& request = unflushed(event.communicator);
  ++request.transfers;
  event.op == Op::put ? put(outgoing, request) : get(outgoing, request);
}

void Replayer::start_with_neighbours(const Event& event) {
  network::Communicator& on = communicator(event).state;
  const network::Tag tag = on.next_tag();
  ++on.collectives;
  OpenRequest& request = new_request(event);
  for (const Event& part : parts_) {
    const network::Outgoing outgoing{shared_.places[part.peer], on.context, tag, part.bytes};
    if (part.tag == 1) {
      ++request.transfers;
      ++request.receives;
      receive({on.context, outgoing.to, tag}, request, 0, local_time());
    } else {
      request.transfers += network().is_eager(outgoing) ? 0 : 1;
      send(outgoing, &request);
    }
  }
  parts_.clear();
  await_or_keep(request);
}

void Replayer::start_collective(const Event& event) {
  Communicator& on = communicator(event);
  const auto size = static_cast<Rank>(on.group->members.size());
  if (event.peer >= size || (!parts_.empty() && std::ssize(parts_) != size))
    throw damaged_recording();
  OpenRequest& request = new_request(event);
  request.collective = std::make_unique<OpenRequest::Collective>();
  ++open_collectives_;
  OpenRequest::Collective& collective = *request.collective;
  for (const Event& part : parts_) {
    collective.sent_bytes.push_back(part.bytes);
    if (event.op == Op::alltoallv) collective.received_bytes.push_back(part.request);
  }
  const std::int64_t item_bytes = item_bytes_of(event);
  collective.run.emplace(
      *this, on.state,
      network::CollectiveCall{.collective = collective_of(event.op, !parts_.empty()),
                              .rank = on.own_rank,
                              .ranks = size,
                              .root = event.peer,
                              .count = event.bytes / item_bytes,
                              .item_bytes = item_bytes,
                              .sent_bytes = collective.sent_bytes,
                              .received_bytes = collective.received_bytes,
                              .layout = on.group->layout ? &*on.group->layout : nullptr});
  parts_.clear();
  await_or_keep(request);
}

std::string Replayer::describe_call(const Event& event) const {
  if (event.op == Op::probe || event.op == Op::receive)
    return fmt::format("in a {} rank {} (tag {})",
                       event.op == Op::probe ? "probe for" : "receive from", event.peer, event.tag);
  if (event.op == Op::flush) return "for its buffered sends to be received";
  if (event.op == Op::neighbours) return "in a collective for its neighbours";
  if (is_collective(event.op))
    return fmt::format("{}, with {} B", awaited_->collective->run->describe_wait(), event.bytes);
  const std::string why = event.op == Op::synchronous_send
                              ? "is synchronous"
                              : fmt::format("is above the --eager limit of {} B",
                                            network().job().platform.mpi.eager_bytes.value());
  return fmt::format("in a send of {} B to rank {} (tag {}), which {}", event.bytes, event.peer,
                     event.tag, why);
}

std::string Replayer::describe_wait() const {
  const Event& event = probed_ ? *probed_ : awaited_->call;
  const CallSite& site = shared_.recording.site_of(event);
  return fmt::format("rank {} waits {}{}{}{}{}", times_.rank, describe_call(event),
                     site.call.empty() ? "" : "; that is ", site.call,
                     site.place.empty() ? "" : " in ", site.place);
}

}  // namespace gridcube::replay
