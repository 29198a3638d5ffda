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
add_dependencies(kiln_tests kiln_tool example_cube example_painted_sphere example_readme)

# A program of its own, because it replaces operator new.
kiln_add_tests(kiln_allocation_tests allocation_test.cpp)

# The README's example is built from the README.
file(READ ${PROJECT_SOURCE_DIR}/README.md readme)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md)
string(REGEX MATCH "```cpp\n([^`]*)```" unused "${readme}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(example_readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
kiln_configure(example_readme)
set_target_properties(example_readme PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(example_readme PRIVATE kiln::kiln)
