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
if(LAP_BUILD_TESTS)
  target_link_libraries(lap_test_support PUBLIC lap_backend)
  add_library(faulty_driver MODULE EXCLUDE_FROM_ALL tests/drivers/faulty_driver.c)
  file(GENERATE OUTPUT faulty_driver.json CONTENT [[{"file_format_version": "1.0.0",
    "ICD": {"library_path": "$<TARGET_FILE:faulty_driver>", "api_version": "1.3.0"}}]])
  add_dependencies(gpu_failures_test faulty_driver)
  target_compile_definitions(gpu_failures_test PRIVATE LAP_BUILD_DIR="${CMAKE_BINARY_DIR}")
  set_tests_properties(gpu_agreement_test gpu_graph_test PROPERTIES COST 60) # start them first
endif()
if(TARGET lap_wgpu_helpers)
  lap_native_program(gpu_chart examples/trace/gpu_chart.c lap_wgpu_helpers gpulap_trace)
  add_dependencies(native_programs gpu_chart)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/gpu/*.c)
add_executable(bench_gpu EXCLUDE_FROM_ALL ${bench_sources} src/load/workers.c)
target_link_libraries(bench_gpu PRIVATE lap_backend)
