# Windows, with MinGW-w64. Every C source sees posix.h first, which stands in for these headers too.
if(MSVC)
  message(FATAL_ERROR "sprax needs GCC's or Clang's extensions to C: build it with MinGW-w64")
endif()
set(posix ${PROJECT_SOURCE_DIR}/platform/windows)
foreach(header dlfcn.h sys/ioctl.h sys/mman.h sys/resource.h)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/posix/${header} CONTENT "\n")
endforeach()
add_compile_definitions(_FILE_OFFSET_BITS=64 SPX_BUILDING)
add_compile_options(-Wno-format) # it would check them against Microsoft's printf, which is not used
add_link_options(-static -Wl,--stack,8388608)
if(CMAKE_C_COMPILER_ID STREQUAL GNU) # it does not align the stack for AVX there (GCC bug 54412)
  add_compile_options(-Wa,-muse-unaligned-vector-move)
endif()

add_library(sprax_posix STATIC ${posix}/files.c ${posix}/system.c)
link_libraries($<BUILD_INTERFACE:sprax_posix>)
include_directories(${PROJECT_BINARY_DIR}/posix)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-include${posix}/posix.h>")
