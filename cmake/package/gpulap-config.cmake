# Gives gpulap::sdk (static), gpulap::sdk_shared, gpulap::trace and gpulap::command.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gpulap-targets.cmake)
