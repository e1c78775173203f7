/* The typed loop of format/triple_product.h. */
#ifndef SPX_FORMAT_TRIPLE_KERNELS_H
#define SPX_FORMAT_TRIPLE_KERNELS_H

#include "format/row_builder.h"
#include "format/triple_product.h"
#include "kernel/group.h"

typedef struct {
    /* For spx_row_job, on an spx_triple. */
    void (*rows)(const void *triple, int64_t begin, int64_t end, spx_row_buffer *buffer);
} spx_triple_kernels;

extern const spx_kernel_group spx_triple_group;

#endif
