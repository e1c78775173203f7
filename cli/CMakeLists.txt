# The sprax command. It sees the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sprax_command ${sources})
target_link_libraries(sprax_command PRIVATE sprax m)
set_target_properties(sprax_command PROPERTIES OUTPUT_NAME sprax)
