# Modules hold whatever has a heavy dependency. They sit beside libsprax, which loads one when it is
# needed, and neither links the other.
include(GNUInstallDirs)
if(SPRAX_CORE_ONLY)
  set(by_default OFF)
else()
  set(by_default ON)
endif()

# sprax_module(NAME SOURCES...): libsprax-NAME.so.
function(sprax_module name)
  add_library(sprax-${name} MODULE ${ARGN})
  target_include_directories(sprax-${name} PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                   ${PROJECT_SOURCE_DIR}/src)
  add_dependencies(sprax sprax-${name})
  set_property(GLOBAL APPEND PROPERTY SPRAX_MODULES sprax-${name})
  install(TARGETS sprax-${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
