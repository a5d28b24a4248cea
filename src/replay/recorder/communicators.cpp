#include <numeric>

#include "gridcube/core/random.hpp"
#include "replay/recorder/call.hpp"

namespace gridcube::replay {
namespace {

std::vector<int> world_ranks_of(MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int size = 0;
  PMPI_Comm_group(comm, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_size(group, &size);
  std::vector<int> own_ranks(size);
  std::iota(own_ranks.begin(), own_ranks.end(), 0);
  std::vector<int> world_ranks(size);
  PMPI_Group_translate_ranks(group, size, own_ranks.data(), world, world_ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return world_ranks;
}

}  // namespace

Communicator& Recorder::find(MPI_Comm handle) {
  if (const auto found = communicators_.find(handle); found != communicators_.end())
    return found->second;
  refuse(" on a communicator of unknown origin");
  return communicators_.at(MPI_COMM_WORLD);
}

Communicator Recorder::copy(Communicator& parent) {
  Communicator child{next_communicator_++, mix(++parent.children, parent.identity),
                     parent.world_ranks};
  add({.op = Op::communicator,
       .communicator = child.number,
       .request = parent.number,
       .bytes = static_cast<std::int64_t>(child.identity)});
  return child;
}

void Recorder::duplicate(MPI_Comm parent, MPI_Comm made) {
  communicators_[made] = copy(find(parent));
}

void Recorder::derive(MPI_Comm parent, MPI_Comm made, bool by_all_of_parent) {
  Communicator& from = find(parent);
  std::uint64_t identity = mix(by_all_of_parent ? ++from.children : 0, from.identity);
  if (made == MPI_COMM_NULL) return;
  const auto members = std::make_shared<const std::vector<int>>(world_ranks_of(made));
  for (const int member : *members) {
    identity = mix(member, identity);
    add({.op = Op::part, .peer = member});
  }
  // Its members have all made the same number of such groups.
  if (!by_all_of_parent) identity = mix(++groups_made_[identity], identity);
  const Communicator& child = communicators_[made] = {next_communicator_++, identity, members};
  add({.op = Op::communicator,
       .communicator = child.number,
       .bytes = static_cast<std::int64_t>(identity)});
}

}  // namespace gridcube::replay

using namespace gridcube::replay;

namespace {

template <class Real>
int duplicate(const Call& call, MPI_Comm comm, const MPI_Comm* made, const MPI_Request* request,
              Real real) {
  const int result = call.perform(request == nullptr ? Form::blocking : Form::immediate,
                                  Call::barrier(call->find(comm)), real, request);
  if (result == MPI_SUCCESS) call->duplicate(comm, *made);
  return result;
}

template <class Real>
int derive(const Call& call, MPI_Comm comm, const MPI_Comm* made, Real real) {
  const int result = call.perform(Form::blocking, Call::barrier(call->find(comm)), real, nullptr);
  if (result == MPI_SUCCESS) call->derive(comm, *made, true);
  return result;
}

template <class Real>
int derive_alone(const Call& call, MPI_Comm comm, const MPI_Comm* made, Real real) {
  const int result = call.checked(real());
  if (result != MPI_SUCCESS || *made == MPI_COMM_NULL) return result;
  call->derive(comm, *made, false);
  call->add(Call::barrier(call->find(*made)).event);
  return result;
}

}  // namespace

GRIDCUBE_WRAP(Comm_dup, (MPI_Comm comm, MPI_Comm* made), (comm, made),
              duplicate(call, comm, made, nullptr, real))
GRIDCUBE_WRAP(Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm* made),
              (comm, info, made), duplicate(call, comm, made, nullptr, real))
GRIDCUBE_WRAP(Comm_idup, (MPI_Comm comm, MPI_Comm* made, MPI_Request* request),
              (comm, made, request), duplicate(call, comm, made, request, real))

#define GRIDCUBE_DERIVE(name, arguments, ...)                        \
  GRIDCUBE_WRAP(name, (MPI_Comm comm, __VA_ARGS__, MPI_Comm * made), \
                (comm, GRIDCUBE_LIST arguments, made), derive(call, comm, made, real))

GRIDCUBE_DERIVE(Comm_split, (color, key), int color, int key)
GRIDCUBE_DERIVE(Comm_create, (group), MPI_Group group)
GRIDCUBE_DERIVE(Cart_create, (count, sides, wraps, reorder), int count, const int* sides,
                const int* wraps, int reorder)
GRIDCUBE_DERIVE(Cart_sub, (kept), const int* kept)
GRIDCUBE_DERIVE(Graph_create, (count, ends, edges, reorder), int count, const int* ends,
                const int* edges, int reorder)
GRIDCUBE_DERIVE(Dist_graph_create, (count, sources, degrees, targets, weights, info, reorder),
                int count, const int* sources, const int* degrees, const int* targets,
                const int* weights, MPI_Info info, int reorder)
GRIDCUBE_DERIVE(Dist_graph_create_adjacent,
                (in, sources, in_weights, out, targets, out_weights, info, reorder), int in,
                const int* sources, const int* in_weights, int out, const int* targets,
                const int* out_weights, MPI_Info info, int reorder)

GRIDCUBE_WRAP(Comm_split_type, (MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm* made),
              (comm, kind, key, info, made),
              (call->note_groups_by_node(), derive(call, comm, made, real)))
GRIDCUBE_WRAP(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made),
              (comm, group, tag, made), derive_alone(call, comm, made, real))
GRIDCUBE_WRAP(Comm_free, (MPI_Comm * comm), (comm), (call->forget(*comm), real()))
GRIDCUBE_WRAP(Comm_disconnect, (MPI_Comm * comm), (comm), (call->forget(*comm), real()))
