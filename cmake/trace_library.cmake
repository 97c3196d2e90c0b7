# The trace engine as one library for other programs, with only the public functions exported.
add_library(gpulap_trace SHARED src/os/posix/workers.c)
foreach(folder engine_store engine_query engine_open engine_query_gpu engine_query_planner)
  target_sources(gpulap_trace PRIVATE $<TARGET_OBJECTS:lap_${folder}>)
endforeach()
target_include_directories(gpulap_trace PUBLIC ${lap_public_headers})
target_link_libraries(gpulap_trace PRIVATE lap_engine_open lap_engine_query_planner)
target_link_options(gpulap_trace PRIVATE LINKER:--as-needed
  "LINKER:--version-script=${CMAKE_SOURCE_DIR}/src/engine/open/exports.map")
set_target_properties(gpulap_trace PROPERTIES SOVERSION 1 LINKER_LANGUAGE C)
