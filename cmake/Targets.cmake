# All that the build takes from one compiler or linker is here.

set(kiln_warnings
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers # Options structs are meant to be filled in part.
  $<$<BOOL:${KILN_WARNINGS_AS_ERRORS}>:-Werror>)

# Gives a target of this project its language level, warnings and floating-point rules.
function(kiln_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${KILN_ASSERTIONS}>:KILN_ASSERTIONS>)
  target_compile_options(${target} PRIVATE ${kiln_warnings}
    -ffp-contract=off               # Fused multiply-adds would make results depend on the CPU.
    -fno-math-errno -fno-trapping-math # Lets loops with square roots and selects vectorise.
    -fno-semantic-interposition
    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endfunction()

# Compiles each folder of a target's sources as one file, which reads Eigen once for them all. A
# change then rebuilds one folder, and the other files stay as ccache knows them.
function(kiln_join_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KILN_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    # These modules' folders are small enough to go together.
    string(REGEX REPLACE "^(src_geo|tests_geo|tests_io|tests_graph)_.*" "\\1" group ${group})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Precompiles the headers that nearly every file needs, and any others that are listed.
function(kiln_precompile target)
  if(KILN_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} PRIVATE
      <Eigen/Core> <Eigen/Geometry> <filesystem> <map> <memory> <span> <thread> ${ARGN})
  endif()
endfunction()

# Keeps what a shared library takes from static ones, and from the standard library's templates, out
# of its table of symbols. Only ELF would put them there.
function(kiln_export_only target script)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()
