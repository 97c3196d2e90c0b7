# The portable layers as JavaScript (clang, then wasm2js), the bundles around them, and the
# embedding of those in the binary.
find_program(LAP_CLANG clang REQUIRED)
find_program(LAP_WASM2JS wasm2js REQUIRED)
find_program(LAP_NODE NAMES node nodejs REQUIRED)

set(web_dir ${CMAKE_BINARY_DIR}/web)
file(MAKE_DIRECTORY ${web_dir})
file(GLOB_RECURSE core_files CONFIGURE_DEPENDS
  src/base/*.[ch] src/capture/*.[ch] src/record/*.[ch] src/wasm/*.[ch])
set(core_sources ${core_files})
list(FILTER core_sources INCLUDE REGEX "\\.c$")

# Memory starts large enough for most programs: the code runs faster until it first grows.
add_custom_command(OUTPUT ${web_dir}/core.wasm2js.js
  COMMAND ${LAP_CLANG} --target=wasm32 -mcpu=mvp -std=c11 -O2 -ffreestanding -nostdlib
    ${lap_warnings} -I ${CMAKE_SOURCE_DIR}/src -isystem ${CMAKE_SOURCE_DIR}/src/wasm/libc/include
    -Wl,--no-entry,--strip-all,--stack-first,-z,stack-size=65536,--initial-memory=4194304
    ${core_sources} -o ${web_dir}/core.wasm
  COMMAND ${LAP_WASM2JS} -O2 --emscripten ${web_dir}/core.wasm -o ${web_dir}/core.wasm2js.js
  DEPENDS ${core_files} COMMENT "Compiling the recorder to JavaScript" VERBATIM)

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS web/*.ts web/*.tsx web/*.css)
set(web_bundles ${web_dir}/agent.js)
add_custom_command(OUTPUT ${web_bundles}
  COMMAND ${LAP_NODE} ${CMAKE_SOURCE_DIR}/scripts/bundle-web.mjs ${web_dir}
  DEPENDS ${web_dir}/core.wasm2js.js ${web_sources} scripts/bundle-web.mjs
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMENT "Bundling the web code" VERBATIM)
add_custom_target(web DEPENDS ${web_bundles})

file(GLOB demo_files CONFIGURE_DEPENDS examples/demo/*)
add_dependencies(lap_cli web)
set_source_files_properties(src/cli/embedded.c PROPERTIES
  OBJECT_DEPENDS "${web_bundles};${demo_files}"
  COMPILE_DEFINITIONS "LAP_WEB_DIR=\"${web_dir}\";LAP_SOURCE_DIR=\"${CMAKE_SOURCE_DIR}\"")
