# libsprax-suitesparse.so: the packages that need BLAS. A static libsprax links them itself.
if(SPRAX_HAVE_SUITESPARSE AND BUILD_SHARED_LIBS)
  sprax_module(suitesparse functions.c)
  target_link_libraries(sprax-suitesparse PRIVATE sprax_BLAS sprax_SuiteSparse)
  if(NOT SKBUILD)
    set_target_properties(sprax-suitesparse PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endif()
