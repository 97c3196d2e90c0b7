# The examples, and the programs that tests/native and bench/ run.
add_executable(sdk_example examples/sdk/game.c)
target_link_libraries(sdk_example PRIVATE lap_sdk)
add_executable(slowest_names examples/trace/slowest_names.c)
target_link_libraries(slowest_names PRIVATE gpulap_trace)

# A program in programs/ of the build folder, built on request. Further arguments are what it links.
function(lap_native_program name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY programs)
endfunction()
add_custom_target(native_programs) # all that the tests need
add_custom_target(gpu_guests) # what they also need under the sanitizers

lap_native_program(sdk_player tests/native/programs/sdk_player.c lap_sdk)
add_dependencies(native_programs sdk_player)
lap_native_program(sdk_memory bench/sdk/memory.c lap_sdk)

add_executable(bench_generate EXCLUDE_FROM_ALL bench/trace/generate.c)
add_executable(bench_capture EXCLUDE_FROM_ALL bench/capture/generate.c)
target_link_libraries(bench_capture PRIVATE lap_capture_write)
add_executable(bench_aggregate EXCLUDE_FROM_ALL bench/trace/aggregate.c)
target_link_libraries(bench_aggregate PRIVATE lap_engine_open)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/gpu/*.c)
add_executable(bench_gpu EXCLUDE_FROM_ALL ${bench_sources})
target_link_libraries(bench_gpu PRIVATE lap_engine_query_planner)

set(tracy_dir ${CMAKE_SOURCE_DIR}/.deps/tracy)
if(EXISTS ${tracy_dir}/lib/libTracyClient.so)
  enable_language(CXX)
  lap_native_program(sdk_scopes bench/sdk/scopes.cpp lap_sdk ${tracy_dir}/lib/libTracyClient.so)
  target_include_directories(sdk_scopes SYSTEM PRIVATE ${tracy_dir}/include/tracy)
  target_compile_definitions(sdk_scopes PRIVATE TRACY_ENABLE)
  set_target_properties(sdk_scopes PROPERTIES CXX_STANDARD 20 COMPILE_OPTIONS "-Wall;-Wextra")
endif()

# These use the real headers and library of wgpu-native.
set(wgpu_dir ${CMAKE_SOURCE_DIR}/.deps/pygfx)
if(TARGET gpulap_webgpu AND EXISTS ${wgpu_dir}/include/webgpu.h)
  add_library(lap_wgpu_helpers STATIC EXCLUDE_FROM_ALL examples/webgpu/helpers.c)
  target_include_directories(lap_wgpu_helpers SYSTEM PUBLIC ${wgpu_dir}/include)
  target_include_directories(lap_wgpu_helpers PUBLIC examples/webgpu)
  target_link_libraries(lap_wgpu_helpers PUBLIC ${wgpu_dir}/lib/libwgpu_native.so Threads::Threads)

  lap_native_program(webgpu_example examples/webgpu/particles.c lap_wgpu_helpers lap_sdk)
  lap_native_program(gpu_chart examples/trace/gpu_chart.c lap_wgpu_helpers gpulap_trace)
  lap_native_program(webgpu_guest tests/native/programs/webgpu_guest.c lap_wgpu_helpers)
  lap_native_program(abi_check tests/native/programs/abi_check.c lap_wgpu_helpers)
  target_include_directories(abi_check PRIVATE src)
  lap_native_program(webgpu_passes bench/webgpu/passes.c lap_wgpu_helpers)
  lap_native_program(compare_scene bench/compare/scene.c lap_wgpu_helpers)
  add_dependencies(gpu_guests gpulap_webgpu webgpu_guest webgpu_example)
  add_dependencies(native_programs gpu_guests webgpu_passes abi_check gpu_chart)
endif()

# The Vulkan programs have their shaders as arrays in headers.
find_program(LAP_GLSLANG glslangValidator)
if(TARGET gpulap_vulkan AND LAP_GLSLANG)
  set(vulkan_dir ${CMAKE_SOURCE_DIR}/tests/native/programs/vulkan)
  set(shader_headers)
  foreach(shader churn.comp cover.vert shade.frag rays.rgen)
    string(REPLACE . _ name ${shader})
    set(version $<IF:$<STREQUAL:${shader},rays.rgen>,vulkan1.2,vulkan1.0>)
    add_custom_command(OUTPUT shaders/${name}.h DEPENDS ${vulkan_dir}/${shader} VERBATIM
      COMMAND ${LAP_GLSLANG} --quiet --target-env ${version} --vn ${name} -o shaders/${name}.h ${vulkan_dir}/${shader})
    list(APPEND shader_headers shaders/${name}.h)
  endforeach()
  add_custom_target(vulkan_shaders DEPENDS ${shader_headers})
  add_library(lap_vulkan_helpers STATIC EXCLUDE_FROM_ALL ${vulkan_dir}/helpers.c ${vulkan_dir}/pipelines.c)
  add_dependencies(lap_vulkan_helpers vulkan_shaders)
  target_include_directories(lap_vulkan_helpers PUBLIC ${vulkan_dir})
  target_include_directories(lap_vulkan_helpers SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/shaders)
  target_link_libraries(lap_vulkan_helpers PUBLIC vulkan Threads::Threads)

  lap_native_program(vulkan_guest ${vulkan_dir}/guest.c lap_vulkan_helpers lap_sdk)
  lap_native_program(vulkan_passes bench/vulkan/passes.c lap_vulkan_helpers)
  add_library(odd_queues MODULE EXCLUDE_FROM_ALL tests/drivers/odd_queues.c)
  set_target_properties(odd_queues PROPERTIES LIBRARY_OUTPUT_DIRECTORY programs)
  add_dependencies(gpu_guests gpulap_vulkan vulkan_guest)
  add_dependencies(native_programs gpu_guests vulkan_passes odd_queues)
endif()

add_library(fake_nvml SHARED tests/drivers/fake_nvml.c)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 C_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY programs/nvml)
add_dependencies(native_programs fake_nvml)
