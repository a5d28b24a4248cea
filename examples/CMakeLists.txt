foreach(plugin darts histogram star two_choices)
  add_library(${plugin} MODULE ${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
  target_link_libraries(${plugin} PRIVATE gridcube::gridcube)
endforeach()

add_executable(token_ring token_ring.cpp)
target_link_libraries(token_ring PRIVATE gridcube::gridcube)
