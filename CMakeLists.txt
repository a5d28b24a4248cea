cmake_minimum_required(VERSION 3.25)
project(gridcube VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Distributed MPI emulator for balancing, hypercubes and reservations")

option(GRIDCUBE_TESTS "Build the tests, examples and benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(MPI_CXX_SKIP_MPICXX ON)

find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS mpi serialization)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It sees overflows in `"text" + std::string` (GCC bug 105329).
  add_compile_options(-Wno-array-bounds -Wno-restrict -Wno-stringop-overflow)
endif()

# Shared, so that a plug-in and the program see one registry of policies, topologies and programs.
add_library(gridcube_library SHARED)
add_library(gridcube::gridcube ALIAS gridcube_library)
set_target_properties(gridcube_library PROPERTIES OUTPUT_NAME gridcube EXPORT_NAME gridcube
                      UNITY_BUILD_MODE GROUP)
foreach(layer core platform workload results runtime network balance cube calibration reserve replay farm report study)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/replay/(recorder|otf2)/")
  target_sources(gridcube_library PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
target_compile_features(gridcube_library PUBLIC cxx_std_20)
target_compile_definitions(gridcube_library PRIVATE GRIDCUBE_VERSION="${PROJECT_VERSION}")
# No fused multiply-add: virtual runs give the same bits on every processor.
target_compile_options(gridcube_library PRIVATE -ffp-contract=off -fno-math-errno
                       -fno-semantic-interposition)
target_include_directories(gridcube_library PRIVATE src
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(gridcube_library SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${METIS_INCLUDE_DIR})
# The build id is part of every run's fingerprint.
target_link_options(gridcube_library PRIVATE LINKER:-Bsymbolic-functions LINKER:--as-needed
                    LINKER:--build-id=sha1)
target_link_libraries(gridcube_library
  PUBLIC fmt::fmt
  PRIVATE MPI::MPI_CXX Boost::mpi Boost::serialization HDF5::HDF5 nlohmann_json::nlohmann_json
          absl::btree absl::flat_hash_map absl::strings absl::time Eigen3::Eigen SQLiteCpp
          pugixml::pugixml tomlplusplus::tomlplusplus Threads::Threads ZLIB::ZLIB ${METIS_LIBRARY}
          ${CMAKE_DL_LIBS})
include(cmake/otf2.cmake)
include(cmake/shipped_machines.cmake)
target_precompile_headers(gridcube_library PRIVATE
  <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <optional> <span>
  <variant> <vector> <fmt/format.h>)

include(cmake/recorder.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(gridcube ${sources})
set_source_files_properties(src/cli/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gridcube PRIVATE src)
target_compile_definitions(gridcube PRIVATE GRIDCUBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gridcube PRIVATE gridcube::gridcube CLI11::CLI11)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(GRIDCUBE_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
