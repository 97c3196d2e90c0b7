# The channel to native programs, game logs and the SDK.
lap_layer(channel lap_os)
lap_layer(game lap_channel lap_capture)
target_link_libraries(lap_session PUBLIC lap_game)

# What runs inside other people's programs is compiled again: hidden, and with no library but libc.
set(guest_sources)
foreach(name base/array base/decimal base/error base/json_writer base/string_table base/text base/utf8
    capture/frame capture/rows channel/sender channel/spool os/clock os/files os/machine)
  list(APPEND guest_sources src/${name}.c)
endforeach()
set(guest_link_options -Wl,--gc-sections,--as-needed,-z,nodelete)

function(lap_guest_target target)
  target_include_directories(${target} PRIVATE src probes PUBLIC include)
  target_compile_options(${target} PRIVATE -fvisibility=hidden -ffunction-sections -fdata-sections)
endfunction()

add_library(lap_guest_objects OBJECT ${guest_sources})
lap_guest_target(lap_guest_objects)

file(GLOB sdk_sources CONFIGURE_DEPENDS probes/sdk/*.c src/game/*.c)
add_library(lap_sdk_objects OBJECT ${sdk_sources})
lap_guest_target(lap_sdk_objects)
set(sdk_objects $<TARGET_OBJECTS:lap_sdk_objects> $<TARGET_OBJECTS:lap_guest_objects>)

add_library(lap_sdk STATIC)
add_library(lap_sdk_shared SHARED)
foreach(target lap_sdk lap_sdk_shared)
  target_sources(${target} PRIVATE ${sdk_objects})
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PUBLIC Threads::Threads)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gpulap)
endforeach()
target_link_options(lap_sdk_shared PRIVATE ${guest_link_options})
set_target_properties(lap_sdk_shared PROPERTIES SOVERSION 1)
install(TARGETS lap_sdk lap_sdk_shared)
install(FILES include/gpulap/sdk.h DESTINATION include/gpulap)

add_executable(sdk_example examples/sdk/game.c)
target_link_libraries(sdk_example PRIVATE lap_sdk)

if(LAP_BUILD_TESTS)
  target_link_libraries(sdk_test PRIVATE lap_sdk)
  target_link_libraries(sdk_threads_test PRIVATE lap_sdk)
  add_custom_target(thread_tests)
  add_dependencies(thread_tests sdk_threads_test)
endif()

# Programs that tests/native and bench/sdk run.
add_custom_target(native_programs)
function(lap_native_program name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY programs)
endfunction()
lap_native_program(sdk_player tests/native/programs/sdk_player.c lap_sdk)
add_dependencies(native_programs sdk_player)

lap_native_program(sdk_memory bench/sdk/memory.c lap_sdk)
set(tracy_dir ${CMAKE_SOURCE_DIR}/.deps/tracy)
if(EXISTS ${tracy_dir}/lib/libTracyClient.so)
  enable_language(CXX)
  lap_native_program(sdk_scopes bench/sdk/scopes.cpp lap_sdk ${tracy_dir}/lib/libTracyClient.so)
  target_include_directories(sdk_scopes SYSTEM PRIVATE ${tracy_dir}/include/tracy)
  target_compile_definitions(sdk_scopes PRIVATE TRACY_ENABLE)
  set_target_properties(sdk_scopes PROPERTIES CXX_STANDARD 20 COMPILE_OPTIONS "-Wall;-Wextra")
endif()
