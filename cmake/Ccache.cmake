# Uses ccache where it is installed, unless the project that takes Kiln has a launcher of its own.
# The sloppiness settings are what its manual asks for to cache files that use a precompiled header.
# Paths count from the source folder, so one checkout's results serve another.
find_program(KILN_CCACHE ccache)
if(KILN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${KILN_CCACHE})
endif()
