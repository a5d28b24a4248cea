add_executable(kernel_benchmark kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE gridcube::gridcube)
add_executable(calendar_benchmark calendar.cpp)
target_link_libraries(calendar_benchmark PRIVATE gridcube::gridcube)

# peers/run builds these itself. They are named here so that the linter sees them.
foreach(peer exchange pi sort mpi_farm s4u_farm s4u_routes)
  add_library(peer_${peer} OBJECT EXCLUDE_FROM_ALL peers/${peer}.cpp)
  target_compile_features(peer_${peer} PRIVATE cxx_std_17)
  target_link_libraries(peer_${peer} PRIVATE MPI::MPI_CXX)
endforeach()
