# The command, a program with the SDK, and the native probe, each with allocations and writes that
# fail on request. They go in failing/ of the build folder.
add_custom_target(failing_programs)
add_dependencies(native_programs failing_programs)
function(lap_make_failing target)
  target_sources(${target} PRIVATE tests/drivers/failing_calls.c)
  foreach(call malloc calloc realloc mmap pthread_create write fsync fdatasync posix_fallocate rename)
    target_link_options(${target} PRIVATE LINKER:--wrap=${call})
  endforeach()
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY failing LIBRARY_OUTPUT_DIRECTORY failing)
  add_dependencies(failing_programs ${target})
endfunction()

lap_native_program(failing_command src/cli/main.c lap_cli)
lap_make_failing(failing_command)
lap_native_program(failing_player tests/native/programs/sdk_player.c lap_sdk)
lap_make_failing(failing_player)
if(TARGET lap_webgpu_objects)
  add_library(failing_probe MODULE EXCLUDE_FROM_ALL)
  lap_link_probe(failing_probe lap_webgpu_objects)
  lap_make_failing(failing_probe)
endif()
