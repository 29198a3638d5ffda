# No versions are named where two majors work: Eigen 3.4 or 5, Embree 3.13 or 4.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(embree REQUIRED)
find_package(tinyobjloader REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)

# stb ships no CMake package.
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
