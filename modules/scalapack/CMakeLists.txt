# libsprax-scalapack-FAMILY.so, for each MPI family whose ScaLAPACK is installed. Where the library
# has another name, as in MKL, give it in SPRAX_SCALAPACK_FAMILY_LIBRARY.
option(SPRAX_WITH_SCALAPACK "Build the ScaLAPACK modules" ${by_default})
if(NOT SPRAX_WITH_SCALAPACK)
  return()
endif()

set(plain_name scalapack) # without a family in its name, it goes with the MPI that CMake found
foreach(family ${SPRAX_MPI_FAMILIES})
  string(TOUPPER SPRAX_SCALAPACK_${family}_LIBRARY library)
  find_library(${library} NAMES scalapack-${family} ${plain_name})
  if(${library})
    sprax_module(scalapack-${family} grid.c routines.c steps.c)
    target_link_libraries(sprax-scalapack-${family} PRIVATE sprax_BLAS ${${library}} sprax_mpi_${family})
    set_target_properties(sprax-scalapack-${family} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  elseif(SPRAX_REQUIRE_ALL AND (plain_name OR SPRAX_BUILD_TESTS))
    message(FATAL_ERROR "ScaLAPACK is missing: install libscalapack-${family}-dev, or pass "
                        "-DSPRAX_WITH_SCALAPACK=OFF")
  else()
    message(STATUS "Building without ScaLAPACK for ${family} (libscalapack-${family}-dev)")
  endif()
  set(plain_name "")
endforeach()
