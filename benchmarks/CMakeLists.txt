add_executable(kernel_benchmark kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE gridcube::gridcube)
add_executable(calendar_benchmark calendar.cpp)
target_link_libraries(calendar_benchmark PRIVATE gridcube::gridcube)

# The benchmarks build these themselves. They are named here so that the linter sees them.
foreach(source
    applications/bucket_sort applications/conjugate_gradient applications/mpi_span
    peers/alltoall peers/exchange peers/mpi_farm peers/pi peers/s4u_farm peers/sort
    peers/timed_call)
  cmake_path(GET source FILENAME name)
  add_library(peer_${name} OBJECT EXCLUDE_FROM_ALL ${source}.cpp)
  target_compile_features(peer_${name} PRIVATE cxx_std_17)
  target_link_libraries(peer_${name} PRIVATE MPI::MPI_CXX)
endforeach()

# The tests compare routes with SimGrid's, where it is installed.
include(CheckIncludeFileCXX)
check_include_file_cxx(simgrid/config.h HAVE_SIMGRID)
if(HAVE_SIMGRID)
  add_executable(s4u_routes peers/s4u_routes.cpp)
  target_compile_features(s4u_routes PRIVATE cxx_std_17)
  target_compile_options(s4u_routes PRIVATE -fno-sanitize=all)
  target_link_options(s4u_routes PRIVATE -fno-sanitize=all)
  target_link_libraries(s4u_routes PRIVATE simgrid)
endif()
