# The Debian package, the tarball and the Godot add-on's zip, in packages/ of the build folder.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME gpulap-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpulap maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "frame profiler for web pages, native programs and games")
set(CPACK_PACKAGE_DESCRIPTION "gpulap tells where each frame's time goes, on the CPU and the GPU, with
no change to the program. It compares captures, and analyses traces.")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package/by-generator.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/package/triggers)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "chromium | google-chrome-stable, libvulkan1")
include(CPack)

file(MAKE_DIRECTORY ${CPACK_PACKAGE_DIRECTORY})
# The Windows libraries are a build of their own, in windows/ of the build folder.
set(windows_dir ${PROJECT_BINARY_DIR}/windows)
add_custom_target(windows_libraries
  COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${windows_dir} -G Ninja --log-level=WARNING
    --toolchain ${PROJECT_SOURCE_DIR}/cmake/mingw.cmake
  COMMAND ${CMAKE_COMMAND} --build ${windows_dir} VERBATIM)

set(zip_dir ${PROJECT_BINARY_DIR}/godot-zip)
set(zip_sdk ${zip_dir}/gpulap-sdk-windows)
add_custom_target(godot_zip
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${zip_dir}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${godot_addon} ${zip_dir}/addons/gpulap
  COMMAND ${CMAKE_COMMAND} -E copy ${windows_dir}/godot/addons/gpulap/bin/gpulap_godot.dll
    ${zip_dir}/addons/gpulap/bin
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/include/gpulap/sdk.h ${zip_sdk}/include/gpulap/sdk.h
  COMMAND ${CMAKE_COMMAND} -E copy ${windows_dir}/libgpulap.a ${windows_dir}/libgpulap.dll.a
    ${windows_dir}/gpulap.dll ${zip_sdk}
  COMMAND ${CMAKE_COMMAND} -E touch ${zip_sdk}/.gdignore
  COMMAND ${CMAKE_COMMAND} -E chdir ${zip_dir} ${CMAKE_COMMAND} -E tar cf
    ${CPACK_PACKAGE_DIRECTORY}/gpulap-godot-${PROJECT_VERSION}.zip --format=zip addons gpulap-sdk-windows
  DEPENDS gpulap_godot windows_libraries VERBATIM)
