# Adds a library made of whole modules, one folder each.
function(kiln_add_library target kind)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} ${kind} ${sources})
  kiln_configure(${target})
  kiln_precompile(${target} <fmt/core.h>)
  target_include_directories(${target} PRIVATE .
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

kiln_add_library(kiln_core STATIC base geo snapshot cards collide shapes ops render)
add_library(kiln::core ALIAS kiln_core)
set_target_properties(kiln_core PROPERTIES EXPORT_NAME core)
target_link_libraries(kiln_core PUBLIC Eigen3::Eigen PRIVATE TBB::tbb fmt::fmt meshoptimizer::meshoptimizer)

kiln_add_library(kiln STATIC ray bake io graph)
add_library(kiln::kiln ALIAS kiln)
target_link_libraries(kiln
  PUBLIC kiln::core
  PRIVATE fmt::fmt embree tinyobjloader::tinyobjloader $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::stb
          PkgConfig::blosc muparser::muparser)
target_compile_definitions(kiln PRIVATE KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})

kiln_add_library(kiln_c SHARED capi)
add_library(kiln::c ALIAS kiln_c)
target_link_libraries(kiln_c PRIVATE kiln::kiln fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(kiln_c PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_options(kiln_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map)
set_target_properties(kiln_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0)

# For the tool, tests and benchmarks, which also use the headers in this folder.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE .)
target_link_libraries(kiln_internal INTERFACE kiln::kiln TBB::tbb fmt::fmt embree meshoptimizer::meshoptimizer)
target_compile_definitions(kiln_internal INTERFACE KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})
