# Language level, warnings and sanitizers for everything built here.
include(CheckLanguage)
check_language(CXX) # optional: the core is C alone
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(SPRAX_ORIGIN $ORIGIN) # in a search path, the folder of the file that holds it
if(APPLE)
  set(SPRAX_ORIGIN @loader_path)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi -fno-math-errno
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
if(EMSCRIPTEN)
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
  add_compile_options(-pthread)
  # emcc takes longer to start than most files take to compile, so its Clang is called directly.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -pthread --cflags OUTPUT_VARIABLE flags
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${PROJECT_BINARY_DIR}/empty.c)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -v -c empty.c WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
                  ERROR_VARIABLE log COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "/[^\" \n]*/clang[-0-9]*" clang "${log}")
  string(REPLACE <CMAKE_C_COMPILER> "${clang} ${flags}" CMAKE_C_COMPILE_OBJECT
                 "${CMAKE_C_COMPILE_OBJECT}")
endif()
if(CMAKE_C_COMPILER_ID MATCHES Clang) # GCC leaves out fields after a designated one alone
  add_compile_options(-Wno-missing-field-initializers)
endif()
if(WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/windows.cmake)
endif()
if(SPRAX_WERROR)
  add_compile_options(-Werror)
endif()
if(SPRAX_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SPRAX_SANITIZE_THREADS)
  add_compile_options(-O0 -g1 -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
