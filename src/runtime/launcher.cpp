#include "runtime/launcher.hpp"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>

#include "gridcube/runtime/world.hpp"

namespace gridcube {
namespace {

// Of the first that is set. Slurm's come last: mpirun starts its daemons as a step, whose numbers
// its ranks inherit.
std::optional<int> number_in(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* text = std::getenv(variable))
      return static_cast<int>(std::strtol(text, nullptr, 10));
  }
  return std::nullopt;
}

}  // namespace

bool has_launcher() {
  return number_in({"PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PALS_RANKID"}).has_value();
}

int launcher_rank() {
  return number_in({"PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"}).value_or(0);
}

std::optional<int> launcher_ranks() {
  return number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

int launcher_ranks_here() {
  return number_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"})
      .value_or(1);
}

bool launcher_crowds_cores() {
  cpu_set_t cores{};
  sched_getaffinity(getppid(), sizeof cores, &cores);
  return launcher_ranks_here() > CPU_COUNT(&cores);
}

void tune_for_one_host() {
  if (launcher_ranks_here() != launcher_ranks()) return;
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("HWLOC_COMPONENTS", "-linuxio,-pci", 0);
}

bool is_open_mpi() {
#ifdef OPEN_MPI
  return true;
#else
  return false;
#endif
}

std::string mpirun(bool is_crowded) {
  return is_crowded && is_open_mpi() ? "mpirun --oversubscribe" : "mpirun";
}

}  // namespace gridcube
