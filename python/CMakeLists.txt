# The extension module, the type stubs, and what a wheel has beside the sources in python/kiln.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/python/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
kiln_configure(_core)
kiln_join_folders(_core)
kiln_export_only(_core ${PROJECT_SOURCE_DIR}/src/python/exports.map)
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_definitions(_core PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE kiln_internal)

nanobind_add_stub(kiln_core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)
set(describer ${CMAKE_CURRENT_SOURCE_DIR}/kiln/_descriptions.py)
add_custom_command(OUTPUT _made.pyi DEPENDS kiln_tool ${describer}
  COMMAND kiln_tool help --json > steps.json
  COMMAND ${Python_EXECUTABLE} ${describer} steps.json _made.pyi)
add_custom_target(kiln_python ALL DEPENDS kiln_core_stub _made.pyi)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION kiln)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi ${CMAKE_CURRENT_BINARY_DIR}/_made.pyi DESTINATION kiln)
  install(TARGETS kiln_tool DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
