# A C project needs none of the C++ packages.
cmake_minimum_required(VERSION 3.22)
project(c_consumer LANGUAGES C)
set(CMAKE_DISABLE_FIND_PACKAGE_Eigen3 ON)
find_package(kiln REQUIRED COMPONENTS c)
add_executable(c_test ../../capi/c_test.c)
target_link_libraries(c_test PRIVATE kiln::c m)
