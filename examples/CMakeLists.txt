# This folder also builds on its own, against an installed Gridcube.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET gridcube::gridcube)
  project(gridcube_examples CXX)
  find_package(gridcube REQUIRED)
endif()

foreach(plugin darts histogram star two_choices)
  add_library(${plugin} MODULE ${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  target_link_libraries(${plugin} PRIVATE gridcube::gridcube)
endforeach()

add_executable(token_ring token_ring.cpp)
target_link_libraries(token_ring PRIVATE gridcube::gridcube)
