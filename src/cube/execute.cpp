// A node program as a rank of the network.
#include "gridcube/cube/machine.hpp"
#include "network/collective_run.hpp"
#include "network/job_options.hpp"

namespace gridcube::cube {
namespace {

// What all the nodes in one process share.
struct Shared {
  const std::function<Program(Node&)>& program;
  std::optional<network::Layout> layout;
  // By a call's name, function and line.
  absl::flat_hash_map<std::tuple<const char*, const char*, int>, network::SiteId> sites;
};

class NodeActor final : public network::Endpoint, public Node, private network::Request {
 public:
  NodeActor(network::Network& network, Shared& shared, NodeId id)
      : Endpoint(network, id), Node(id), shared_(shared) {}

  NodeId count() const override { return network().job().ranks; }
  Time now() const override { return local_time(); }

  std::string describe_wait() const override {
    if (run_) return fmt::format("node {} waits {}", id(), run_->describe_wait());
    if (wait_ != nullptr)
      return fmt::format("node {} waits in {} for the root", id(),
                         name_of(wait_->collective, network::collective_names));
    return fmt::format(
        "node {} waits for {} ({})", id(),
        awaited_source_ == any_source ? "any node" : fmt::format("node {}", awaited_source_),
        awaited_tag_ == any_tag ? "any tag" : fmt::format("tag {}", awaited_tag_));
  }

 private:
  void on_program_start() override {
    program_ = shared_.program(*this);
    program_.schedule(next_);
    waiter_ = next_;
    resume();
  }

  void on_wake() override { resume(); }

  void on_progress() override {
    if (wait_ != nullptr ? collective_has_ended() : has_received_) resume();
  }

  void resume() {
    has_received_ = false;
    next_ = waiter_;
    while (next_) std::exchange(next_, {}).resume();
    if (!program_.await_ready()) return;
    end_program();
    try {
      std::exchange(program_, {}).await_resume();
    } catch (...) {
      throw current_error().at(fmt::format("the program on node {} failed", id()));
    }
  }

  void begin_call(std::string_view call, Place place, std::int64_t bytes) {
    if (profiler() == nullptr) return;
    const auto [entry, is_new] =
        shared_.sites.try_emplace({call.data(), place.function, place.line});
    if (is_new) {
      const std::string where = fmt::format("{} (line {})", place.function, place.line);
      // The same in every process.
      entry->second =
          static_cast<network::SiteId>(std::hash<std::string>{}(where + std::string(call)) >> 33);
      profiler()->name({entry->second, std::string(call), where});
    }
    profiler()->begin_call(rank(), local_time(), entry->second, true);
    profiler()->add_bytes(rank(), bytes);
  }

  void post(NodeId destination, Tag tag, std::span<const std::byte> payload, std::int64_t bytes,
            Place place) override {
    begin_call("send", place, bytes);
    if (destination < 0 || destination >= count())
      throw run_failed("it sent to node {}, but the nodes are 0 to {}", destination, count() - 1);
    Endpoint::send({destination, 0, tag, bytes, payload}, nullptr);
  }

  bool claim(NodeId source, Tag tag, Packet& into, Place place,
             std::coroutine_handle<> waiter) override {
    begin_call("recv", place, 0);
    if (source < any_source || tag < any_tag)
      throw run_failed("it receives from node {} with tag {}", source, tag);
    receive_into_ = &into;
    receive({0, source, tag}, *this, 0, busy_until());
    awaited_source_ = source;
    awaited_tag_ = tag;
    waiter_ = waiter;
    return std::exchange(has_received_, false);
  }

  void on_received(Message message, std::int64_t /*number*/) override {
    spend_overhead(message.head<network::Transit>().slowdown);
    note_end_of(*this);
    *receive_into_ = Packet(std::move(message));
    has_received_ = true;
  }

  void work(Cost cost, decltype(Work::job) job, std::coroutine_handle<> waiter) override {
    waiter_ = waiter;
    const double speed = network().job().platform.speed_of(network().node_of(id()));
    if (!(cost.bytes >= 0 && std::isfinite(cost.bytes)))
      throw run_failed("a computation cannot move {} bytes", cost.bytes);
    start_work({from_seconds(cost.operations / speed), std::move(job)}, cost.bytes);
  }

  void pause(Duration length, std::coroutine_handle<> waiter) override {
    waiter_ = waiter;
    pause_for(length);
  }

  bool join(CollectiveWait& wait, std::coroutine_handle<> waiter) override {
    if (wait.root < 0 || wait.root >= count())
      throw run_failed("a collective's root is not one of the {} nodes", count());
    begin_call(network::collective_names[static_cast<std::size_t>(wait.collective)], wait.place,
               wait.count * wait.item_bytes);
    waiter_ = waiter;
    wait_ = &wait;
    return collective_has_ended();
  }

  bool collective_has_ended() {
    if (!run_ && !start_collective()) return false;
    if (!run_->has_ended()) return false;
    note_end_of(*run_);
    run_.reset();
    wait_ = nullptr;
    return true;
  }

  // Only the root knows how much it spreads, and so which algorithm runs. The others would begin
  // with a receive anyway, and learn it from their first message.
  bool start_collective() {
    CollectiveWait& wait = *wait_;
    const bool scatters = wait.collective == Collective::scatter && wait.buffer != nullptr;
    const bool spreads =
        scatters || (wait.collective == Collective::bcast && wait.buffer != nullptr);
    if (spreads && id() != wait.root) {
      const Message* first = probe({0, any_source, world_.next_tag()});
      if (first == nullptr) return false;
      wait.buffer->set_whole_count(wait.count = first->head<network::Header>().whole_count);
    }
    const network::CollectiveCall call{
        .collective = wait.collective,
        .carries_data = wait.buffer != nullptr,
        .rank = id(),
        .ranks = count(),
        .root = wait.root,
        .count = scatters ? (wait.count + count() - 1) / count() : wait.count,
        .item_bytes = wait.item_bytes,
        .layout = shared_.layout ? &*shared_.layout : nullptr};
    run_ = std::make_unique<network::CollectiveRun>(*this, world_, call, wait.buffer, wait.count);
    return true;
  }

  bool has_received_ = false;
  NodeId awaited_source_ = any_source;
  Tag awaited_tag_ = any_tag;
  Packet* receive_into_ = nullptr;
  Shared& shared_;
  Program program_;
  std::coroutine_handle<> next_;
  std::coroutine_handle<> waiter_;
  CollectiveWait* wait_ = nullptr;
  network::Communicator world_;
  std::unique_ptr<network::CollectiveRun> run_;
};

}  // namespace

Execution execute(World& world, const network::Job& job,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare) {
  network::Network network(world, job);
  Shared shared{program};
  if (job.ranks_per_node > 1)
    shared.layout = network::layout_in_order(job.ranks, job.ranks_per_node);
  std::vector<NodeActor> actors;
  actors.reserve(network.own_ranks());
  for (NodeId own = 0; own < network.own_ranks(); ++own)
    actors.emplace_back(network, shared, network.first_own_rank() + own);
  world.together([&] {
    for (const NodeActor& actor : actors) {
      if (prepare) prepare(actor.id());
    }
  });
  return network.run();
}

Execution execute(World& world, const Topology& topology, const Machine& machine,
                  const std::function<Program(Node&)>& program,
                  const std::function<void(NodeId)>& prepare) {
  const Platform platform{.speed = machine.speed,
                          .seed = machine.seed,
                          .link = machine.link,
                          .switching = machine.switching};
  return execute(world, {platform, topology, machine.clock, topology.nodes()}, program, prepare);
}

}  // namespace gridcube::cube
