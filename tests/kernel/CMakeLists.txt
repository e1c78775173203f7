# The AVX-512 kernels under emulation. The sanitizers' build leaves it out, to save time.
get_property(instances GLOBAL PROPERTY SPRAX_AVX512_INSTANCES)
if(NOT instances OR SPRAX_SANITIZE)
  return()
endif()

add_executable(test_kernel_emulated_avx512 emulated_avx512.c ${instances})
target_compile_definitions(test_kernel_emulated_avx512 PRIVATE SPX_EMULATE_X86)
target_link_libraries(test_kernel_emulated_avx512 PRIVATE test_support)
target_link_options(test_kernel_emulated_avx512 PRIVATE -Wl,--wrap=spx_kernels
                    -Wl,--wrap=sprax_instruction_set)
set_target_properties(test_kernel_emulated_avx512 PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests)
add_test(NAME kernel/emulated_avx512 COMMAND test_kernel_emulated_avx512)
set_tests_properties(kernel/emulated_avx512 PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive
                     TIMEOUT 600)
