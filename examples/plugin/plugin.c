/* Build with    cc -shared -fPIC $(pkg-config --cflags sprax) -o example.so [these files]
 * and use with  sprax solve A --set plugins=./example.so --method mr --preconditioner neumann */
#include "example.h"

static sprax_status start(void)
{
    sprax_status status = sprax_register_format(&example_pairs);
    if (status == SPRAX_OK) status = sprax_register_method(&example_minimal_residual);
    if (status == SPRAX_OK) status = sprax_register_preconditioner(&example_neumann);
    if (status == SPRAX_OK) status = example_register_kernels();
    return status;
}

const sprax_plugin sprax_plugin_entry = {SPRAX_VERSION, start};
