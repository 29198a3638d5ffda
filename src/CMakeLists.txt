# Adds a library made of whole modules, one folder each.
function(kiln_add_library target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} STATIC ${sources})
  kiln_configure(${target})
  kiln_precompile(${target} <fmt/core.h>)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
endfunction()

kiln_add_library(kiln_core base geo snapshot cards collide shapes ops render)
add_library(kiln::core ALIAS kiln_core)
target_link_libraries(kiln_core PUBLIC Eigen3::Eigen PRIVATE TBB::tbb fmt::fmt meshoptimizer::meshoptimizer)

kiln_add_library(kiln ray bake io graph)
add_library(kiln::kiln ALIAS kiln)
target_link_libraries(kiln
  PUBLIC kiln::core
  PRIVATE fmt::fmt embree tinyobjloader::tinyobjloader nlohmann_json::nlohmann_json PkgConfig::stb
          PkgConfig::blosc muparser::muparser)
target_compile_definitions(kiln PRIVATE KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})

# For the tool, tests and benchmarks, which also use the headers in this folder.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE .)
target_link_libraries(kiln_internal INTERFACE kiln::kiln TBB::tbb fmt::fmt embree meshoptimizer::meshoptimizer)
target_compile_definitions(kiln_internal INTERFACE KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})
