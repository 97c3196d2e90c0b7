# One static library for each folder of src/, in the order of src/layers.txt.

# Makes lap_<folder> from all of src/<folder>. Further arguments are what it links.
function(lap_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(lap_${folder} STATIC ${sources})
  target_include_directories(lap_${folder} PUBLIC src include)
  target_link_libraries(lap_${folder} PUBLIC ${ARGN})
endfunction()

lap_layer(base)
lap_layer(os lap_base Threads::Threads)
lap_layer(capture lap_os)
lap_layer(record lap_capture)
lap_layer(live lap_record)
lap_layer(frames lap_capture m)
lap_layer(trace lap_base)
lap_layer(query lap_trace)
lap_layer(formats lap_trace m)
lap_layer(explain lap_frames lap_trace)
lap_layer(compare lap_frames lap_trace m)
lap_layer(check lap_compare)
lap_layer(view lap_query lap_frames)
lap_layer(load lap_formats lap_query lap_os isal zstd)
lap_layer(parquet lap_load lap_frames)
lap_layer(wgpu lap_os ${CMAKE_DL_LIBS}) # wgpu-native is loaded at run time
lap_layer(gpu lap_wgpu lap_query)
lap_layer(backend lap_gpu)
lap_layer(channel lap_os)
lap_layer(game lap_channel lap_capture)
lap_layer(spikes lap_game)
lap_layer(cdp lap_os isal)
lap_layer(serve lap_view lap_load civetweb)
lap_layer(session lap_cdp lap_serve lap_live lap_spikes)
lap_layer(cli lap_session lap_explain lap_check lap_parquet lap_backend)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/formats/chrome/block_parser_vector.c PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-maes")
endif()
file(GLOB shaders CONFIGURE_DEPENDS src/gpu/shaders/*.wgsl)
set_source_files_properties(src/gpu/kernels.c PROPERTIES OBJECT_DEPENDS "${shaders}"
  COMPILE_DEFINITIONS LAP_SHADER_DIR="${CMAKE_SOURCE_DIR}/src/gpu/shaders")
