find_package(Catch2 REQUIRED)
include(Catch)

function(kiln_configure_tests target)
  kiln_configure(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>) # Halves their build time.
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE Catch2::Catch2 kiln_internal)
  target_compile_definitions(${target} PRIVATE KILN_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
endfunction()

add_library(kiln_test_main OBJECT harness/main.cpp)
kiln_configure_tests(kiln_test_main)
target_compile_options(kiln_test_main PRIVATE -O0)

# The one file that knows where the checkout is, so that ccache can share all the others.
add_library(kiln_test_paths OBJECT harness/paths.cpp)
kiln_configure_tests(kiln_test_paths)
target_compile_definitions(kiln_test_paths PRIVATE
  KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KILN_BIN_DIR="$<TARGET_FILE_DIR:kiln_tool>")

function(kiln_add_tests target)
  add_executable(${target} ${ARGN})
  kiln_configure_tests(${target})
  target_link_libraries(${target} PRIVATE kiln_test_main kiln_test_paths
    nlohmann_json::nlohmann_json tinyobjloader::tinyobjloader PkgConfig::stb)
  # harness/main.cpp prints this only if nothing failed.
  catch_discover_tests(${target} PROPERTIES SKIP_REGULAR_EXPRESSION "KILN TEST SKIPPED")
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources INCLUDE REGEX "/")
list(FILTER sources EXCLUDE REGEX "^harness/(main|paths).cpp$|^fuzz/|^package/")
kiln_add_tests(kiln_tests ${sources})
target_link_libraries(kiln_tests PRIVATE draco::draco tinyexr::tinyexr)
kiln_join_folders(kiln_tests)
kiln_precompile(kiln_tests <random> <fmt/core.h> <nlohmann/json.hpp> <harness/catch.hpp>)
add_dependencies(kiln_tests kiln_tool example_cube example_custom_step example_editor example_painted_sphere
                 example_sprite_room)

# A program of its own, because it replaces operator new.
kiln_add_tests(kiln_allocation_tests allocation_test.cpp)

add_executable(kiln_thread_test thread_test.cpp)
kiln_configure(kiln_thread_test)
target_link_libraries(kiln_thread_test PRIVATE kiln::core)
add_test(NAME threads COMMAND kiln_thread_test)

add_executable(kiln_c_test capi/c_test.c)
set_target_properties(kiln_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(kiln_c_test PRIVATE ${kiln_warnings})
target_link_libraries(kiln_c_test PRIVATE kiln::c m)
add_test(NAME c_interface COMMAND kiln_c_test ${PROJECT_SOURCE_DIR}/data/recipes/tower.json)

if(KILN_BUILD_FUZZERS)
  foreach(format obj ply stl geo glb json pattern vex)
    add_executable(fuzz_${format} fuzz/fuzz.cpp)
    kiln_configure(fuzz_${format})
    target_compile_definitions(fuzz_${format} PRIVATE KILN_FUZZ_FORMAT=".${format}")
    target_link_libraries(fuzz_${format} PRIVATE kiln::kiln -fsanitize=fuzzer)
  endforeach()
endif()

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
