# The device modules, libsprax-opencl.so and libsprax-cuda.so.
option(SPRAX_WITH_OPENCL "Build the OpenCL module" ${by_default})
option(SPRAX_WITH_CUDA "Build the CUDA module, where nvcc is present" ${by_default})
set(SPRAX_CUDA_FLAGS -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90
    CACHE STRING "The GPUs to compile for. The driver compiles compute_75 for any later one.")

set(kernel_files kernels/dialect.h ${PROJECT_SOURCE_DIR}/src/runtime/launch.h kernels/scalar.inc
                 kernels/vectors.inc kernels/products.inc)
set(includes ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

find_package(Threads REQUIRED)
if(SPRAX_WITH_OPENCL)
  find_package(OpenCL 2.0 QUIET)
endif()
if(SPRAX_WITH_OPENCL AND OpenCL_FOUND)
  # The driver compiles the kernels at run time, from their text.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
  set(bytes "")
  foreach(file ${kernel_files})
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," hex ${hex})
    string(APPEND bytes "${hex}\n")
  endforeach()
  file(CONFIGURE OUTPUT opencl_source.c CONTENT
       "const unsigned char spx_opencl_source[] = {${bytes}0};\n")
  sprax_module(opencl opencl.c opencl_device.c ${CMAKE_CURRENT_BINARY_DIR}/opencl_source.c)
  target_link_libraries(sprax-opencl PRIVATE OpenCL::OpenCL Threads::Threads)
elseif(SPRAX_WITH_OPENCL AND SPRAX_REQUIRE_ALL)
  message(FATAL_ERROR "OpenCL is missing: install ocl-icd-opencl-dev, or pass -DSPRAX_WITH_OPENCL=OFF")
else()
  message(STATUS "Building without the OpenCL module (ocl-icd-opencl-dev)")
endif()

# nvcc is called directly: enabling the language would hand it the options meant for gcc.
if(SPRAX_WITH_CUDA AND CMAKE_CXX_COMPILER AND NOT SPRAX_SANITIZE)
  find_package(CUDAToolkit 11.8 QUIET) # the first that knows compute_90
endif()
# It refuses a gcc that is newer than itself, and that must not stop the rest from being built.
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND NOT SPRAX_NVCC_WORKS)
  file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/empty.cu)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 ${SPRAX_CUDA_FLAGS} -c empty.cu
                  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                  RESULT_VARIABLE failure OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failure)
    message(WARNING "nvcc does not work here, so there will be no CUDA module:\n${complaint}")
  else()
    set(SPRAX_NVCC_WORKS ON CACHE INTERNAL "")
  endif()
endif()
if(SPRAX_WITH_CUDA AND CUDAToolkit_FOUND AND SPRAX_NVCC_WORKS)
  list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE include_flags)
  add_custom_command(
    OUTPUT cuda_kernels.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 ${SPRAX_CUDA_FLAGS} ${include_flags}
            "$<$<BOOL:${SPRAX_WERROR}>:-Werror=all-warnings>" -Xcompiler=-fPIC,-fvisibility=hidden
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda_kernels.cu -o cuda_kernels.o
    DEPENDS cuda_kernels.cu cuda_kernels.h cuda_instance.inc ${kernel_files}
    COMMAND_EXPAND_LISTS VERBATIM)
  sprax_module(cuda cuda.c ${CMAKE_CURRENT_BINARY_DIR}/cuda_kernels.o)
  set_target_properties(sprax-cuda PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(sprax-cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_link_options(sprax-cuda PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  if(SPRAX_BUILD_TESTS AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
    set(bench ${PROJECT_SOURCE_DIR}/bench/gpu)
    add_executable(gpu-compare ${bench}/compare.c ${bench}/rival.c)
    target_link_libraries(gpu-compare PRIVATE sprax CUDA::cusparse CUDA::cublas CUDA::cudart m)
  endif()
else()
  message(STATUS "Building without the CUDA module (nvcc 11.8 or later)")
endif()
