# The static site, which is also the npm package: the module, its WebAssembly core, and the page.
set(SPRAX_SITE ${PROJECT_BINARY_DIR}/site CACHE PATH "Where the site is put")

set(glue ${CMAKE_CURRENT_SOURCE_DIR}/glue)
add_executable(sprax_wasm binding.c)
target_link_libraries(sprax_wasm PRIVATE sprax)
set_target_properties(sprax_wasm PROPERTIES OUTPUT_NAME wasm SUFFIX .mjs
                      RUNTIME_OUTPUT_DIRECTORY ${SPRAX_SITE}/lib
                      LINK_DEPENDS "${glue}/exports.txt;${glue}/library.js;${glue}/prelude.js")
# Emscripten's tools need Debian's modules, which only Debian's own Node finds by itself.
foreach(language C CXX)
  set_property(TARGET sprax_wasm PROPERTY ${language}_LINKER_LAUNCHER
               ${CMAKE_COMMAND} -E env NODE_PATH=/usr/share/nodejs)
endforeach()
# One binary serves with and without threads.
target_link_options(sprax_wasm PRIVATE
  -O2 -pthread --no-entry --js-library=${glue}/library.js --extern-pre-js=${glue}/prelude.js
  -sEXPORTED_FUNCTIONS=@${glue}/exports.txt -sEXPORTED_RUNTIME_METHODS=FS,PThread,UTF8ToString
  -sMODULARIZE -sEXPORT_ES6 -sEXPORT_NAME=instantiate -sWASM_BIGINT -sASSERTIONS=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -Wno-pthreads-mem-growth
  -sPTHREAD_POOL_SIZE=Module.threads-1 -sPTHREAD_POOL_SIZE_STRICT=2 -sPTHREAD_POOL_DELAY_LOAD
  -sDYNAMIC_EXECUTION=0 -sNODEJS_CATCH_EXIT=0 -sNODEJS_CATCH_REJECTION=0)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     index.html README.md sprax.* lib/*.mjs page/*)
foreach(file ${files})
  configure_file(${file} ${SPRAX_SITE}/${file} COPYONLY)
endforeach()
configure_file(package.json.in ${SPRAX_SITE}/package.json @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${SPRAX_SITE}/LICENSE COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/examples/heated_plate.mtx ${SPRAX_SITE}/page/heated_plate.mtx
               COPYONLY)
