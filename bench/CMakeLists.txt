find_package(benchmark REQUIRED)

add_executable(kiln_bench main.cpp rows.cpp growth.cpp process.cpp fixtures.cpp card_bench.cpp collide_bench.cpp
                          compile_bench.cpp edit_bench.cpp
                          model_bench.cpp file_bench.cpp ray_bench.cpp)
kiln_configure(kiln_bench)
add_dependencies(kiln_bench kiln_tool)
target_compile_definitions(kiln_bench PRIVATE KILN_TOOL="$<TARGET_FILE:kiln_tool>")
target_link_libraries(kiln_bench PRIVATE kiln_internal benchmark::benchmark tinyobjloader::tinyobjloader)

# Peers are optional. A row whose peer is missing says so.
function(kiln_add_peer source)
  target_sources(kiln_bench PRIVATE peers/${source})
  target_link_libraries(kiln_bench PRIVATE ${ARGN})
endfunction()

kiln_add_peer(meshoptimizer.cpp)

find_package(assimp QUIET)
if(assimp_FOUND)
  kiln_add_peer(assimp.cpp assimp::assimp)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(openmesh QUIET IMPORTED_TARGET openmesh)
if(openmesh_FOUND)
  kiln_add_peer(openmesh.cpp PkgConfig::openmesh)
endif()

find_path(KILN_CGAL_INCLUDE CGAL/Surface_mesh.h)
if(KILN_CGAL_INCLUDE)
  kiln_add_peer(cgal.cpp)
  kiln_add_peer(cgal_boolean.cpp mpfr gmp)
  set_source_files_properties(peers/cgal_boolean.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
endif()

find_package(box2d QUIET)
if(box2d_FOUND)
  kiln_add_peer(box2d.cpp box2d::box2d)
endif()

pkg_check_modules(fcl QUIET IMPORTED_TARGET fcl)
if(fcl_FOUND)
  kiln_add_peer(fcl.cpp PkgConfig::fcl)
endif()

find_program(KILN_BLENDER blender)
if(KILN_BLENDER OR CMAKE_UNITY_BUILD) # The lint preset reads this file with or without Blender.
  kiln_add_peer(blender.cpp)
  target_compile_definitions(kiln_bench PRIVATE KILN_BLENDER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/peers/blender.py")
endif()
