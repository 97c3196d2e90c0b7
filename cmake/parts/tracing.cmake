target_link_libraries(lap_cdp PUBLIC isal)
