set(kiln_warnings
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers # Options structs are meant to be filled in part.
  $<$<BOOL:${KILN_WARNINGS_AS_ERRORS}>:-Werror>)

# Gives a target of this project its language level, warnings and floating-point rules.
function(kiln_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE ${kiln_warnings}
    -ffp-contract=off               # Fused multiply-adds would make results depend on the CPU.
    -fno-math-errno -fno-trapping-math # Lets loops with square roots and selects vectorise.
    -fno-semantic-interposition)
endfunction()

# Precompiles the headers that nearly every file needs, and any others that are listed.
function(kiln_precompile target)
  if(KILN_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} PRIVATE
      <Eigen/Core> <Eigen/Geometry> <filesystem> <map> <memory> <span> <thread> ${ARGN})
  endif()
endfunction()
