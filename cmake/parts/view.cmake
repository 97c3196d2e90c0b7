# The viewer: its answers, which the server gives out. cmake/web.cmake builds its page.
lap_layer(view lap_query lap_frames)
target_link_libraries(lap_serve PUBLIC lap_view lap_load)
