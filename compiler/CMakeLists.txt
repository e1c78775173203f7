# sprax-cc. It runs the C compiler that built it, and links the MPI that CMake found. A wheel has no
# place for a compiler, and its tests run on the optimised build.
if(SKBUILD OR SPRAX_SANITIZE OR NOT BUILD_SHARED_LIBS)
  return()
endif()
option(SPRAX_WITH_LIBCLANG "Build sprax-cc" ${by_default})
if(NOT SPRAX_WITH_LIBCLANG)
  return()
endif()

# Operators are told apart by calls that came with libclang 17.
foreach(version 19 21 20 18 17)
  list(APPEND llvm_folders /usr/lib/llvm-${version})
endforeach()
find_path(SPRAX_LIBCLANG_INCLUDE clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(SPRAX_LIBCLANG_LIBRARY clang HINTS ${SPRAX_LIBCLANG_INCLUDE}/../lib)
if(SPRAX_LIBCLANG_INCLUDE)
  file(STRINGS ${SPRAX_LIBCLANG_INCLUDE}/clang-c/Index.h recent REGEX "CXBinaryOperator_LAnd")
endif()
if(NOT recent OR NOT SPRAX_LIBCLANG_LIBRARY)
  if(SPRAX_REQUIRE_ALL)
    message(FATAL_ERROR "libclang is missing: install libclang-19-dev, or pass -DSPRAX_WITH_LIBCLANG=OFF")
  endif()
  message(STATUS "Building without sprax-cc (libclang-19-dev)")
  return()
endif()

if(TARGET MPI::MPI_C)
  get_target_property(mpi_folders MPI::MPI_C INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder ${mpi_folders})
    if(folder)
      list(APPEND mpi_compile_flags -isystem ${folder})
    endif()
  endforeach()
  get_target_property(mpi_link_flags MPI::MPI_C INTERFACE_LINK_LIBRARIES)
  list(FILTER mpi_link_flags INCLUDE REGEX "^/")
  foreach(library ${mpi_link_flags})
    get_filename_component(folder ${library} DIRECTORY)
    list(APPEND mpi_link_flags -Xlinker -rpath -Xlinker ${folder})
  endforeach()
endif()
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(CONFIGURE OUTPUT configuration.h @ONLY CONTENT [[
#define DEFAULT_COMPILER "@CMAKE_C_COMPILER@"
#define MPI_COMPILE_FLAGS "@mpi_compile_flags@"
#define MPI_LINK_FLAGS "@mpi_link_flags@"
#define BUILT_BIN "@CMAKE_RUNTIME_OUTPUT_DIRECTORY@"
#define BUILT_LIB "@CMAKE_LIBRARY_OUTPUT_DIRECTORY@"
#define BUILT_INCLUDE "@PROJECT_SOURCE_DIR@/include"
#define INSTALLED_LIB "@to_lib@"
#define INSTALLED_INCLUDE "@to_include@"
]])

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sprax_cc ${sources})
target_include_directories(sprax_cc PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(sprax_cc SYSTEM PRIVATE ${SPRAX_LIBCLANG_INCLUDE})
target_link_libraries(sprax_cc PRIVATE ${SPRAX_LIBCLANG_LIBRARY})
target_compile_options(sprax_cc PRIVATE -Wno-missing-field-initializers $<$<CONFIG:Release>:-O1>)
set_target_properties(sprax_cc PROPERTIES OUTPUT_NAME sprax-cc INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sprax_cc)
