/* Kernel groups: leaf loops, compiled once for each scalar type and instruction set.
 *
 * A group NAME is a header that declares `spx_NAME_kernels`, a struct of functions on raw arrays,
 * and `extern const spx_kernel_group spx_NAME_group`; a template NAME_kernels.inc that ends with
 *
 *     const spx_NAME_kernels SPX_INSTANCE = {...};
 *
 * and a line in src/templates.cmake. The build makes the instances and the group. */
#ifndef SPX_KERNEL_GROUP_H
#define SPX_KERNEL_GROUP_H

#include "base/cpu.h"
#include "base/scalar.h"

typedef struct {
    const char *name;
    const void *instance[SPX_TYPE_COUNT][SPX_ISA_COUNT]; /* NULL where not built */
} spx_kernel_group;

/* The best instance that the scope's instruction set allows; NULL if there is none for the type.
 * Look it up before a parallel loop, not inside: workers have no scope. */
const void *spx_kernels(const spx_kernel_group *group, sprax_type type);

#endif
