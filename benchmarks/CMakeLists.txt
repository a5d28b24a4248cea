add_executable(kernel_benchmark kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE gridcube::gridcube)
add_executable(calendar_benchmark calendar.cpp)
target_link_libraries(calendar_benchmark PRIVATE gridcube::gridcube)

# peers/run builds these itself. They are named here so that the linter sees them.
foreach(peer alltoall exchange pi sort mpi_farm s4u_farm)
  add_library(peer_${peer} OBJECT EXCLUDE_FROM_ALL peers/${peer}.cpp)
  target_compile_features(peer_${peer} PRIVATE cxx_std_17)
  target_link_libraries(peer_${peer} PRIVATE MPI::MPI_CXX)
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
