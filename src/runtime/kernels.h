/* Kernel lookup by group, type and context, falling back to the host's built-in kernels. */
#ifndef SPX_RUNTIME_KERNELS_H
#define SPX_RUNTIME_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

/* Puts `table`, a struct of the named group's functions, ahead of the built-in one. */
sprax_status spx_register_kernels(const char *group, sprax_type type, const sprax_context *context,
                                  const void *table);

/* The table to run on *context. Where it has none, the host's, and *context becomes the host:
 * open the operands there. A NULL `context` asks for the host. */
const void *spx_find_kernels(const spx_kernel_group *group, sprax_type type,
                             const sprax_context **context);

#endif
