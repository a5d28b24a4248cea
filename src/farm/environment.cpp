#include "farm/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace gridcube::farm {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

// Which job and rank this is, how to reach its daemon, and how its ranks were placed.
bool belongs_to_launcher(std::string_view variable) {
  if (starts_with_any(variable,
                      {"PMIX_MCA_", "PMIX_INSTALL_PREFIX=", "PRTE_MCA_", "PRTE_PREFIX=",
                       "OMPI_MCA_orte_tmpdir_base=", "OMPI_MCA_orte_base_help_aggregate=",
                       "OMPI_MCA_orte_keep_fqdn_hostnames=", "OMPI_MCA_rmaps_base_oversubscribe="}))
    return false;
  return starts_with_any(variable,
                         {"PMIX_", "PMI_", "PRTE_", "MPI_LOCAL", "SLURM_STEP", "SLURM_PMI",
                          "SLURM_PROCID=", "SLURM_LOCALID=", "SLURM_MPI_TYPE="}) ||
         starts_with_any(variable, {"OMPI_COMM_WORLD_", "OMPI_WORLD_", "OMPI_APP_CTX_",
                                    "OMPI_NUM_APP_CTX=", "OMPI_FIRST_RANKS=", "OMPI_UNIVERSE_SIZE=",
                                    "OMPI_COMMAND=", "OMPI_ARGV=", "OMPI_FILE_LOCATION=",
                                    "OMPI_TOOL_NAME=", "OMPI_VERSION=", "OMPI_LIBDIR_LOC="}) ||
         starts_with_any(variable,
                         {"OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix=", "OMPI_MCA_rmaps",
                          "OMPI_MCA_hwloc_base_",
                          "OMPI_MCA_initial_wdir=", "OMPI_MCA_num_procs=", "OMPI_MCA_cpu_type=",
                          "OMPI_MCA_mpi_oversubscribe=", "OMPI_MCA_shmem_RUNTIME_QUERY_hint="});
}

std::set<std::string, std::less<>> variables_at_start() {
  std::set<std::string, std::less<>> variables;
  std::ifstream file("/proc/self/environ");
  for (std::string variable; std::getline(file, variable, '\0');) variables.insert(variable);
  return variables;
}

}  // namespace

std::vector<std::string> users_environment() {
  const auto at_start = variables_at_start();
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view variable = *each;
    const bool set_by_our_mpi =
        starts_with_any(variable, {"OMPI_", "PMIX_", "HWLOC_"}) && !at_start.contains(variable);
    if (!belongs_to_launcher(variable) && !set_by_our_mpi) variables.emplace_back(variable);
  }
  return variables;
}

}  // namespace gridcube::farm
