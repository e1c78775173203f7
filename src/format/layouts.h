/* The arrays behind the host formats whose layout suits a device as it is. `self` is what the
 * format's `create` made. */
#ifndef SPX_FORMAT_LAYOUTS_H
#define SPX_FORMAT_LAYOUTS_H

#include "kernel/classic_kernels.h"
#include "kernel/diagonal_kernels.h"

const spx_jds *spx_jds_arrays(const void *self);
const spx_diagonals *spx_dia_arrays(const void *self, int64_t *slots);
const void *spx_dense_values(const void *self);

#endif
