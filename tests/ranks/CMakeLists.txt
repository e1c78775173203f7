# By themselves these programs take threads for ranks, which is how the sanitizers see them. Here
# they run on real ranks: Open MPI with both transports, and MPICH.
if(SPRAX_SANITIZE OR NOT SPRAX_MPI_FAMILIES)
  return()
endif()

function(add_mpi_test name label ranks transport)
  add_test(NAME ranks/${name}/${label}
           COMMAND ${PROJECT_SOURCE_DIR}/tools/mpiexec-local ${ARGN} -n ${ranks}
                   $<TARGET_FILE:test_ranks_${name}>)
  set_tests_properties(ranks/${name}/${label} PROPERTIES TIMEOUT 300 PROCESSORS ${ranks} ENVIRONMENT
                       "OMP_WAIT_POLICY=passive;SPRAX_OPTIONS=transport=${transport}"
                       FAIL_REGULAR_EXPRESSION "not returned to mpool|leaked handle")
endfunction()

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
if(NOT TARGET test_ranks_devices)
  list(REMOVE_ITEM programs test_devices.c)
endif()
foreach(program ${programs})
  string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${program})
  foreach(ranks 1 2 3 5)
    add_mpi_test(${name} openmpi-${ranks} ${ranks} two-sided)
  endforeach()
  add_mpi_test(${name} one-sided-3 3 one-sided)
  add_mpi_test(${name} mpich-2 2 two-sided --mpich)
endforeach()
add_mpi_test(exchange mpich-one-sided-2 2 one-sided --mpich)
add_mpi_test(exchange tcp-3 3 two-sided --tcp)
add_mpi_test(exchange tcp-one-sided-2 2 one-sided --tcp)
