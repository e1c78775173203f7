/* What the two modules share. */
#ifndef SPX_GPU_MODULE_H
#define SPX_GPU_MODULE_H

#include "runtime/launch.h"

#include <string.h>

SPRAX_API sprax_module_entry sprax_module_open;

/* Kernels take their arguments by layout, so a module serves its own version alone. */
static inline sprax_status spx_check_version(const char *version, sprax_failure *fail)
{
    if (strcmp(version, SPRAX_VERSION) == 0) return SPRAX_OK;
    return fail(SPRAX_ERROR_DEVICE, "its module is from sprax %s, not %s", SPRAX_VERSION, version);
}

#endif
