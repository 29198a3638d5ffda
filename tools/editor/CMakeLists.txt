# The editor's server is a part of the command line. Its page is built by Node, into a source file.
pkg_check_modules(httplib REQUIRED cpp-httplib)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

if(KILN_BUILD_EDITOR)
  find_program(KILN_NODE NAMES node nodejs REQUIRED)
  set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
  file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/src/*)
  add_custom_command(OUTPUT node_modules/.package-lock.json DEPENDS page/package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${page}/package.json ${page}/package-lock.json .
    COMMAND ${KILN_NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    COMMENT "Fetching the editor's libraries from npm; -DKILN_BUILD_EDITOR=OFF does without")
  add_custom_command(OUTPUT page.cpp DEPENDS node_modules/.package-lock.json page/build.js ${page_sources}
    COMMAND ${KILN_NODE} ${page}/build.js page.cpp)
  add_library(kiln_page OBJECT page.cpp)
  set_target_properties(kiln_page PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  add_library(kiln_page OBJECT absent/page.cpp)
endif()
kiln_configure(kiln_page)
target_compile_options(kiln_page PRIVATE -Wno-overlength-strings)
target_include_directories(kiln_page PRIVATE ..)

add_library(kiln_editor OBJECT ${sources})
kiln_configure(kiln_editor)
kiln_join_folders(kiln_editor)
target_compile_options(kiln_editor PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(kiln_editor PRIVATE .. ../../src)
target_link_libraries(kiln_editor PRIVATE kiln::kiln fmt::fmt nlohmann_json::nlohmann_json PkgConfig::httplib)
