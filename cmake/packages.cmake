# The Debian package, the tarball and the Godot add-on's zip, in packages/ of the build folder.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME gpulap-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpulap maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "frame profiler for WebGPU pages, native programs and games")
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
add_custom_target(godot_zip
  COMMAND ${CMAKE_COMMAND} -E tar cf
    ${CPACK_PACKAGE_DIRECTORY}/gpulap-godot-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}.zip
    --format=zip addons/gpulap
  DEPENDS gpulap_godot WORKING_DIRECTORY ${godot_project} VERBATIM)
