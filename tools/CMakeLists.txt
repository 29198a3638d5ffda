find_package(CLI11 REQUIRED)

add_subdirectory(editor)

# The command line is a library, so that a program with steps of its own can have it too.
add_library(kiln_command_line STATIC kiln/command_line.cpp kiln/plan.cpp kiln/progress_bar.cpp
  kiln/other_names.cpp kiln/reference.cpp
  $<TARGET_OBJECTS:kiln_editor> $<TARGET_OBJECTS:kiln_page>)
add_library(kiln::tool ALIAS kiln_command_line)
set_target_properties(kiln_command_line PROPERTIES EXPORT_NAME tool)
kiln_configure(kiln_command_line)
kiln_join_folders(kiln_command_line)
target_compile_options(kiln_command_line PRIVATE $<$<CONFIG:Release>:-O1>) # Halves its build time.
target_include_directories(kiln_command_line PRIVATE . ../src)
target_link_libraries(kiln_command_line PUBLIC kiln::kiln PRIVATE TBB::tbb fmt::fmt PkgConfig::httplib
  $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(kiln_command_line PRIVATE KILN_VERSION="${PROJECT_VERSION}")

add_executable(kiln_tool kiln/main.cpp)
set_target_properties(kiln_tool PROPERTIES OUTPUT_NAME kiln)
if(BUILD_SHARED_LIBS)
  set_target_properties(kiln_tool PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endif()
kiln_configure(kiln_tool)
target_link_libraries(kiln_tool PRIVATE kiln::tool)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET kiln_tool POST_BUILD BYPRODUCTS kiln.1 kiln.bash
    COMMAND kiln_tool help --man > kiln.1
    COMMAND kiln_tool help --bash > kiln.bash)
endif()

foreach(example cube custom_step editor painted_sphere sprite_room)
  add_executable(example_${example} examples/${example}.cpp)
  kiln_configure(example_${example})
  target_link_libraries(example_${example} PRIVATE kiln::kiln)
endforeach()
target_link_libraries(example_custom_step PRIVATE kiln::tool kiln::c)
