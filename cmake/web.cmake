# The portable layers as JavaScript (clang, then wasm2js), the bundles around them, and the
# embedding of those in the binary.
find_program(LAP_CLANG clang REQUIRED)
find_program(LAP_WASM2JS wasm2js REQUIRED)
find_program(LAP_WASM_OPT wasm-opt REQUIRED)
find_program(LAP_NODE NAMES node nodejs REQUIRED)

set(web_dir ${CMAKE_BINARY_DIR}/web)
set(core_dir ${CMAKE_BINARY_DIR}/web-core)
file(MAKE_DIRECTORY ${web_dir} ${core_dir})
file(GLOB core_headers CONFIGURE_DEPENDS
  src/base/*.h src/capture/*.h src/capture/packed/*.h src/capture/write/*.h
  src/capture/spikes/*.h src/probe/recorder/*.h src/probe/panel/*.h
  src/wasm/*.h src/wasm/libc/include/*.h)
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/capture/*.c src/capture/packed/*.c
  src/probe/recorder/*.c src/probe/panel/*.c src/wasm/*.c src/wasm/libc/*.c)

# The page's download counts, so only the code that runs for each pass is compiled for speed.
set(hot_files "/(passes|draws|keyed|pass_names|names|encoders|query_sets|readback|finish_frame|gpu_clock|own_time|packer)\\.c$")
function(lap_compile_wasm result)
  foreach(source ${ARGN})
    file(RELATIVE_PATH name ${CMAKE_SOURCE_DIR}/src ${source})
    string(MAKE_C_IDENTIFIER ${name} name)
    set(level -Oz -fno-inline-functions)
    if(source MATCHES ${hot_files})
      set(level -Os)
    endif()
    # The optimiser makes new calls to the C library, which must then still be there.
    if(source MATCHES "/libc/string\\.c$")
      list(APPEND level -fno-lto)
    endif()
    add_custom_command(OUTPUT ${core_dir}/${name}.o
      COMMAND ${LAP_CLANG} --target=wasm32 -mcpu=mvp -std=c11 -flto ${level} -ffreestanding
        ${lap_warnings}
        -I ${CMAKE_SOURCE_DIR}/src -isystem ${CMAKE_SOURCE_DIR}/src/wasm/libc/include
        -c ${source} -o ${core_dir}/${name}.o
      DEPENDS ${source} ${core_headers} COMMENT "Compiling ${name} for JavaScript" VERBATIM)
    list(APPEND objects ${core_dir}/${name}.o)
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

lap_compile_wasm(core_objects ${core_sources})
# Each core has the exports of some folders. Only what those reach is linked.
set(agent_folders agent webgl)
set(library_folders library)
set(webgl_folders library webgl)
foreach(folder agent library webgl)
  file(GLOB folder_sources CONFIGURE_DEPENDS src/wasm/${folder}/*.c)
  lap_compile_wasm(${folder}_objects ${folder_sources})
endforeach()
foreach(host agent library webgl writer)
  set(host_objects)
  foreach(folder ${${host}_folders})
    list(APPEND host_objects ${${folder}_objects})
  endforeach()
  # The writer turns the library's packed frames into a capture. It has no recorder.
  if(host STREQUAL writer)
    file(GLOB writer_sources CONFIGURE_DEPENDS src/wasm/writer/*.c src/capture/write/*.c
      src/capture/spikes/*.c)
    lap_compile_wasm(host_objects ${writer_sources})
    list(FILTER core_objects EXCLUDE REGEX "/(probe_[^/]*|wasm_[a-z]*_exports_c|wasm_packing_c)\\.o$")
  endif()
  # Memory starts large enough for most programs: the code runs faster until it first grows.
  add_custom_command(OUTPUT ${core_dir}/${host}.js
    COMMAND ${LAP_CLANG} --target=wasm32 -nostdlib ${core_objects} ${host_objects}
      -Wl,--no-entry,--strip-all,--stack-first,-z,stack-size=65536,--initial-memory=4194304
      -o ${core_dir}/${host}.wasm
    COMMAND ${LAP_WASM_OPT} -Oz ${core_dir}/${host}.wasm -o ${core_dir}/${host}.wasm
    COMMAND ${LAP_WASM2JS} -Oz --emscripten ${core_dir}/${host}.wasm -o ${core_dir}/${host}.js
    DEPENDS ${core_objects} ${host_objects} COMMENT "Linking the ${host}'s JavaScript core" VERBATIM)
endforeach()

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS web/*.ts web/*.tsx web/*.css)
list(FILTER web_sources EXCLUDE REGEX "/web/(viewer|command|host)/")
set(web_bundles ${web_dir}/agent.js)
add_custom_command(OUTPUT ${web_bundles} ${web_dir}/gpulap.js
  COMMAND ${LAP_NODE} ${CMAKE_SOURCE_DIR}/scripts/bundle-web.mjs ${core_dir} ${web_dir}
  DEPENDS ${core_dir}/agent.js ${core_dir}/library.js ${core_dir}/webgl.js ${core_dir}/writer.js
    ${web_sources} scripts/bundle-web.mjs
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Bundling the web code" VERBATIM)

# The viewer's page, and for its report files the trace engine as real WebAssembly.
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS web/viewer/* web/panel/dom.ts)
add_custom_command(OUTPUT ${web_dir}/viewer.html
  COMMAND ${LAP_NODE} scripts/bundle-viewer.mjs ${web_dir}/viewer.html
  DEPENDS ${viewer_sources} scripts/bundle-viewer.mjs
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Bundling the viewer" VERBATIM)
file(GLOB engine_sources CONFIGURE_DEPENDS src/base/*.c src/engine/query/*.c src/viewer/answers/*.c
  src/capture/program_errors.c src/engine/store/frame_table.c src/engine/store/frame_table_codec.c
  src/engine/store/dimensions.c src/engine/store/functions.c src/engine/store/lap_file_reader.c src/engine/store/store.c
  src/engine/store/compact_arguments.c src/engine/store/zoom_*.c src/engine/store/scale.c src/engine/arguments/*.c
  src/engine/import/json/scan.c
  src/wasm/bridge.c src/wasm/libc/*.c src/wasm/viewer/*.c)
foreach(source ${engine_sources})
  file(RELATIVE_PATH name ${CMAKE_SOURCE_DIR}/src ${source})
  string(MAKE_C_IDENTIFIER viewer/${name} name)
  add_custom_command(OUTPUT ${core_dir}/${name}.o
    COMMAND ${LAP_CLANG} --target=wasm32 -mbulk-memory -mnontrapping-fptoint -std=c11 -Os
      -ffreestanding ${lap_warnings} -I ${CMAKE_SOURCE_DIR}/src -I ${CMAKE_SOURCE_DIR}/include
      -isystem ${CMAKE_SOURCE_DIR}/src/wasm/libc/include -MD -MF ${core_dir}/${name}.d
      -c ${source} -o ${core_dir}/${name}.o
    DEPENDS ${source} DEPFILE ${core_dir}/${name}.d COMMENT "Compiling ${name}" VERBATIM)
  list(APPEND engine_objects ${core_dir}/${name}.o)
endforeach()
add_custom_command(OUTPUT ${web_dir}/viewer.wasm
  COMMAND ${LAP_CLANG} --target=wasm32 -nostdlib ${engine_objects}
    -Wl,--no-entry,--strip-all,--stack-first,-z,stack-size=1048576 -o ${web_dir}/viewer.wasm
  DEPENDS ${engine_objects} COMMENT "Linking the viewer's WebAssembly" VERBATIM)
list(APPEND web_bundles ${web_dir}/viewer.html ${web_dir}/viewer.wasm)
add_custom_target(web DEPENDS ${web_bundles})

add_custom_command(OUTPUT ${web_dir}/types.stamp
  COMMAND ${LAP_NODE} node_modules/typescript/bin/tsc -p web/tsconfig.package.json
    --outDir ${web_dir}/types
  COMMAND ${CMAKE_COMMAND} -E touch ${web_dir}/types.stamp
  DEPENDS ${web_sources} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
  COMMENT "Writing the package's type declarations" VERBATIM)
add_custom_target(npm_library ALL DEPENDS ${web_dir}/types.stamp ${web_dir}/gpulap.js)

file(GLOB demo_files CONFIGURE_DEPENDS examples/demo/*)
add_dependencies(lap_cli web)
set_source_files_properties(src/cli/embedded.c PROPERTIES
  OBJECT_DEPENDS "${web_bundles};${demo_files}"
  COMPILE_DEFINITIONS "LAP_WEB_DIR=\"${web_dir}\";LAP_SOURCE_DIR=\"${CMAKE_SOURCE_DIR}\"")
