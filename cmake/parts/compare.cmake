# Many runs: comparisons, limits, and tables for a fleet.
lap_layer(compare lap_frames lap_trace m)
lap_layer(check lap_compare)
lap_layer(parquet lap_load lap_frames)
target_link_libraries(lap_cli PUBLIC lap_check lap_parquet)
if(LAP_BUILD_TESTS)
  target_link_libraries(lap_test_support PUBLIC lap_check)
endif()
