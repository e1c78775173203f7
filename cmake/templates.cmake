# Instantiates kernel templates: see src/kernel/group.h.

# In the order of sprax_type and spx_isa.
set(SPRAX_TYPES s d e c z w)
set(SPRAX_ISAS portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND SPRAX_WITH_AVX)
  list(APPEND SPRAX_ISAS avx2 avx512)
endif()
set(SPRAX_FLAGS_portable "")
if(EMSCRIPTEN AND SPRAX_WASM_SIMD)
  set(SPRAX_FLAGS_portable -msimd128)
endif()
set(SPRAX_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi2 -mprfchw)
set(SPRAX_FLAGS_avx512 ${SPRAX_FLAGS_avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)

# sprax_template(DIR/NAME_kernels.inc [SIMD] [TYPES s d e c z w])
#
# TYPES are float, double, long double and their complex forms; by default all six. SIMD builds
# those that have vector instructions for every instruction set.
function(sprax_template template)
  cmake_parse_arguments(ARG "SIMD" "" "TYPES" ${ARGN})
  if(NOT ARG_TYPES)
    set(ARG_TYPES ${SPRAX_TYPES})
  endif()
  string(REGEX REPLACE "^.*/(.*)_kernels\\.inc$" "\\1" group ${template})
  if(EMSCRIPTEN AND NOT group STREQUAL vector) # JavaScript has no long double; solvers' sums do
    list(REMOVE_ITEM ARG_TYPES e w)
  endif()
  string(REGEX REPLACE "\\.inc$" ".h" header ${template})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/instances)
  set(declarations "")
  set(rows "")
  foreach(type ${ARG_TYPES})
    list(FIND SPRAX_TYPES ${type} type_index)
    math(EXPR precision "${type_index} % 3 + 1")
    math(EXPR complex "${type_index} / 3")
    set(isas portable)
    if(ARG_SIMD AND NOT precision EQUAL 3)
      set(isas ${SPRAX_ISAS})
    endif()
    foreach(isa ${isas})
      string(TOUPPER ${isa} ISA)
      set(instance spx_${group}_${type}_${isa})
      set(source ${folder}/${group}_${type}_${isa}.c)
      file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#define SPX_PRECISION @precision@
#define SPX_COMPLEX @complex@
#define SPX_ISA_@ISA@_BUILD 1
#define SPX_INSTANCE @instance@
#include "@template@"
]])
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS
                                  "-ffp-contract=fast;${SPRAX_FLAGS_${isa}}")
      target_sources(sprax_objects PRIVATE ${source})
      if(isa STREQUAL avx512 AND template MATCHES "^kernel/") # for tests/kernel to emulate
        set_property(GLOBAL APPEND PROPERTY SPRAX_AVX512_INSTANCES ${source})
      endif()
      string(APPEND declarations "extern const spx_${group}_kernels ${instance};\n")
      string(APPEND rows "    [${type_index}][SPX_ISA_${ISA}] = &${instance},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/${group}_group.c @ONLY CONTENT [[
#include "@header@"
@declarations@
const spx_kernel_group spx_@group@_group = {"@group@", {
@rows@}};
]])
  target_sources(sprax_objects PRIVATE ${folder}/${group}_group.c)
endfunction()
