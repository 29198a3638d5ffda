# A project of its own that uses Kiln as others do: installed, or from KILN_GIT_URL if that is set.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

if(KILN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(kiln GIT_REPOSITORY ${KILN_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(kiln)
else()
  find_package(kiln 0.1 REQUIRED)

  add_executable(custom_step ../../tools/examples/custom_step.cpp)
  target_link_libraries(custom_step PRIVATE kiln::tool kiln::c)
endif()

add_executable(main_job main_job.cpp)
target_link_libraries(main_job PRIVATE kiln::kiln)
target_compile_options(main_job PRIVATE -Wall -Wextra -Werror) # Options are filled in part.
add_executable(core_only core_only.cpp)
target_link_libraries(core_only PRIVATE kiln::core)
add_executable(c_test ../capi/c_test.c)
target_link_libraries(c_test PRIVATE kiln::c m)
