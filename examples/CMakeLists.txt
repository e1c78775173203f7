# The examples use the public headers alone, and each is run as a test.
enable_language(CXX)

function(sprax_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE sprax::sprax)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME examples/${name} COMMAND ${name})
  add_test(NAME examples/${name}_single COMMAND ${name})
  set_property(TEST examples/${name} PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
  set_property(TEST examples/${name}_single PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive
               "SPRAX_OPTIONS=precision=single format=ell")
endfunction()

sprax_example(first_steps first_steps.c)
sprax_example(textbook_cg_c textbook_cg.c)
sprax_example(textbook_cg_cpp textbook_cg.cpp)

function(sprax_example_on_ranks name ranks)
  string(JOIN _ label ${name} ${ARGN} on ${ranks})
  add_test(NAME examples/${label} COMMAND ${PROJECT_SOURCE_DIR}/tools/mpiexec-local -n ${ranks}
                                          $<TARGET_FILE:${name}> ${ARGN})
  set_tests_properties(examples/${label} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                                                    PROCESSORS ${ranks} TIMEOUT 300)
endfunction()

add_executable(nas_cg_cpp nas_cg.cpp)
target_link_libraries(nas_cg_cpp PRIVATE sprax::sprax)
set_target_properties(nas_cg_cpp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME examples/nas_cg_cpp COMMAND nas_cg_cpp S)
set_property(TEST examples/nas_cg_cpp PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)

if(TARGET sprax::mpi AND NOT SPRAX_SANITIZE)
  add_executable(mpi_assembly mpi_assembly.c)
  target_link_libraries(mpi_assembly PRIVATE sprax::mpi m)
  set_target_properties(mpi_assembly PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  sprax_example_on_ranks(mpi_assembly 3)
  sprax_example_on_ranks(nas_cg_cpp 4 S)
  sprax_example_on_ranks(nas_cg_cpp 2 W)
endif()

# A plug-in takes sprax's functions from the program that loads it.
add_library(example_plugin MODULE plugin/plugin.c plugin/format.c plugin/kernel.c plugin/method.c
                                  plugin/preconditioner.c)
target_include_directories(example_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(example_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                                                          ${CMAKE_CURRENT_BINARY_DIR})
