find_package(Catch2 REQUIRED)
include(Catch)

add_library(kiln_test_main OBJECT support/main.cpp)
kiln_configure(kiln_test_main)
set_target_properties(kiln_test_main PROPERTIES UNITY_BUILD OFF)
target_link_libraries(kiln_test_main PUBLIC Catch2::Catch2)
target_compile_definitions(kiln_test_main PUBLIC KILN_CATCH_MAJOR=${Catch2_VERSION_MAJOR})

function(kiln_add_tests target)
  add_executable(${target} ${ARGN})
  kiln_configure(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>) # Halves their build time.
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE
    kiln_test_main kiln_internal nlohmann_json::nlohmann_json tinyobjloader::tinyobjloader PkgConfig::stb)
  target_compile_definitions(${target} PRIVATE
    KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_BIN_DIR="$<TARGET_FILE_DIR:kiln_tool>")
  catch_discover_tests(${target} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/support/main.cpp$")
kiln_add_tests(kiln_tests ${sources})
kiln_precompile(kiln_tests <random> <fmt/core.h> support/catch.hpp)
add_dependencies(kiln_tests kiln_tool example_cube example_painted_sphere example_sprite_room)

# A program of its own, because it replaces operator new.
kiln_add_tests(kiln_allocation_tests allocation_test.cpp)

# Builds the C++ blocks of the pages into a program. A block with no main function becomes a scope.
function(kiln_add_page_example target)
  set(scopes "")
  foreach(page ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    file(READ ${page} text)
    while(text MATCHES "```cpp\n([^`]*)```(.*)")
      set(block "${CMAKE_MATCH_1}")
      set(text "${CMAKE_MATCH_2}")
      string(APPEND scopes "{\n${block}}\n")
    endwhile()
  endforeach()
  if(NOT block MATCHES "int main")
    set(block "#include <iostream>\n#include <kiln/kiln.hpp>\nint main() {\n${scopes}}\n")
  endif()
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "@block@" @ONLY)
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  kiln_configure(${target})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${target} PRIVATE kiln::kiln)
  add_dependencies(kiln_tests ${target})
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
kiln_add_page_example(example_readme ${PROJECT_SOURCE_DIR}/README.md)
kiln_add_page_example(example_docs ${pages})
