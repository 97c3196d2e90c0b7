# The programs that tests/windows runs under Wine: the SDK's test scenes, with each form of the SDK.
foreach(form sdk sdk_shared)
  add_executable(${form}_scenes EXCLUDE_FROM_ALL tests/windows/play_scene.c tests/support/sdk_scenes.c)
  target_include_directories(${form}_scenes PRIVATE tests src)
  target_link_libraries(${form}_scenes PRIVATE lap_${form})
  target_link_options(${form}_scenes PRIVATE -static)
endforeach()
