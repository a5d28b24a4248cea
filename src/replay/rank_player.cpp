#include "replay/rank_player.hpp"

#include <algorithm>

namespace gridcube::replay {
namespace {

// Stands for the request of a call that blocks.
constexpr std::int64_t blocking = -1;

Error damaged() { return bad_input("the recording holds an impossible event.\nRecord it again."); }

bool is_possible(const Event& event, std::int64_t ranks) {
  const bool has_size = event.op != Op::communicator && event.op != Op::none;
  const bool has_tag = event.op >= Op::send && event.op <= Op::probe;
  return event.op >= Op::none && event.op <= Op::reduce_scatter_block && event.peer >= 0 &&
         event.peer < ranks && event.request >= 0 && (!has_tag || event.tag >= 0) &&
         (!has_size || (event.bytes >= 0 && event.bytes <= limits::task_bytes));
}

}  // namespace

cube::Program RankPlayer::play(cube::Node& node) {
  node_ = &node;
  communicators_.push_back({0, &theatre_.members.at(0), tally_.rank});
  const double speed = theatre_.machine.speed_of(node.id());
  for (Event event; events_.next(event); ++tally_.events) {
    if (event.cpu_ns > 0) {
      co_await node.idle(from_seconds(static_cast<double>(event.cpu_ns) / speed));
      tally_.compute += resume();
    }
    const std::int64_t request = call(event);
    if (request == 0 && event.op != Op::probe) continue;
    const auto is_blocked = [&] {
      if (event.op == Op::probe)
        return unexpected_.find({communicator(event).identity, event.peer, event.tag}) == nullptr;
      const Open* open = open_.find(request);
      return open != nullptr && open->done == never;
    };
    while (is_blocked()) {
      const Note note = co_await node.recv<Note>();
      account(note.sent);
      deliver(note);
    }
    const std::optional<Open> ended = open_.take(request);
    const Duration left = ended ? ended->done - now_ : Duration{};
    if (left <= Duration{}) continue;
    co_await node.idle(left);
    tally_.transfer += resume();
  }
}

Duration RankPlayer::resume() {
  const Time before = std::exchange(now_, node_->now());
  return now_ - before;
}

// Until its message was sent a rank waits for another; from then on, for the network.
void RankPlayer::account(Time sent) {
  const Duration blocked = resume();
  const Duration under_way = std::min(now_ - sent, blocked);
  tally_.waiting += blocked - under_way;
  tally_.transfer += under_way;
}

std::int64_t RankPlayer::call(const Event& event) {
  const std::int64_t request = event.request == 0 ? blocking : event.request;
  if (!is_possible(event, std::ssize(theatre_.node_of))) throw damaged();
  switch (event.op) {
    case Op::none:
    case Op::probe:
      return 0;
    case Op::wait:
    case Op::test:
      return event.request;
    case Op::part:
      parts_.push_back(event);
      return 0;
    case Op::communicator:
      define_communicator(event);
      return 0;
    case Op::send:
    case Op::synchronous_send:
    case Op::buffered_send:
      send(event, request);
      break;
    case Op::receive:
      open_.add(request, {});
      post({communicator(event).identity, event.peer, event.tag}, request);
      break;
    default:
      start_collective(event, request);
  }
  return request == blocking ? blocking : 0;
}

RankPlayer::Communicator& RankPlayer::communicator(const Event& event) {
  if (event.communicator < 0 || event.communicator >= std::ssize(communicators_)) throw damaged();
  return communicators_[event.communicator];
}

void RankPlayer::define_communicator(const Event& event) {
  std::vector<std::int32_t>& members = theatre_.members[event.bytes];
  for (std::size_t i = members.size(); i < parts_.size(); ++i) members.push_back(parts_[i].peer);
  parts_.clear();
  const auto own = std::ranges::find(members, tally_.rank);
  if (own == members.end()) throw damaged();
  communicators_.push_back(
      {event.bytes, &members, static_cast<std::int32_t>(own - members.begin())});
}

void RankPlayer::transmit(std::int32_t to, const Note& note) {
  node_->send_as(theatre_.node_of[to], note, note.bytes);
}

void RankPlayer::send(const Event& event, std::int64_t request) {
  Flow& flow = flows_.try_emplace(event.peer, Flow{tally_.rank, event.peer}).first->second;
  ++flow.messages;
  flow.bytes += event.bytes;
  const bool waits = event.op == Op::synchronous_send ||
                     (event.op == Op::send && event.bytes > theatre_.eager_bytes);
  if (waits) open_.add(request, {});
  transmit(event.peer, {{communicator(event).identity, tally_.rank, event.tag},
                        now_,
                        event.bytes,
                        waits ? request : 0});
}

void RankPlayer::start_collective(const Event& event, std::int64_t request) {
  Communicator& group = communicator(event);
  const auto size = static_cast<std::int32_t>(group.members->size());
  std::vector<std::int64_t> parts;
  for (const Event& part : std::exchange(parts_, {})) parts.push_back(part.bytes);
  if (event.peer >= size || (!parts.empty() && std::ssize(parts) != size)) throw damaged();
  group.collectives = (group.collectives + 1) % INT32_MAX;
  open_.add(request, {never, std::make_unique<Collective>(Collective{
                                 {group.identity, tally_.rank, -1 - group.collectives},
                                 group.members,
                                 collective_steps(event, group.own_rank, size, parts)})});
  advance(request);
}

void RankPlayer::advance(std::int64_t request) {
  Open& open = opened(request);
  if (!open.collective) throw damaged();
  Collective& collective = *open.collective;
  while (collective.taken < collective.steps.size()) {
    const Step& step = collective.steps[collective.taken++];
    const std::int32_t peer = (*collective.members)[step.peer];
    if (step.sends) {
      ++tally_.collective_messages;
      transmit(peer, {collective.channel, now_, step.bytes});
    } else if (!post({collective.channel.communicator, peer, collective.channel.tag}, request)) {
      return;
    }
  }
  open.done = now_;
}

RankPlayer::Open& RankPlayer::opened(std::int64_t request) {
  Open* open = open_.find(request);
  if (open == nullptr) throw damaged();
  return *open;
}

bool RankPlayer::post(Channel channel, std::int64_t request) {
  const Posted receive{request, now_};
  const std::optional<Note> note = unexpected_.take(channel);
  if (!note) posted_.add(channel, receive);
  if (note && channel.tag >= 0) match(*note, receive);
  return note.has_value();
}

void RankPlayer::deliver(const Note& note) {
  if (note.acknowledges) {
    if (Open* open = open_.find(note.request)) open->done = now_;
  } else if (const std::optional<Posted> receive = posted_.take(note.channel); !receive) {
    unexpected_.add(note.channel, note);
  } else if (note.channel.tag >= 0) {
    match(note, *receive);
  } else {
    advance(receive->request);
  }
}

void RankPlayer::match(const Note& note, const Posted& receive) {
  Open& open = opened(receive.request);
  open.done = now_;
  if (note.request == 0) return;
  // Such a message could not really have set out before its receive was posted.
  open.done = std::max(open.done, receive.at + theatre_.machine.hold(note.bytes));
  transmit(note.channel.source, {.sent = now_, .request = note.request, .acknowledges = true});
}

}  // namespace gridcube::replay
