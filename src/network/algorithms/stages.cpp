#include "network/algorithms/stages.hpp"

#include "network/layout.hpp"

namespace gridcube::network::algorithms {
namespace {

template <Stage... stages>
constexpr std::array in_a_row{stages...};

constexpr Stage on_node(Collective collective) { return {collective, Among::node}; }
constexpr Stage on_leaders(Collective collective) { return {collective, Among::leaders}; }

std::span<const Stage> two_level_stages(Collective collective) {
  using enum Collective;
  switch (collective) {
    case barrier:
      return in_a_row<on_node(barrier), on_leaders(barrier), on_node(barrier)>;
    case bcast:
      return in_a_row<on_leaders(bcast), on_node(bcast)>;
    case reduce:
      return in_a_row<on_node(reduce), on_leaders(reduce)>;
    case allreduce:
      return in_a_row<on_node(reduce), on_leaders(allreduce), on_node(bcast)>;
    case gather:
      return in_a_row<on_node(gather), on_leaders(gather)>;
    case scatter:
      return in_a_row<on_leaders(scatter), on_node(scatter)>;
    case allgather:
      return in_a_row<on_node(gather), on_leaders(allgather), on_node(bcast)>;
    default:
      return {};
  }
}

Rank root_of(const Call& call) {
  using enum Collective;
  const Collective is = call.collective;
  const bool rooted = is == bcast || is == reduce || is == gather || is == gatherv ||
                      is == scatter || is == scatterv;
  return rooted ? call.root : 0;
}

Rank leader_of(const Call& call, std::int32_t node) {
  const Rank root = root_of(call);
  return call.layout->node_of(root) == node ? root : call.layout->ranks_on(node).front();
}

// A bcast or reduce of all the ranks' blocks may cut them between any two items, unless data moves
// by them. Then each block is one item.
bool cuts_blocks(const Call& call, Stage stage) {
  return works_on_vector(stage.collective) && !works_on_vector(call.collective) &&
         !call.carries_data && call.count > 0;
}

// Of a balanced layout.
Rank ranks_per_node(const Call& call) { return call.ranks / call.layout->node_count(); }

}  // namespace

std::span<const Stage> stages_of(Collective collective, Algorithm algorithm) {
  using enum Collective;
  switch (algorithm) {
    case Algorithm::reduce_bcast:
      return in_a_row<Stage{reduce}, Stage{bcast}>;
    case Algorithm::gather_bcast:
      return in_a_row<Stage{gather}, Stage{bcast}>;
    case Algorithm::gatherv_bcast:
      return in_a_row<Stage{gatherv}, Stage{bcast}>;
    case Algorithm::reduce_then_scatter:
      return in_a_row<Stage{reduce}, Stage{scatter}>;
    case Algorithm::reduce_then_scatterv:
      return in_a_row<Stage{reduce}, Stage{scatterv}>;
    default:
      return two_level_stages(collective);
  }
}

bool suits_two_levels(const Call& call) {
  const Layout* layout = call.layout;
  if (layout == nullptr || layout->node_count() == 1 || layout->node_count() == call.ranks) {
    return false;
  }
  if (works_on_vector(call.collective)) return true;
  // A node's blocks travel as one range, which is in the ranks' order only if they are consecutive.
  return layout->is_balanced() && (layout->is_consecutive() || !call.carries_data);
}

bool takes_part(const Call& call, Stage stage) {
  if (stage.among == Among::all) return true;
  const std::int32_t node = call.layout->node_of(call.rank);
  if (stage.among == Among::node) return call.layout->ranks_on(node).size() > 1;
  return leader_of(call, node) == call.rank;
}

Call call_in(const Call& call, Stage stage) {
  Call part = call;
  part.collective = stage.collective;
  part.root = root_of(call);
  if (cuts_blocks(call, stage)) {
    part.count *= call.ranks;
  } else if (works_on_vector(stage.collective)) {
    part.count = all_blocks(call).count;
    if (!works_on_vector(call.collective)) part.item_bytes = call.bytes();
  }
  if (stage.among == Among::all) return part;

  const Layout& layout = *call.layout;
  const std::int32_t node = layout.node_of(call.rank);
  part.layout = nullptr;
  if (stage.among == Among::node) {
    part.rank = layout.local_rank(call.rank);
    part.ranks = static_cast<Rank>(layout.ranks_on(node).size());
    part.root = layout.local_rank(leader_of(call, node));
  } else {
    part.rank = node;
    part.ranks = layout.node_count();
    part.root = layout.node_of(part.root);
    if (!works_on_vector(stage.collective)) part.count *= ranks_per_node(call);
  }
  return part;
}

void renumber(const Call& call, Stage stage, Transfer& transfer) {
  if (transfer.peer == nobody) return;
  if (cuts_blocks(call, stage)) {
    const std::int64_t end = transfer.blocks.first + transfer.blocks.count;
    transfer.blocks.first /= call.count;
    transfer.blocks.count = (end + call.count - 1) / call.count - transfer.blocks.first;
  }
  if (stage.among == Among::all) return;
  const bool by_rank = !works_on_vector(stage.collective);
  if (stage.among == Among::node) {
    const std::int32_t node = call.layout->node_of(call.rank);
    transfer.peer = call.layout->ranks_on(node)[transfer.peer];
    if (by_rank) transfer.blocks.first += node * ranks_per_node(call);
  } else {
    transfer.peer = leader_of(call, transfer.peer);
    if (by_rank) transfer.blocks.first *= ranks_per_node(call);
    if (by_rank) transfer.blocks.count *= ranks_per_node(call);
  }
}

}  // namespace gridcube::network::algorithms
