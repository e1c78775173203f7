/* Cutting a window of rows into the slices of sliced ELL. */
#ifndef SPX_FORMAT_SLICES_H
#define SPX_FORMAT_SLICES_H

#include "kernel/sell_kernels.h"

/* A place among the slices, or the room that some take. */
typedef struct {
    int64_t heads; /* offsets take the room of whole heads */
    int64_t steps[SPX_SLICE_STREAMS];
} spx_slice_place;

/* Where a window's next slice goes. While `slices` is NULL, they are only counted. */
typedef struct {
    const sprax_csr *a;
    const spx_sell_kernels *kernels;
    bool floats;
    spx_slice *slices;
    char *values;
    spx_slice_place at;
    unsigned turn; /* starts at 0 */
} spx_slicer;

/* The bytes of one step's values. */
int64_t spx_step_bytes(sprax_type type, bool floats);

/* What some entries of a row are: all of it, a piece of it, or a piece that is mirrored too. */
typedef enum { SPX_WHOLE_ROWS, SPX_PIECES, SPX_MIRRORED_PIECES } spx_slice_contents;

/* Appends slices holding CSR positions [first[r], last[r]) for each row r of a window. */
void spx_slice_rows(spx_slicer *slicer, int rows, const int64_t *first, const int64_t *last,
                    spx_slice_contents contents);

#endif
