# Each tests/fuzz/NAME_fuzz.c is a libFuzzer program, with its seeds in tests/fuzz/seeds/NAME. As a
# test it runs the seeds and a fixed series of mutations. The preset `fuzz` adds coverage to all code.
if(NOT LAP_SANITIZERS MATCHES address)
  return()
endif()

file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
set(fuzz_support ${fuzz_sources})
list(FILTER fuzz_sources INCLUDE REGEX "_fuzz\\.c$")
list(FILTER fuzz_support EXCLUDE REGEX "_fuzz\\.c$")
add_library(lap_fuzzing STATIC EXCLUDE_FROM_ALL ${fuzz_support})
target_include_directories(lap_fuzzing PUBLIC tests)
target_compile_options(lap_fuzzing PUBLIC -fsanitize=fuzzer-no-link)
target_link_libraries(lap_fuzzing PUBLIC -fsanitize=fuzzer lap_cli)

add_custom_target(fuzzers)
add_dependencies(unit_tests fuzzers)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "_fuzz$" "" reader ${name})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE lap_fuzzing)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(fuzzers ${name})
  file(GLOB seeds CONFIGURE_DEPENDS tests/fuzz/seeds/${reader}/*)
  list(JOIN seeds , seeds)
  # A zstd header may ask for a window of 2 GiB, which costs nothing until it is filled.
  add_test(NAME ${name}
    COMMAND ${name} -seed=1 -runs=1000 -verbosity=0 -malloc_limit_mb=2200 -seed_inputs=${seeds})
endforeach()
