#include <sprax/plugin.h>

#ifndef NO_ENTRY
static sprax_status start(void)
{
    return sprax_fail(SPRAX_ERROR_DEVICE, "no such board");
}
#endif

#if defined(OLD_VERSION)
const sprax_plugin sprax_plugin_entry = {"0.0.9", start};
#elif defined(FAILS)
const sprax_plugin sprax_plugin_entry = {SPRAX_VERSION, start};
#endif
