# The trace engine: the store, the queries, the formats, and their way to files and threads.
lap_layer(trace lap_base)
lap_layer(query lap_trace)
lap_layer(formats lap_trace m)
lap_layer(load lap_formats lap_query lap_os isal zstd)
target_link_libraries(lap_cli PUBLIC lap_load)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/formats/chrome/block_parser_avx2.c PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-maes")
endif()
if(LAP_BUILD_TESTS)
  target_link_libraries(lap_test_support PUBLIC lap_load)
endif()

# The engine as one library for other programs, with only the public functions exported.
add_library(gpulap_trace SHARED $<TARGET_OBJECTS:lap_load> $<TARGET_OBJECTS:lap_query>
  $<TARGET_OBJECTS:lap_trace>)
target_include_directories(gpulap_trace PUBLIC include)
target_link_libraries(gpulap_trace PRIVATE lap_load)
target_link_options(gpulap_trace PRIVATE
  "LINKER:--version-script=${CMAKE_SOURCE_DIR}/src/load/exports.map")
set_target_properties(gpulap_trace PROPERTIES SOVERSION 1 LINKER_LANGUAGE C)
install(TARGETS gpulap_trace)
install(FILES include/gpulap/columns.h include/gpulap/trace.h include/gpulap/query.h
  DESTINATION include/gpulap)

add_executable(slowest_names examples/trace/slowest_names.c)
target_link_libraries(slowest_names PRIVATE gpulap_trace)

add_executable(bench_generate EXCLUDE_FROM_ALL bench/trace/generate.c)
add_executable(bench_aggregate EXCLUDE_FROM_ALL bench/trace/aggregate.c)
target_link_libraries(bench_aggregate PRIVATE lap_load)

if(LAP_BUILD_TESTS)
  add_dependencies(thread_tests trace_threads_test)
endif()

# Each tests/fuzz/NAME_fuzz.c runs for a few seconds from the seeds in tests/fuzz/seeds/NAME. The
# engine is compiled again for them, with coverage.
if(LAP_BUILD_TESTS AND LAP_SANITIZERS MATCHES address)
  file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
    src/base/*.c src/trace/*.c src/query/*.c src/formats/*.c src/load/*.c src/os/files.c)
  add_library(lap_fuzzing STATIC EXCLUDE_FROM_ALL ${engine_sources} tests/fuzz/fuzzing.c)
  target_include_directories(lap_fuzzing PUBLIC src include tests)
  target_compile_options(lap_fuzzing PUBLIC -fsanitize=fuzzer-no-link)
  target_link_libraries(lap_fuzzing PUBLIC -fsanitize=fuzzer isal zstd m Threads::Threads)
  foreach(reader chrome profile capture image stream view)
    add_executable(${reader}_fuzz EXCLUDE_FROM_ALL tests/fuzz/${reader}_fuzz.c)
    target_link_libraries(${reader}_fuzz PRIVATE lap_fuzzing)
    set_target_properties(${reader}_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
    add_dependencies(unit_tests ${reader}_fuzz)
    file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/corpus/${reader})
    # A zstd header may ask for a window of 2 GiB, which costs nothing until it is filled.
    add_test(NAME ${reader}_fuzz COMMAND ${reader}_fuzz -seed=1 -max_total_time=4 -verbosity=0
      -malloc_limit_mb=2200 corpus/${reader} ${CMAKE_SOURCE_DIR}/tests/fuzz/seeds/${reader})
  endforeach()
endif()
