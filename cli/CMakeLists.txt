# The sprax command. It sees the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sprax_command ${sources})
target_link_libraries(sprax_command PRIVATE sprax m)
set_target_properties(sprax_command PROPERTIES OUTPUT_NAME sprax)

# The command prints its own man page and completion scripts, so a cross build has none. Nor has a
# wheel, which holds nothing where man or a shell would look.
if(NOT CMAKE_CROSSCOMPILING AND NOT SKBUILD)
  function(sprax_printed_file name destination)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/printed/${name})
    add_custom_command(TARGET sprax_command POST_BUILD VERBATIM
                       COMMAND $<TARGET_FILE:sprax_command> ${ARGN} > ${file})
    install(FILES ${file} DESTINATION ${destination})
  endfunction()
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/printed)
  sprax_printed_file(sprax.1 ${CMAKE_INSTALL_MANDIR}/man1 --man)
  sprax_printed_file(sprax ${CMAKE_INSTALL_DATADIR}/bash-completion/completions --completion bash)
  sprax_printed_file(_sprax ${CMAKE_INSTALL_DATADIR}/zsh/site-functions --completion zsh)
  sprax_printed_file(sprax.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d --completion fish)
endif()
