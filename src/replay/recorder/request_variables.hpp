#pragma once

#include <mpi.h>

#include <cstdint>

namespace gridcube::replay {

// The address of a variable in which the program keeps a request.
using Variable = std::uintptr_t;

inline Variable variable_at(const void* address) { return reinterpret_cast<Variable>(address); }

// Set while a Fortran binding runs.
inline thread_local const void* fortran_requests = nullptr;

// The program's own array of requests, in a call that tests, waits for or frees them.
class RequestVariables {
 public:
  // Where Fortran made the call, `requests` is only the bindings' copy, and is passed over.
  explicit RequestVariables(const MPI_Request* requests)
      : first_(variable_at(fortran_requests != nullptr ? fortran_requests : requests)),
        stride_(fortran_requests != nullptr ? sizeof(MPI_Fint) : sizeof(MPI_Request)) {}

  Variable operator[](int index) const { return first_ + index * stride_; }

 private:
  Variable first_;
  std::size_t stride_;
};

}  // namespace gridcube::replay
