#include "replay/recorder/request_variables.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <string>
#include <string_view>

namespace gridcube::replay {
namespace {

// Set while a Fortran binding runs.
thread_local const void* fortran_requests = nullptr;

// Every argument of a Fortran routine is an address. These have at most six, and to pass on more
// than there are does no harm.
using Word = void*;
using Binding = void (*)(Word, Word, Word, Word, Word, Word);

Binding find_binding(const char* name, std::string_view library_name) {
  if (void* next = dlsym(RTLD_NEXT, name)) return reinterpret_cast<Binding>(next);
  // A plug-in, such as a Python module, keeps the libraries that it brings out of that search.
  const auto look = [](dl_phdr_info* library, std::size_t /*size*/, void* wanted) {
    auto& path = *static_cast<std::string_view*>(wanted);
    if (!std::string_view(basename(library->dlpi_name)).starts_with(path)) return 0;
    path = library->dlpi_name;
    return 1;
  };
  std::string_view path = library_name;
  dl_iterate_phdr(look, &path);
  return reinterpret_cast<Binding>(
      dlsym(dlopen(std::string(path).c_str(), RTLD_LAZY | RTLD_NOLOAD), name));
}

}  // namespace

RequestVariables::RequestVariables(const MPI_Request* requests)
    : first_(fortran_requests != nullptr ? variable_at(fortran_requests) : variable_at(requests)),
      stride_(fortran_requests != nullptr ? sizeof(MPI_Fint) : sizeof(MPI_Request)) {}

#define GRIDCUBE_BINDING(symbol, library, requests)                        \
  extern "C" void symbol(Word a, Word b, Word c, Word d, Word e, Word f) { \
    static const Binding real = find_binding(#symbol, library);            \
    fortran_requests = requests;                                           \
    real(a, b, c, d, e, f);                                                \
    fortran_requests = nullptr;                                            \
  }

// The first serves mpif.h and `use mpi`, and the second `use mpi_f08`.
#define GRIDCUBE_FORTRAN(name, requests)                    \
  GRIDCUBE_BINDING(mpi_##name##_, "libmpi_mpifh", requests) \
  GRIDCUBE_BINDING(mpi_##name##_f08_, "libmpi_usempif08", requests)

GRIDCUBE_FORTRAN(request_free, a)
GRIDCUBE_FORTRAN(test, a)
GRIDCUBE_FORTRAN(testall, b)
GRIDCUBE_FORTRAN(testany, b)
GRIDCUBE_FORTRAN(testsome, b)
GRIDCUBE_FORTRAN(wait, a)
GRIDCUBE_FORTRAN(waitall, b)
GRIDCUBE_FORTRAN(waitany, b)
GRIDCUBE_FORTRAN(waitsome, b)

}  // namespace gridcube::replay
