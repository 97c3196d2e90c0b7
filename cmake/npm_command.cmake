# The command and the stand-alone viewer for the npm package: the same C code as WebAssembly, with
# src/os/node as its os/. The target npm_package builds them, and needs wasi-libc.
set(wasi_dir ${CMAKE_BINARY_DIR}/wasi)
set(command_dir ${web_dir}/command)
file(MAKE_DIRECTORY ${wasi_dir} ${command_dir})
set(LAP_WASI_SYSROOT /usr CACHE PATH "The folder that has wasi-libc's include and lib")
set(wasi_clang ${LAP_CLANG} --target=wasm32-wasi --sysroot=${LAP_WASI_SYSROOT}
  -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -mmutable-globals -ftls-model=local-exec)

file(GLOB_RECURSE wasi_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} src/*.c)
list(FILTER wasi_sources EXCLUDE REGEX "^src/(wasm/|os/posix/|os/windows/)")
list(APPEND wasi_sources src/wasm/bridge.c src/wasm/files/file_exports.c)

set(wasi_objects)
foreach(source ${wasi_sources})
  string(MAKE_C_IDENTIFIER ${source} name)
  # The package's size counts, so only reading and adding up are compiled for speed.
  set(level -Os)
  if(source MATCHES "^src/(base|engine)/")
    set(level -O2)
  endif()
  # These never run here, and may take sizes to have 64 bits.
  if(source MATCHES "/query/gpu/|/wire/sender|/process/channel")
    list(APPEND level -Wno-shorten-64-to-32)
  endif()
  set(embedded)
  if(source MATCHES "cli/embedded|gpu/kernels")
    set(embedded ${web_bundles} ${demo_files} ${shaders})
  endif()
  add_custom_command(OUTPUT ${wasi_dir}/${name}.o
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${wasi_clang} -std=c11 -D_GNU_SOURCE -DNDEBUG
      ${lap_warnings} -Wno-string-concatenation ${level} -I src -I include
      -DLAP_WEB_DIR="${web_dir}" -DLAP_SOURCE_DIR="${CMAKE_SOURCE_DIR}" -DLAP_SHADER_DIR="${shader_dir}"
      -MD -MF ${wasi_dir}/${name}.d -c ${CMAKE_SOURCE_DIR}/${source} -o ${wasi_dir}/${name}.o
    DEPENDS ${source} ${embedded} DEPFILE ${wasi_dir}/${name}.d
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Compiling ${source} for Node" VERBATIM)
  list(APPEND wasi_objects ${wasi_dir}/${name}.o)
endforeach()

# Links all objects but those that match `left_out`. The linker drops what no export reaches.
function(lap_link_wasi output left_out)
  set(objects ${wasi_objects})
  list(FILTER objects EXCLUDE REGEX ${left_out})
  add_custom_command(OUTPUT ${output}
    COMMAND ${wasi_clang} ${objects} ${ARGN} -lwasi-emulated-signal -o ${output}
      -Wl,--strip-all,--stack-first,-z,stack-size=8388608,--max-memory=4294967296
    DEPENDS ${objects} COMMENT "Linking ${output}" VERBATIM)
endfunction()
lap_link_wasi(${command_dir}/gpulap.wasm "/src_wasm_" -Wl,--export=__stack_pointer)
lap_link_wasi(${wasi_dir}/files.wasm "/src_(cli|recording)_|_node_processes" -mexec-model=reactor)

file(GLOB_RECURSE package_sources CONFIGURE_DEPENDS web/*)
add_custom_command(OUTPUT ${command_dir}/main.js
  COMMAND ${LAP_NODE} scripts/bundle-node.mjs ${web_dir}
  DEPENDS ${package_sources} scripts/bundle-node.mjs
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Bundling the command for Node" VERBATIM)
add_custom_command(OUTPUT ${web_dir}/gpulap-viewer.html ${web_dir}/viewer-page.js
  COMMAND ${LAP_NODE} scripts/bundle-viewer.mjs ${web_dir}/gpulap-viewer.html ${wasi_dir}/files.wasm
    ${web_dir}/viewer-page.js
  DEPENDS ${wasi_dir}/files.wasm ${package_sources} scripts/bundle-viewer.mjs
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Bundling the stand-alone viewer" VERBATIM)
add_custom_target(npm_package
  DEPENDS ${command_dir}/main.js ${command_dir}/gpulap.wasm ${web_dir}/gpulap-viewer.html)
add_dependencies(npm_package web npm_library)
