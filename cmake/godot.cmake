# The Godot add-on, laid out in godot/ of the build folder inside a copy of the example project.
set(godot_project ${CMAKE_BINARY_DIR}/godot)
set(godot_addon ${godot_project}/addons/gpulap)

file(GLOB godot_sources CONFIGURE_DEPENDS probes/godot/*.c)
add_library(gpulap_godot MODULE ${godot_sources} ${sdk_objects})
lap_guest_target(gpulap_godot)
target_link_libraries(gpulap_godot PRIVATE Threads::Threads)
target_link_options(gpulap_godot PRIVATE ${guest_link_options})
set_target_properties(gpulap_godot PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${godot_addon}/bin)

function(lap_copy_folder from to)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
  foreach(name ${names})
    configure_file(${from}/${name} ${to}/${name} @ONLY)
  endforeach()
endfunction()
lap_copy_folder(${CMAKE_SOURCE_DIR}/probes/godot/addon ${godot_addon})
lap_copy_folder(${CMAKE_SOURCE_DIR}/examples/godot ${godot_project})
# The editor writes this list. With it, the example also runs before it was ever opened there.
file(WRITE ${godot_project}/.godot/extension_list.cfg "res://addons/gpulap/gpulap.gdextension\n")
configure_file(LICENSE ${godot_addon}/LICENSE COPYONLY)
