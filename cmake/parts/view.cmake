# The viewer: its answers, which the server gives out. cmake/web.cmake builds its page.
lap_layer(view lap_query lap_frames)
target_link_libraries(lap_serve PUBLIC lap_view lap_load)

if(TARGET view_fuzz)
  file(GLOB_RECURSE view_sources CONFIGURE_DEPENDS src/view/*.c)
  target_sources(view_fuzz PRIVATE ${view_sources} src/serve/viewed_trace.c)
  target_link_libraries(view_fuzz PRIVATE lap_frames)
endif()
