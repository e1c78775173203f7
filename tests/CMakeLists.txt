# Each tests/LAYER/test_NAME.c is a cmocka program, run by CTest as LAYER/NAME.
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(sprax_internals STATIC)
target_link_libraries(sprax_internals PUBLIC sprax_objects)
get_property(modules GLOBAL PROPERTY SPRAX_MODULES)
if(modules)
  add_dependencies(sprax_internals ${modules})
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC sprax_internals ${CMOCKA_LIBRARY})
target_link_options(test_support PUBLIC -Wl,--wrap=spx_heap_take)
target_compile_options(test_support PUBLIC -O1)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
if(NOT sprax-opencl IN_LIST modules)
  list(FILTER programs EXCLUDE REGEX "^gpu/|^ranks/test_devices")
endif()
foreach(program ${programs})
  string(REGEX REPLACE "test_(.*)\\.c$" "\\1" name ${program})
  string(REPLACE "/" "_" target test_${name})
  add_executable(${target} ${program})
  target_link_libraries(${target} PRIVATE test_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${target})
  # Tests run side by side and ask for more threads than there are cores: waiting must not spin.
  # MPI's search for GPUs loads LLVM, whose signal stack AddressSanitizer then fails to free.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "OMP_WAIT_POLICY=passive;HWLOC_COMPONENTS=-opencl,-gl")
endforeach()

# These run once more with OpenCL as the default device.
if(sprax-opencl IN_LIST modules)
  foreach(name solve/amg/scalar solve/driver/verdict solve/schur)
    string(REPLACE "/" "_" target test_${name})
    add_test(NAME gpu/${name} COMMAND ${target})
    set_tests_properties(gpu/${name} PROPERTIES TIMEOUT 600
                         ENVIRONMENT "OMP_WAIT_POLICY=passive;SPRAX_OPTIONS=device=opencl")
  endforeach()
endif()

add_subdirectory(ranks)
add_subdirectory(kernel)
target_compile_definitions(test_io_fuzz_inputs PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_subdirectory(extending)
