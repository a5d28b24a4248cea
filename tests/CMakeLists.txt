find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(gridcube_tests)
set_target_properties(gridcube_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX /tests/programs/)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
target_sources(gridcube_tests PRIVATE ${sources})
target_include_directories(gridcube_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gridcube_tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
# The library does the heavy work, and optimising the tests would double the build.
target_compile_options(gridcube_tests PRIVATE -O0)
target_link_libraries(gridcube_tests PRIVATE
  gridcube::gridcube absl::btree absl::flat_hash_map GTest::gmock nlohmann_json::nlohmann_json)
foreach(program mpi_tour mpi_patterns call_collectives)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE MPI::MPI_CXX)
endforeach()
target_compile_features(mpi_patterns PRIVATE cxx_std_20)
target_compile_features(call_collectives PRIVATE cxx_std_20)
add_executable(fuzz_readers EXCLUDE_FROM_ALL programs/fuzz_readers.cpp)
target_include_directories(fuzz_readers PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_readers PRIVATE gridcube::gridcube)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
add_dependencies(gridcube_tests gridcube darts histogram star two_choices token_ring mpi_tour mpi_patterns
                 call_collectives)
if(TARGET s4u_routes)
  add_dependencies(gridcube_tests s4u_routes)
endif()
gtest_discover_tests(gridcube_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

# Suites named `...OnRanks` hold for any number of ranks, and run under the real launcher too.
foreach(ranks 2 3 5 8 12)
  add_test(NAME mpirun-${ranks} COMMAND
    ${MPIEXEC_EXECUTABLE} --oversubscribe -n ${ranks} $<TARGET_FILE:gridcube_tests>
    --gtest_filter=*OnRanks* --gtest_brief=1)
  set_tests_properties(mpirun-${ranks} PROPERTIES TIMEOUT 120)
endforeach()
