#include "network/job_options.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "network/library.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::network {

std::int32_t read_ranks_per_node(const Settings& point, const Platform& platform) {
  const auto given = point.find(machine_parameter::ranks_per_node, whole_in(1, limits::nodes));
  return given ? static_cast<std::int32_t>(*given) : platform.cores_of_each(limits::nodes);
}

void settle_library(Platform& platform, std::string_view fallback) {
  Platform::Mpi& mpi = platform.mpi;
  if (mpi.library.empty()) mpi.library = fallback;
  mpi.library = Library(mpi).name();
  if (mpi.library != paper_library) mpi.eager_bytes = mpi.eager_bytes.value_or(usual_eager_bytes);
}

std::vector<const Parameter*> with_machine_parameters(Parameters before, Parameters after) {
  std::vector<const Parameter*> all(before.begin(), before.end());
  for (const Parameters more : {machine_parameters(), after}) {
    for (const Parameter* parameter : more) {
      if (std::ranges::count(all, parameter) == 0) all.push_back(parameter);
    }
  }
  return all;
}

void add_replaced_defaults(Unused& unused, const Settings& point) {
  std::vector<const Parameter*> replaced;
  add_defaults_replaced_by_files(point, replaced);
  for (const Parameter* parameter : replaced) unused.add_unless_given(point, {parameter});
}

Layout layout_in_order(Rank ranks, std::int32_t ranks_per_node) {
  std::vector<NodeId> nodes(ranks);
  for (Rank rank = 0; rank < ranks; ++rank) nodes[rank] = rank / ranks_per_node;
  return Layout(nodes);
}

void record_job(Record& provenance, const Job& job) {
  const Platform& platform = job.platform;
  provenance.set(parameter_key("nodes"), job.nodes())
      .set(parameter_key(machine_parameter::ranks_per_node), job.ranks_per_node)
      .set(parameter_key(topology_parameter), platform.topology.name)
      .set(parameter_key(machine_parameter::library), platform.mpi.library)
      .set(parameter_key(machine_parameter::eager), platform.mpi.eager_bytes);
}

}  // namespace gridcube::network
