# The optional parts of the file readers and writers.

# Fast numbers need a C++ compiler. Without one, the C library converts them.
find_path(SPRAX_FAST_FLOAT_INCLUDE fast_float/fast_float.h)
set(have_fast_float OFF)
if(CMAKE_CXX_COMPILER AND SPRAX_FAST_FLOAT_INCLUDE)
  set(have_fast_float ON)
endif()
sprax_use(fast_float have_fast_float libfast-float-dev)
if(SPRAX_HAVE_FAST_FLOAT)
  target_sources(sprax_objects PRIVATE io/fast_number.cpp)
  target_include_directories(sprax_objects SYSTEM PRIVATE ${SPRAX_FAST_FLOAT_INCLUDE})
endif()
