# What `cmake --install` and CPack give.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
install(TARGETS kiln_core kiln kiln_c EXPORT kiln)
install(EXPORT kiln NAMESPACE kiln:: FILE kilnTargets.cmake DESTINATION ${package_folder})
install(DIRECTORY include/kiln TYPE INCLUDE)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(KILN_BUILD_TOOLS)
  install(TARGETS kiln_command_line EXPORT kiln)
  install(TARGETS kiln_tool)
  install(FILES ${PROJECT_BINARY_DIR}/tools/kiln.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
  install(FILES ${PROJECT_BINARY_DIR}/tools/kiln.bash RENAME kiln OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

configure_package_config_file(cmake/kilnConfig.cmake.in kilnConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(kilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kilnConfig.cmake ${PROJECT_BINARY_DIR}/kilnConfigVersion.cmake
              cmake/Dependencies.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "Kiln")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Procedural mesh library and command-line tool")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # A program that links the static libraries links these too.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "pkg-config, libeigen3-dev, libtbb-dev, libfmt-dev, \
libmeshoptimizer-dev, libembree-dev, libtinyobjloader-dev, libmuparser-dev, libstb-dev, libblosc-dev, libdraco-dev, libre2-dev, \
libspng-dev, libtinyexr-dev, libpolyclipping-dev, libcpp-httplib-dev")
  include(CPack)
endif()
