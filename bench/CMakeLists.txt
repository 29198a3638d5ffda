find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_bench ${sources})
kiln_configure(kiln_bench)
add_dependencies(kiln_bench kiln_tool)
target_compile_definitions(kiln_bench PRIVATE KILN_TOOL="$<TARGET_FILE:kiln_tool>"
  KILN_PEER_SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/peers")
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

# These two are programs, and are looked for when the benchmarks run.
kiln_add_peer(blender.cpp)
kiln_add_peer(manifold.cpp)

kiln_join_folders(kiln_bench)

# The quality of bakes is not a ratio of times, so it has a program of its own.
add_executable(kiln_bake_bench bakes/main.cpp bakes/reference.cpp)
kiln_configure(kiln_bake_bench)
kiln_join_folders(kiln_bake_bench)
add_dependencies(kiln_bake_bench kiln_tool)
target_compile_definitions(kiln_bake_bench PRIVATE KILN_TOOL="$<TARGET_FILE:kiln_tool>"
  KILN_BAKE_SCENES="${CMAKE_CURRENT_SOURCE_DIR}/bakes")
target_link_libraries(kiln_bake_bench PRIVATE kiln_internal)

# The C++ side of python/beside_cpp.py.
add_executable(kiln_python_bench python/cpp_side.cpp)
kiln_configure(kiln_python_bench)
target_link_libraries(kiln_python_bench PRIVATE kiln::kiln)

# How time grows with size. Steps get the options that the tests give them.
file(GLOB sources CONFIGURE_DEPENDS growth/*.cpp)
add_executable(kiln_growth_bench ${sources} ../tests/harness/paths.cpp)
kiln_configure(kiln_growth_bench)
kiln_join_folders(kiln_growth_bench)
target_include_directories(kiln_growth_bench PRIVATE ../tests)
target_compile_definitions(kiln_growth_bench PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  KILN_BIN_DIR="$<TARGET_FILE_DIR:kiln_tool>")
target_link_libraries(kiln_growth_bench PRIVATE kiln_internal)

# Unwrapping, textures and solids, whose peers are measured for quality as well as time.
if(NOT KILN_CGAL_INCLUDE)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS assets/*.cpp)
add_executable(kiln_asset_bench ${sources} process.cpp)
kiln_configure(kiln_asset_bench)
target_compile_options(kiln_asset_bench PRIVATE -frounding-math)
add_dependencies(kiln_asset_bench kiln_tool)
target_compile_definitions(kiln_asset_bench PRIVATE KILN_TOOL="$<TARGET_FILE:kiln_tool>"
  KILN_PEER_SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/peers")
target_link_libraries(kiln_asset_bench PRIVATE kiln_internal PkgConfig::stb mpfr gmp)
