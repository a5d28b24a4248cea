# The recorder is preloaded into users' programs, which may bring their own HDF5, so it links MPI
# alone.
file(GLOB sources CONFIGURE_DEPENDS src/replay/recorder/*.cpp)
add_library(gridcube_recorder MODULE ${sources})
set_target_properties(gridcube_recorder PROPERTIES OUTPUT_NAME gridcube-record UNITY_BUILD OFF
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(gridcube_recorder PRIVATE cxx_std_20)
target_compile_options(gridcube_recorder PRIVATE -ftls-model=initial-exec)
target_include_directories(gridcube_recorder PRIVATE include src ${PROJECT_BINARY_DIR}/recorder)
target_link_libraries(gridcube_recorder PRIVATE MPI::MPI_CXX Boost::headers ${CMAKE_DL_LIBS})
add_dependencies(gridcube_library gridcube_recorder)

# The calls come from the library's own symbols, so that none can pass unseen. A compiler wrapper,
# such as Cray's, links it without naming it; hence the question to the loader.
try_run(status is_built SOURCE_FROM_CONTENT where_is_mpi.cpp [[
#include <dlfcn.h>
#include <mpi.h>
#include <cstdio>
int main() {
  int started = 0;
  MPI_Initialized(&started);
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "PMPI_Send"), &library);
  std::fputs(library.dli_fname, stdout);
}
]] NO_CACHE LINK_LIBRARIES MPI::MPI_CXX ${CMAKE_DL_LIBS} RUN_OUTPUT_STDOUT_VARIABLE mpi_library)
if(NOT is_built OR NOT status EQUAL 0)
  message(FATAL_ERROR "The recorder needs MPI as a shared library.")
endif()
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${mpi_library}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] PMPIX?_[A-Z][A-Za-z0-9_]*" calls "${symbols}")
list(TRANSFORM calls REPLACE "^ . P" "")
set(harmless_file ${PROJECT_SOURCE_DIR}/src/replay/recorder/harmless.txt)
file(STRINGS ${harmless_file} harmless REGEX "^[^#]")
foreach(pattern ${harmless})
  list(FILTER calls EXCLUDE REGEX "^MPIX?_(${pattern})")
endforeach()
list(TRANSFORM calls REPLACE ".+" "GRIDCUBE_CALL(\\0)\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT recorder/mpi_calls.inc CONTENT "${calls}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${harmless_file} ${mpi_library})
