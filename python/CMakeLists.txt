# The Python package. The build tree holds an importable copy: PYTHONPATH=build/python.
if(SKBUILD OR (SPRAX_REQUIRE_ALL AND SPRAX_BUILD_TESTS))
  set(required REQUIRED)
endif()
find_package(Python 3.11 ${required} COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(STATUS "Building without the Python package (python3-dev, 3.11 or later)")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/sprax)
file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
if(TARGET Python::SABIModule) # only on Windows does it differ: there a module links Python
  Python_add_library(sprax_python MODULE USE_SABI 3.11 ${sources})
else()
  Python_add_library(sprax_python MODULE ${sources})
  target_compile_definitions(sprax_python PRIVATE Py_LIMITED_API=0x030B0000)
endif()
target_link_libraries(sprax_python PRIVATE sprax)
set_target_properties(sprax_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH ${SPRAX_ORIGIN}/lib)
if(WIN32)
  set_target_properties(sprax_python PROPERTIES SUFFIX .pyd)
endif()

file(MAKE_DIRECTORY ${package}/linalg)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sprax
     sprax/*.py sprax/*.pyi sprax/py.typed)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sprax/${module} ${package}/${module} SYMBOLIC
       COPY_ON_ERROR)
endforeach()

# A wheel's install prefix is the package's own folder.
if(SKBUILD)
  install(TARGETS sprax_python DESTINATION .)
  if(WIN32) # which looks for a library beside the module
    install(TARGETS sprax RUNTIME DESTINATION .)
  endif()
  install(FILES _sprax_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
endif()
