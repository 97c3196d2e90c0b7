# Cross-builds for 64-bit Arm Linux with Debian's compiler, and the libraries that
# scripts/test-arm.sh unpacks in .deps/arm64. Programs run under qemu-user.
get_filename_component(arm_root ${CMAKE_CURRENT_LIST_DIR}/../.deps/arm64 ABSOLUTE)
set(arm_libraries ${arm_root}/usr/lib/aarch64-linux-gnu)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${arm_root}/usr/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${arm_libraries} -Wl,-rpath-link,${arm_libraries}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-L${arm_libraries} -Wl,-rpath-link,${arm_libraries}")
set(CMAKE_FIND_ROOT_PATH ${arm_root})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${arm_root})
set(ENV{PKG_CONFIG_LIBDIR} ${arm_libraries}/pkgconfig)
set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${arm_libraries})
