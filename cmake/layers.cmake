# One static library for each folder in src/layers.txt: lap_engine_store for engine/store.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers.txt)
file(STRINGS src/layers.txt layers REGEX "^[a-z]")
file(GLOB_RECURSE unclaimed CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR} src/*.c)
list(FILTER unclaimed EXCLUDE REGEX "^src/(wasm/|os/node/|os/windows/|cli/main\\.c)")
list(FILTER layers EXCLUDE REGEX "^wasm[ /]") # web.cmake and npm_command.cmake build these

# In reverse order of name, a folder claims its files before the folder above it does.
list(SORT layers ORDER DESCENDING)
foreach(layer ${layers})
  separate_arguments(uses UNIX_COMMAND ${layer})
  list(POP_FRONT uses folder runs_in)
  set(sources ${unclaimed})
  list(FILTER sources INCLUDE REGEX "^src/${folder}/")
  list(REMOVE_ITEM unclaimed ${sources})
  string(REPLACE / _ library lap_${folder})
  list(TRANSFORM uses REPLACE / _)
  list(TRANSFORM uses PREPEND lap_ REGEX "^[a-z]")
  list(TRANSFORM uses REPLACE "^\\+" "")
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC src include)
  target_link_libraries(${library} PUBLIC ${uses})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/engine/import/chrome/block_parser_vector.c PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-maes")
endif()
set(shader_dir ${CMAKE_SOURCE_DIR}/src/engine/query/gpu/shaders)
file(GLOB shaders CONFIGURE_DEPENDS ${shader_dir}/*.wgsl)
set_source_files_properties(src/engine/query/gpu/kernels.c PROPERTIES OBJECT_DEPENDS "${shaders}"
  COMPILE_DEFINITIONS LAP_SHADER_DIR="${shader_dir}")
