# The SDK's two libraries, which need only a C compiler.
set(lap_public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# What runs inside other people's programs is compiled again: hidden, and with no library but libc.
if(WIN32)
  set(system_sources os/windows/files os/windows/process)
  set(guest_link_options -Wl,--gc-sections -static) # so that no DLL of MinGW's is needed
else()
  set(system_sources os/posix/sleep os/posix/files os/posix/machine os/posix/shared_files
    os/posix/this_process)
  set(guest_link_options -Wl,--gc-sections,--as-needed,-z,nodelete)
  if(APPLE)
    set(guest_link_options -Wl,-dead_strip)
  endif()
endif()
set(guest_sources)
foreach(name base/array base/decimal base/error base/json_writer base/string_table base/text base/utf8
    base/name_pattern capture/causes capture/frame capture/program_errors capture/write/cause_rows
    capture/write/definition_rows capture/write/frame_row
    capture/write/rows capture/machine/machine_rows probe/wire/sender probe/wire/spool os/files os/clock ${system_sources})
  list(APPEND guest_sources src/${name}.c)
endforeach()

function(lap_guest_target target)
  target_include_directories(${target} PRIVATE src probes include)
  target_compile_options(${target} PRIVATE -fvisibility=hidden -ffunction-sections -fdata-sections)
endfunction()

add_library(lap_guest_objects OBJECT ${guest_sources})
lap_guest_target(lap_guest_objects)

file(GLOB sdk_sources CONFIGURE_DEPENDS probes/sdk/*.c src/probe/wire/sdk_reader.c src/capture/spikes/*.c)
add_library(lap_sdk_objects OBJECT ${sdk_sources})
lap_guest_target(lap_sdk_objects)
set(sdk_objects $<TARGET_OBJECTS:lap_sdk_objects> $<TARGET_OBJECTS:lap_guest_objects>)

add_library(lap_sdk STATIC)
add_library(lap_sdk_shared SHARED)
foreach(target lap_sdk lap_sdk_shared)
  target_sources(${target} PRIVATE ${sdk_objects})
  target_include_directories(${target} PUBLIC ${lap_public_headers})
  target_link_libraries(${target} PUBLIC Threads::Threads $<$<PLATFORM_ID:Windows>:winpthread>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gpulap)
endforeach()
target_link_options(lap_sdk_shared PRIVATE ${guest_link_options})
set_target_properties(lap_sdk_shared PROPERTIES SOVERSION 1)
if(WIN32)
  # Only the DLL's own objects are marked for export, or a program with the static library would be too.
  add_library(lap_sdk_exported OBJECT ${sdk_sources})
  lap_guest_target(lap_sdk_exported)
  target_compile_definitions(lap_sdk_exported PRIVATE "LAP_API=__declspec(dllexport)")
  set(sdk_objects $<TARGET_OBJECTS:lap_sdk_exported> $<TARGET_OBJECTS:lap_guest_objects>)
  set_target_properties(lap_sdk_shared PROPERTIES SOURCES "${sdk_objects}" PREFIX "")
endif()
add_library(gpulap::sdk ALIAS lap_sdk)
add_library(gpulap::sdk_shared ALIAS lap_sdk_shared)
