find_package(CLI11 REQUIRED)

add_executable(kiln_tool kiln/main.cpp kiln/command_line.cpp kiln/help.cpp kiln/progress_bar.cpp)
set_target_properties(kiln_tool PROPERTIES OUTPUT_NAME kiln)
kiln_configure(kiln_tool)
target_link_libraries(kiln_tool PRIVATE kiln_internal CLI11::CLI11)
target_compile_definitions(kiln_tool PRIVATE KILN_VERSION="${PROJECT_VERSION}")

foreach(example cube editor painted_sphere sprite_room)
  add_executable(example_${example} examples/${example}.cpp)
  kiln_configure(example_${example})
  target_link_libraries(example_${example} PRIVATE kiln::kiln)
endforeach()
