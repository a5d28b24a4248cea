add_executable(kernel_benchmark kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE gridcube::gridcube)
