# The optional parts. Each has a switch SPRAX_WITH_<NAME>, and where it is on and found, the
# library's sources see SPX_HAVE_<NAME>. The core needs none of them.
set(built_with "")
set(use_by_default ON)
if(SPRAX_CORE_ONLY)
  set(use_by_default OFF)
endif()

# sprax_use(NAME FOUND PACKAGE LIBRARIES...): PACKAGE is the Debian package, for messages.
macro(sprax_use name found package)
  string(TOUPPER ${name} key)
  option(SPRAX_WITH_${key} "Use ${name}" ${use_by_default})
  if(SPRAX_WITH_${key} AND ${found})
    set(SPRAX_HAVE_${key} ON CACHE INTERNAL "")
    list(APPEND built_with ${name})
    target_compile_definitions(sprax_objects PUBLIC SPX_HAVE_${key})
    target_link_libraries(sprax_objects PUBLIC ${ARGN})
  elseif(SPRAX_WITH_${key} AND SPRAX_REQUIRE_ALL)
    message(FATAL_ERROR "${name} is missing: install ${package}, or pass -DSPRAX_WITH_${key}=OFF")
  else()
    set(SPRAX_HAVE_${key} OFF CACHE INTERNAL "")
    message(STATUS "Building without ${name} (${package})")
  endif()
endmacro()

# sprax_find_library(NAME HEADER LIBRARY...): makes the target sprax_NAME, and sets `have`.
macro(sprax_find_library name header)
  find_path(SPRAX_${name}_INCLUDE ${header} PATH_SUFFIXES suitesparse)
  set(have ${SPRAX_${name}_INCLUDE})
  add_library(sprax_${name} INTERFACE IMPORTED GLOBAL)
  set_property(TARGET sprax_${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${have})
  foreach(library ${ARGN})
    find_library(SPRAX_${library}_LIBRARY ${library})
    if(SPRAX_${library}_LIBRARY)
      target_link_libraries(sprax_${name} INTERFACE ${SPRAX_${library}_LIBRARY})
    else()
      set(have OFF)
    endif()
  endforeach()
endmacro()

# sprax_use_library(NAME PACKAGE HEADER LIBRARY...): both, for a header and plain libraries.
macro(sprax_use_library name package header)
  sprax_find_library(${name} ${header} ${ARGN})
  sprax_use(${name} have ${package} sprax_${name})
endmacro()

find_package(OpenMP QUIET COMPONENTS C)
sprax_use(OpenMP OpenMP_C_FOUND libomp-dev OpenMP::OpenMP_C)

# Factorisations. A BLAS that is named here comes before the one that SuiteSparse or ScaLAPACK names.
set(SPRAX_BLAS "" CACHE STRING "The BLAS and LAPACK libraries to use, by path")
add_library(sprax_BLAS INTERFACE IMPORTED GLOBAL)
if(SPRAX_BLAS)
  target_link_libraries(sprax_BLAS INTERFACE -Wl,--push-state,--no-as-needed ${SPRAX_BLAS}
                                             -Wl,--pop-state)
endif()
if(NOT BUILD_SHARED_LIBS)
  target_link_libraries(sprax_objects PUBLIC sprax_BLAS)
endif()
sprax_find_library(SuiteSparse SuiteSparseQR_C.h spqr umfpack klu cholmod amd)
if(BUILD_SHARED_LIBS) # All but KLU need BLAS, and wait in a module.
  add_library(sprax_KLU INTERFACE IMPORTED GLOBAL)
  if(have)
    target_include_directories(sprax_KLU INTERFACE ${SPRAX_SuiteSparse_INCLUDE})
    target_link_libraries(sprax_KLU INTERFACE ${SPRAX_klu_LIBRARY} ${SPRAX_amd_LIBRARY})
  endif()
  sprax_use(SuiteSparse have libsuitesparse-dev sprax_KLU)
else()
  sprax_use(SuiteSparse have libsuitesparse-dev sprax_SuiteSparse)
  if(SPRAX_HAVE_SUITESPARSE)
    target_sources(sprax_objects PRIVATE ${PROJECT_SOURCE_DIR}/modules/suitesparse/functions.c)
    target_compile_definitions(sprax_objects PRIVATE SPX_SUITESPARSE_IS_LINKED)
  endif()
endif()

# Partitions
sprax_use_library(METIS libmetis-dev metis.h metis)

# Files
include(${CMAKE_CURRENT_LIST_DIR}/files.cmake)

# Plans and benchmarks
sprax_use_library(cJSON libcjson-dev cjson/cJSON.h cjson)
sprax_use_library(PAPI libpapi-dev papi.h papi)

list(JOIN built_with ", " built_with)
set_source_files_properties(base/version.c PROPERTIES COMPILE_DEFINITIONS
                            "SPX_BUILT_WITH=\"${built_with}\"")
if(NOT SPRAX_WITH_AVX)
  set_source_files_properties(base/cpu.c PROPERTIES COMPILE_DEFINITIONS SPX_WITHOUT_AVX)
endif()
