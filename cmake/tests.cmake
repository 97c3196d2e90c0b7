# Each tests/unit/*_test.c is one cmocka program, linked with tests/support.
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
add_library(lap_test_support STATIC ${support_sources})
target_include_directories(lap_test_support PUBLIC tests)
target_compile_definitions(lap_test_support PUBLIC LAP_TESTS_DIR="${CMAKE_SOURCE_DIR}/tests")
target_link_libraries(lap_test_support PUBLIC lap_cli
  PkgConfig::cmocka)

add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE lap_test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  # cmocka goes on after a crash, so a lock that was held then can block the next case for good.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 400)
endforeach()

foreach(name sdk_test sdk_threads_test spikes_test)
  target_link_libraries(${name} PRIVATE lap_sdk)
endforeach()
set_tests_properties(gpu_agreement_test gpu_graph_test PROPERTIES COST 60) # start them first
add_custom_target(thread_tests)
add_dependencies(thread_tests sdk_threads_test trace_threads_test view_threads_test)

add_library(faulty_driver MODULE EXCLUDE_FROM_ALL tests/drivers/faulty_driver.c)
file(GENERATE OUTPUT faulty_driver.json CONTENT [[{"file_format_version": "1.0.0",
  "ICD": {"library_path": "$<TARGET_FILE:faulty_driver>", "api_version": "1.3.0"}}]])
add_dependencies(gpu_failures_test faulty_driver)
target_compile_definitions(gpu_failures_test PRIVATE LAP_BUILD_DIR="${CMAKE_BINARY_DIR}")
