# The trace engine: the store, the queries, the formats, and their way to files and threads.
lap_layer(trace lap_base)
lap_layer(query lap_trace)
lap_layer(formats lap_trace m)
lap_layer(load lap_formats lap_query lap_os isal zstd)
target_link_libraries(lap_cli PUBLIC lap_load)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/formats/chrome/block_parser_vector.c PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-maes")
endif()
if(LAP_BUILD_TESTS)
  target_link_libraries(lap_test_support PUBLIC lap_load)
endif()

# The engine as one library for other programs, with only the public functions exported.
add_library(gpulap_trace SHARED $<TARGET_OBJECTS:lap_load> $<TARGET_OBJECTS:lap_query>
  $<TARGET_OBJECTS:lap_trace>)
target_include_directories(gpulap_trace PUBLIC ${lap_public_headers})
target_link_libraries(gpulap_trace PRIVATE lap_load)
target_link_options(gpulap_trace PRIVATE
  "LINKER:--version-script=${CMAKE_SOURCE_DIR}/src/load/exports.map")
set_target_properties(gpulap_trace PROPERTIES SOVERSION 1 LINKER_LANGUAGE C)

add_executable(slowest_names examples/trace/slowest_names.c)
target_link_libraries(slowest_names PRIVATE gpulap_trace)

add_executable(bench_generate EXCLUDE_FROM_ALL bench/trace/generate.c)
add_executable(bench_aggregate EXCLUDE_FROM_ALL bench/trace/aggregate.c)
target_link_libraries(bench_aggregate PRIVATE lap_load)

if(LAP_BUILD_TESTS)
  add_dependencies(thread_tests trace_threads_test)
endif()
