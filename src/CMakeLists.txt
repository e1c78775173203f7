# The library. Its objects are built once, for libsprax and for tests of its internals.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(sprax_objects OBJECT ${sources})
target_include_directories(sprax_objects PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                ${CMAKE_CURRENT_SOURCE_DIR})
find_package(Threads REQUIRED)
target_link_libraries(sprax_objects PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

include(templates.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/dependencies.cmake)

add_library(sprax)
add_library(sprax::sprax ALIAS sprax)
target_link_libraries(sprax PRIVATE $<BUILD_INTERFACE:sprax_objects>)
if(NOT BUILD_SHARED_LIBS) # An installed archive names what it needs by plain paths.
  set(needs -lm ${CMAKE_THREAD_LIBS_INIT})
  if(CMAKE_DL_LIBS)
    list(APPEND needs -l${CMAKE_DL_LIBS})
  endif()
  get_target_property(parts sprax_objects LINK_LIBRARIES)
  foreach(part ${parts})
    if(TARGET ${part} AND NOT part STREQUAL Threads::Threads)
      get_target_property(libraries ${part} INTERFACE_LINK_LIBRARIES)
      if(libraries)
        list(PREPEND needs ${libraries})
      endif()
    endif()
  endforeach()
  target_link_libraries(sprax INTERFACE "$<INSTALL_INTERFACE:${needs}>")
  list(JOIN needs " " needs)
  set(SPRAX_STATIC_NEEDS ${needs} PARENT_SCOPE)
endif()
target_include_directories(sprax PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(sprax PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # The pool's threads and the modules outlive a dlclose.
  target_link_options(sprax PRIVATE LINKER:-z,nodelete)
endif()
