# cmake --install: the library, its headers, the command, and the files by which others find them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(no_links "")
if(SKBUILD) # A wheel holds no links: it gets one file, under the name that the loader looks for.
  get_target_property(soversion sprax SOVERSION)
  set_target_properties(sprax PROPERTIES VERSION ${soversion})
  set(no_links NAMELINK_SKIP)
endif()

install(TARGETS sprax EXPORT sprax LIBRARY ${no_links}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sprax TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET sprax_command APPEND PROPERTY INSTALL_RPATH ${SPRAX_ORIGIN}/${bin_to_lib})
if(NOT SKBUILD) # A site's own libraries stay where the build found them.
  set_target_properties(sprax sprax_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS sprax_command)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sprax)
install(EXPORT sprax NAMESPACE sprax:: FILE sprax-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(sprax-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sprax-config-version.cmake DESTINATION ${package_dir})

# Paths start from the file's own place, so that --prefix and moving the tree both work.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT sprax.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@lib_to_include@

Name: sprax
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -lsprax -lm @SPRAX_STATIC_NEEDS@
]])
install(FILES ${PROJECT_BINARY_DIR}/sprax.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
