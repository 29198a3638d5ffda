# Adds a library made of whole modules, one folder each.
function(kiln_add_library target kind)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${target} ${kind} ${sources})
  kiln_configure(${target})
  kiln_join_folders(${target})
  kiln_precompile(${target} <fmt/core.h>)
  target_include_directories(${target} PRIVATE .)
  kiln_use_headers(${target})
endfunction()

function(kiln_use_headers target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

set(core_libraries TBB::tbb fmt::fmt meshoptimizer::meshoptimizer)
set(further_libraries fmt::fmt embree tinyobjloader::tinyobjloader PkgConfig::stb PkgConfig::blosc
                      muparser::muparser PkgConfig::re2 draco::draco meshoptimizer::meshoptimizer
                      PkgConfig::spng tinyexr::tinyexr PkgConfig::polyclipping
                      $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
                      $<BUILD_INTERFACE:FastFloat::fast_float>)

# The static libraries are always built, since the C library and the tests use their internals.
if(BUILD_SHARED_LIBS)
  set(suffix _static)
endif()
kiln_add_library(kiln_core${suffix} STATIC base spatial geo snapshot cards collide shapes ops render uv)
target_link_libraries(kiln_core${suffix} PUBLIC Eigen3::Eigen PRIVATE ${core_libraries})
target_compile_definitions(kiln_core${suffix} PRIVATE KILN_BUILDING)

kiln_add_library(kiln${suffix} STATIC ray solid vex bake io graph)
target_link_libraries(kiln${suffix} PUBLIC kiln_core${suffix} PRIVATE ${further_libraries})
target_compile_definitions(kiln${suffix} PRIVATE KILN_BUILDING KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})

if(BUILD_SHARED_LIBS)
  # The rest of Kiln calls internals of the core, which are not exported. So the larger library holds
  # the core too.
  add_library(kiln_core SHARED $<TARGET_OBJECTS:kiln_core_static>)
  add_library(kiln SHARED $<TARGET_OBJECTS:kiln_core_static> $<TARGET_OBJECTS:kiln_static>)
  target_link_libraries(kiln PRIVATE ${further_libraries})
  foreach(target kiln_core kiln)
    kiln_use_headers(${target})
    target_link_libraries(${target} PUBLIC Eigen3::Eigen PRIVATE ${core_libraries})
    target_compile_definitions(${target}_static PRIVATE $<$<PLATFORM_ID:Windows>:KILN_SHARED>)
    target_compile_definitions(${target} INTERFACE $<$<PLATFORM_ID:Windows>:KILN_SHARED>)
    # Structs grow between releases, so a program is built again for each.
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endforeach()
endif()
add_library(kiln::core ALIAS kiln_core)
add_library(kiln::kiln ALIAS kiln)
set_target_properties(kiln_core PROPERTIES EXPORT_NAME core)

kiln_add_library(kiln_c SHARED capi)
add_library(kiln::c ALIAS kiln_c)
target_link_libraries(kiln_c PRIVATE kiln${suffix} fmt::fmt)
target_compile_definitions(kiln_c PRIVATE KILN_BUILDING_C KILN_VERSION="${PROJECT_VERSION}")
kiln_export_only(kiln_c ${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map)
set_target_properties(kiln_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0)

# A project that takes Kiln's source builds only the libraries that it links.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT KILN_INSTALL)
  set_target_properties(kiln${suffix} kiln kiln_core kiln_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# For the tests and benchmarks, which also use the headers in this folder.
add_library(kiln_internal INTERFACE)
target_include_directories(kiln_internal INTERFACE .)
target_link_libraries(kiln_internal INTERFACE kiln${suffix} TBB::tbb fmt::fmt embree meshoptimizer::meshoptimizer)
target_compile_definitions(kiln_internal INTERFACE KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})
