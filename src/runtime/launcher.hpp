#pragma once

#include <optional>
#include <string>

// What the launcher says of this process, which is known before MPI starts: Open MPI's mpirun,
// MPICH's Hydra, or srun with PMIx or PMI-2.
namespace gridcube {

bool has_launcher();
std::optional<int> launcher_ranks();
// On this host.
int launcher_ranks_here();
// They outnumber the cores that the launcher may use.
bool launcher_crowds_cores();

// Skips MPI's search for a fabric, if all ranks are on this host. The user's own values stay.
void tune_for_one_host();

// Else it is MPICH, or built on it.
bool is_open_mpi();
// The launcher of this build's MPI. If `is_crowded`, there may be more ranks than cores.
std::string mpirun(bool is_crowded);

}  // namespace gridcube
