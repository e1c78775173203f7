/* Cutting a window of rows into the slices of sliced ELL. */
#ifndef SPX_FORMAT_SLICES_H
#define SPX_FORMAT_SLICES_H

#include "kernel/sell_kernels.h"

enum { SPX_WINDOW_ROWS = 256 }; /* at most: a lane names its row in one byte */

/* Where the next slice goes. With NULL streams, slices are only counted. */
typedef struct {
    const sprax_csr *a;
    const spx_sell_kernels *kernels;
    bool floats;
    spx_slice *slices;
    char *values;
    int64_t heads; /* the position in `slices`, whose offsets take whole heads' room */
    int64_t steps; /* the position in `values` */
} spx_slicer;

/* The bytes of one step's values. */
int64_t spx_step_bytes(sprax_type type, bool floats);

/* Appends slices holding CSR positions [first[r], last[r]) for each row r of a window. */
void spx_slice_rows(spx_slicer *slicer, int rows, const int64_t *first, const int64_t *last,
                    bool mirrored);

#endif
