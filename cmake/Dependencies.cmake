# What the libraries link, here and in a project that uses the installed package.
# No versions are named where two majors work: Eigen 3.4 or 5, Embree 3.13 or 4.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(meshoptimizer REQUIRED)
if(kiln_FIND_COMPONENTS AND NOT "kiln" IN_LIST kiln_FIND_COMPONENTS)
  return()
endif()

enable_language(C) # Embree's package file probes with the C compiler.
find_package(embree REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(muparser REQUIRED)
find_package(draco REQUIRED)
find_package(tinyexr REQUIRED)

# Debian has no CMake package for stb, spng, Clipper, c-blosc or RE2.
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
pkg_check_modules(polyclipping REQUIRED IMPORTED_TARGET polyclipping)
pkg_check_modules(blosc REQUIRED IMPORTED_TARGET blosc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib) # Only for kiln::tool.
