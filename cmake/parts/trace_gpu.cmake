# Aggregation on the GPU. wgpu-native is loaded at run time, so the build does not need it.
lap_layer(wgpu lap_os ${CMAKE_DL_LIBS})
lap_layer(gpu lap_wgpu lap_query)
lap_layer(backend lap_gpu)
file(GLOB shaders CONFIGURE_DEPENDS src/gpu/shaders/*.wgsl)
set_source_files_properties(src/gpu/kernels.c PROPERTIES OBJECT_DEPENDS "${shaders}"
  COMPILE_DEFINITIONS LAP_SHADER_DIR="${CMAKE_SOURCE_DIR}/src/gpu/shaders")
target_link_libraries(lap_cli PUBLIC lap_backend)
target_sources(gpulap_trace PRIVATE $<TARGET_OBJECTS:lap_gpu> $<TARGET_OBJECTS:lap_backend>)
target_link_libraries(gpulap_trace PRIVATE lap_backend)
install(FILES include/gpulap/gpu.h include/gpulap/backend.h include/gpulap/scopes.h
  DESTINATION include/gpulap)
if(LAP_BUILD_TESTS)
  target_link_libraries(lap_test_support PUBLIC lap_backend)
endif()

add_executable(bench_gpu EXCLUDE_FROM_ALL bench/gpu/aggregate.c bench/gpu/spans.c src/load/workers.c)
target_link_libraries(bench_gpu PRIVATE lap_backend)
