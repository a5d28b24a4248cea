#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "replay/event.hpp"

namespace gridcube::replay {

struct Communicator {
  std::int32_t number = 0;
  // The same on all its members, with no message between them.
  std::uint64_t identity = 0;
  std::shared_ptr<const std::vector<int>> world_ranks;
  std::uint64_t children = 0;
};

// What a call does, or a request each time that it is started.
struct Operation {
  Event event;
  std::vector<Event> parts;
  // Of its communicator, if it is a receive.
  std::shared_ptr<const std::vector<int>> world_ranks;
  bool is_persistent = false;
  // It reads or writes a file, so the time that its end takes is the file's.
  bool is_io = false;
  // Of its event, while it is active. A receive's is filled in only once its match is known.
  std::int64_t position = -1;
};

// The three ways in which MPI offers one operation.
enum class Form { blocking, immediate, persistent };

inline std::int64_t bytes_in(MPI_Count count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return count * size;
}

}  // namespace gridcube::replay
