#pragma once

#include <array>

#include "replay/event.hpp"

// What the recorder leaves for `gridcube record`, in one file for each rank: a header, the events,
// a line for each call site, and on rank 0 the id of every rank's spool.
namespace gridcube::replay {

// Has the path of the spool to make, which ends in its id as 16 hexadecimal digits.
inline constexpr const char* spool_variable = "GRIDCUBE_SPOOL";
inline constexpr int spool_id_digits = 16;

// Has the number of ranks on the host, if it has fewer cores.
inline constexpr const char* crowded_variable = "GRIDCUBE_CROWDED";

// Written by MPI_Init, and again by MPI_Finalize.
struct SpoolHeader {
  std::int32_t ranks = 0;
  std::int32_t rank = 0;
  bool is_finalized = false;
  // Set by a later MPI program under the same `record`.
  bool has_second_program = false;
  bool groups_by_node = false;
  bool calls_from_threads = false;
  bool computes_in_threads = false;
  // Or may have.
  bool threads_shared_cores = false;
  std::int64_t events = 0;
  std::int64_t site_bytes = 0;
  // The first thing that the replay does not model, if any.
  std::array<char, 96> unmodelled{};
  // The first line of MPI_Get_library_version.
  std::array<char, 256> mpi_library{};
};

struct SpooledEvent {
  Event event;
  // How often the system took the core away in the time before it.
  std::int64_t interruptions = 0;
};

inline std::int64_t spool_offset(std::int64_t event) {
  return static_cast<std::int64_t>(sizeof(SpoolHeader) + event * sizeof(SpooledEvent));
}

}  // namespace gridcube::replay
