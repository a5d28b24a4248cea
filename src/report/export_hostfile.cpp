// A line for each rank with its host, which mpirun and srun both take.
#include <algorithm>

#include "platform/host_list.hpp"
#include "report/exporters.hpp"

namespace gridcube::report {

Texts export_hostfile(const StoredRun& run, const std::string& host_list, std::ostream& out) {
  if (!run.has("times"))
    throw bad_input("this run has no placement.\nExport the results of `replay`.");
  const Table times = run.read("times");
  const Integers& nodes = times.integers("node");
  const std::int64_t count = std::ranges::max(nodes) + 1;
  const Texts hosts = host_list.empty() ? Texts{} : expand_host_list(host_list);
  if (!host_list.empty() && std::ssize(hosts) < count)
    throw bad_input("the placement has {} nodes, but there are {} hosts.\nName more with --hosts.",
                    count, hosts.size());
  for (const std::int64_t node : nodes)
    out << (hosts.empty() ? fmt::format("node{}", node) : hosts[node]) << '\n';
  if (!hosts.empty()) return {};
  return {
      "Its hosts are node0, node1 and so on. Name yours with --hosts, or run `gridcube export "
      "--format hostfile` inside the Slurm job."};
}

}  // namespace gridcube::report
