# The native GPU probes. The entry points of the one for WebGPU are x86-64 assembly.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

file(GLOB host_sources CONFIGURE_DEPENDS probes/host/*.c src/probe/recorder/*.c)
foreach(name base/hash base/statistics capture/draws capture/packed/packer probe/panel/measure probe/panel/part_sums)
  list(APPEND host_sources src/${name}.c)
endforeach()

# A pass goes through dozens of small functions in many files, so these are optimised as one.
include(CheckIPOSupported)
if(NOT LAP_SANITIZERS AND NOT DEFINED LAP_HAS_IPO)
  check_ipo_supported(RESULT has_ipo LANGUAGES C)
  set(LAP_HAS_IPO ${has_ipo} CACHE INTERNAL "")
endif()
function(lap_add_probe_objects target)
  add_library(${target} OBJECT ${ARGN})
  lap_guest_target(${target})
  target_compile_options(${target} PRIVATE -fno-plt)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE "${LAP_HAS_IPO}")
endfunction()
lap_add_probe_objects(lap_host_objects ${host_sources})
# Makes `target` the probe whose own code is in the object library `objects`.
function(lap_link_probe target objects)
  target_link_libraries(${target} PRIVATE ${objects} lap_host_objects lap_guest_objects Threads::Threads)
  target_link_options(${target} PRIVATE ${guest_link_options})
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE "${LAP_HAS_IPO}")
  # A missing symbol would otherwise stop the profiled program. A sanitizer's come with that program.
  if(NOT LAP_SANITIZERS)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
endfunction()

file(GLOB webgpu_sources CONFIGURE_DEPENDS probes/webgpu/*.c)
lap_add_probe_objects(lap_webgpu_objects ${webgpu_sources})
# The optimiser cannot see the symbols that its assembly defines.
set_source_files_properties(probes/webgpu/routing.c PROPERTIES COMPILE_OPTIONS -fno-lto)
add_library(gpulap_webgpu MODULE)
lap_link_probe(gpulap_webgpu lap_webgpu_objects)

# The layer and its manifest have a folder of their own, since the loader reads all JSON files in it.
file(GLOB vulkan_sources CONFIGURE_DEPENDS probes/vulkan/*.c)
lap_add_probe_objects(lap_vulkan_objects ${vulkan_sources})
add_library(gpulap_vulkan MODULE)
lap_link_probe(gpulap_vulkan lap_vulkan_objects)
set_target_properties(gpulap_vulkan PROPERTIES LIBRARY_OUTPUT_DIRECTORY vulkan)
configure_file(probes/vulkan/gpulap_layer.json vulkan/gpulap_layer.json COPYONLY)
