# The optional parts of the file readers and writers.

# Fast numbers need a C++ compiler. Without one, the C library converts them.
find_path(SPRAX_FAST_FLOAT_INCLUDE fast_float/fast_float.h PATHS /usr/include
          NO_CMAKE_FIND_ROOT_PATH)
set(have_fast_float OFF)
if(CMAKE_CXX_COMPILER AND SPRAX_FAST_FLOAT_INCLUDE)
  set(have_fast_float ON)
endif()
sprax_use(fast_float have_fast_float libfast-float-dev)
if(SPRAX_HAVE_FAST_FLOAT)
  target_sources(sprax_objects PRIVATE io/text/fast_number.cpp)
  set(folder ${SPRAX_FAST_FLOAT_INCLUDE})
  if(EMSCRIPTEN) # It is headers alone, but the host's other headers must stay out of sight.
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/host_headers)
    file(COPY ${SPRAX_FAST_FLOAT_INCLUDE}/fast_float DESTINATION ${folder})
  endif()
  target_include_directories(sprax_objects SYSTEM PRIVATE ${folder})
endif()

sprax_use_library(zlib zlib1g-dev zlib.h z)
if(SPRAX_HAVE_ZLIB)
  sprax_use_library(libdeflate libdeflate-dev libdeflate.h deflate)
endif()
sprax_use_library(libarchive libarchive-dev archive.h archive)

# matio is not linked: src/io/formats/matio_loader.c loads it, by the name that the linker would record.
find_path(SPRAX_MATIO_INCLUDE matio.h)
find_library(SPRAX_MATIO_LIBRARY matio)
set(have_matio OFF)
if(SPRAX_MATIO_INCLUDE AND SPRAX_MATIO_LIBRARY AND SPRAX_HAVE_ZLIB)
  set(have_matio ON)
endif()
sprax_use(matio have_matio libmatio-dev)
if(SPRAX_HAVE_MATIO)
  file(REAL_PATH ${SPRAX_MATIO_LIBRARY} matio_file)
  cmake_path(GET matio_file FILENAME matio_file)
  string(REGEX REPLACE "(\\.so\\.[0-9]+).*" "\\1" matio_file ${matio_file})
  set_source_files_properties(io/formats/matio_loader.c PROPERTIES COMPILE_DEFINITIONS
                              "SPX_MATIO_LIBRARY=\"${matio_file}\"")
  target_include_directories(sprax_objects SYSTEM PRIVATE ${SPRAX_MATIO_INCLUDE})
endif()
