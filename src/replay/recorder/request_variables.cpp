#include "replay/recorder/request_variables.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <string>
#include <string_view>

#include "replay/recorder/interpose.hpp"

namespace gridcube::replay {
namespace {

// Every argument of a Fortran routine is an address, and these have at most six.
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

#define GRIDCUBE_BINDING(symbol, library, requests)                                             \
  extern "C" [[gnu::visibility("default")]] void symbol(Word a, Word b, Word c, Word d, Word e, \
                                                        Word f) {                               \
    static const Binding real = find_binding(#symbol, library);                                 \
    fortran_requests = requests;                                                                \
    real(a, b, c, d, e, f);                                                                     \
    fortran_requests = nullptr;                                                                 \
  }

#ifdef OPEN_MPI
constexpr std::string_view fortran_library = "libmpi_mpifh";
constexpr std::string_view f08_library = "libmpi_usempif08";
#else
constexpr std::string_view fortran_library = "libmpifort";
constexpr std::string_view f08_library = fortran_library;
#endif

// The first serves mpif.h and `use mpi`, and the second `use mpi_f08`.
#define GRIDCUBE_FORTRAN(name, requests)                     \
  GRIDCUBE_BINDING(mpi_##name##_, fortran_library, requests) \
  GRIDCUBE_BINDING(mpi_##name##_f08_, f08_library, requests)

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
