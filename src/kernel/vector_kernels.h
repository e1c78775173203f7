/* Loops over dense arrays. Those that end in a sum can be fused with the loop that made their
 * input, by running both on a chunk that fits the cache. */
#ifndef SPX_KERNEL_VECTOR_KERNELS_H
#define SPX_KERNEL_VECTOR_KERNELS_H

#include "kernel/group.h"

#include <sprax/kernels.h>

typedef sprax_vector_kernels spx_vector_kernels;

extern const spx_kernel_group spx_vector_group;

#endif
