lap_layer(live lap_record)
target_link_libraries(lap_session PUBLIC lap_live)
