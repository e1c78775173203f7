cmake_minimum_required(VERSION 3.22)

file(STRINGS include/sprax/core.h version_line REGEX "define SPRAX_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(sprax VERSION ${version} LANGUAGES C DESCRIPTION "Self-tuning sparse linear algebra")

option(BUILD_SHARED_LIBS "Build libsprax as a shared library" ON)
option(SPRAX_BUILD_PYTHON "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
option(SPRAX_BUILD_TESTS "Build the tests and examples" OFF)
option(SPRAX_CORE_ONLY "Switch every SPRAX_WITH_<NAME> off by default" OFF)
option(SPRAX_REQUIRE_ALL "Fail where an optional dependency is missing" OFF)
option(SPRAX_WERROR "Treat warnings as errors" OFF)
option(SPRAX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/compiler.cmake)
include(cmake/templates.cmake)
add_subdirectory(src)
add_subdirectory(cli)
add_subdirectory(modules/gpu)

if(SPRAX_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)

if(SPRAX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
