# What an installation holds. All paths in it are relative, so it works wherever it is moved.
include(CMakePackageConfigHelpers)
set(private_dir lib/gpulap) # the command looks here, from its own folder
set(generated_dir ${PROJECT_BINARY_DIR}/install)

set_target_properties(lap_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(lap_sdk_shared PROPERTIES EXPORT_NAME sdk_shared)
set_target_properties(gpulap_trace PROPERTIES EXPORT_NAME trace INSTALL_RPATH "$ORIGIN/gpulap")
set_target_properties(gpulap PROPERTIES EXPORT_NAME command INSTALL_RPATH "$ORIGIN/../${private_dir}")
# The older kind of search path also finds what a bundled library needs, as minizip needs zlib.
foreach(target gpulap gpulap_trace)
  target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
  # Otherwise CMake pads the path with empty entries, which stand for the current folder.
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endforeach()
install(TARGETS gpulap lap_sdk lap_sdk_shared gpulap_trace EXPORT gpulap
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY include/gpulap DESTINATION include)
if(TARGET gpulap_webgpu)
  install(TARGETS gpulap_webgpu DESTINATION ${private_dir})
  # The Vulkan loader does not look here, so the layer is inactive unless the command names it.
  install(TARGETS gpulap_vulkan DESTINATION ${private_dir}/vulkan)
  install(FILES probes/vulkan/gpulap_layer.json DESTINATION ${private_dir}/vulkan)
endif()
install(DIRECTORY ${godot_addon} DESTINATION share/gpulap/godot/addons)

install(EXPORT gpulap NAMESPACE gpulap:: FILE gpulap-targets.cmake DESTINATION lib/cmake/gpulap)
write_basic_package_version_file(${generated_dir}/gpulap-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/package/gpulap-config.cmake ${generated_dir}/gpulap-config-version.cmake
  DESTINATION lib/cmake/gpulap)

function(lap_install_pkg_config name library description)
  configure_file(cmake/package/library.pc.in ${generated_dir}/${name}.pc @ONLY)
  install(FILES ${generated_dir}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()
lap_install_pkg_config(gpulap gpulap "Frame-budget logs from C and C++")
lap_install_pkg_config(gpulap-trace gpulap_trace "Loads and aggregates traces")

install(FILES README.md DESTINATION share/doc/gpulap)
install(FILES LICENSE DESTINATION share/doc/gpulap RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/gpulap)

# Installs what the command prints for the further arguments.
function(lap_install_output path)
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  add_custom_command(OUTPUT ${generated_dir}/${name}
    COMMAND gpulap ${ARGN} > ${generated_dir}/${name} DEPENDS gpulap COMMENT "Writing ${name}")
  target_sources(command_outputs PRIVATE ${generated_dir}/${name})
  install(FILES ${generated_dir}/${name} DESTINATION ${folder})
endfunction()
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(command_outputs ALL)
  lap_install_output(share/man/man1/gpulap.1 manual)
  lap_install_output(share/bash-completion/completions/gpulap completions bash)
  lap_install_output(share/zsh/vendor-completions/_gpulap completions zsh)
  lap_install_output(share/fish/vendor_completions.d/gpulap.fish completions fish)
endif()

# No distribution has wgpu-native, so the copy that set-up fetched goes along, with its licences.
set(wgpu_prefix ${PROJECT_SOURCE_DIR}/.deps/webgpu)
file(GLOB wgpu_record ${wgpu_prefix}/conda-meta/wgpu-native-*.json)
if(wgpu_record AND NOT CMAKE_CROSSCOMPILING)
  file(READ ${wgpu_record} wgpu_record)
  string(JSON wgpu_package GET "${wgpu_record}" extracted_package_dir)
  install(FILES ${wgpu_prefix}/lib/libwgpu_native.so DESTINATION ${private_dir})
  install(DIRECTORY ${wgpu_package}/info/licenses/ DESTINATION share/doc/gpulap/licences/wgpu-native
    OPTIONAL)
endif()

# A tarball cannot ask for other packages, so it brings the libraries that are not part of libc.
function(lap_bundle_library soname debian_package)
  find_file(LAP_${soname} ${soname} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
  if(LAP_${soname})
    file(REAL_PATH ${LAP_${soname}} library)
    install(FILES ${library} DESTINATION ${private_dir} RENAME ${soname}
      COMPONENT bundled EXCLUDE_FROM_ALL)
    install(FILES /usr/share/doc/${debian_package}/copyright OPTIONAL
      DESTINATION share/doc/gpulap/licences/${debian_package} COMPONENT bundled EXCLUDE_FROM_ALL)
  endif()
endfunction()
lap_bundle_library(libcivetweb.so.1 libcivetweb1)
lap_bundle_library(libisal.so.2 libisal2)
lap_bundle_library(libzstd.so.1 libzstd1)
lap_bundle_library(libminizip.so.1 libminizip1)
lap_bundle_library(libz.so.1 zlib1g)
