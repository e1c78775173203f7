/* Products by diagonals: values and x are both read in vectors, with no column indices.
 *
 * Multiplying the padding would turn an infinity in x into a NaN in an
 * unrelated row. So rows that come out as NaN are computed again without the padding (absent.h). */
#ifndef SPX_KERNEL_DIAGONAL_KERNELS_H
#define SPX_KERNEL_DIAGONAL_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

/* Whole diagonals. Entry (i, i + offset[d]) is value[position[d] + i]. */
typedef struct {
    int64_t cols, count;
    int64_t mirrored; /* the first ones, whose positions lead into their mirror images */
    bool conjugate;   /* what those read */
    int32_t *offset;  /* ascending */
    int64_t *position;
    void *value;
} spx_diagonals;

enum { SPX_STRIP_BYTES = 64 };

/* Pieces of diagonals. The rows are cut into slices, and a strip holds a slice's part of one
 * diagonal. Slice s has strips [start[s], start[s + 1]). */
typedef struct {
    int64_t cols;
    int64_t *start;
    int32_t *offset; /* of each strip; ascending within a slice */
    void *value;
} spx_strips;

/* All work on rows [begin, end). For strips, `begin` is the first row of a slice. */
typedef struct {
    void (*diagonals_fill)(const sprax_csr *a, int64_t begin, int64_t end, const spx_diagonals *m);
    void (*diagonals_rows)(const spx_diagonals *m, int64_t begin, int64_t end, const void *x,
                           void *y);
    /* The strips of one slice: counts them, and unless `m` is NULL writes them. */
    int64_t (*slice_strips)(const sprax_csr *a, int64_t begin, int64_t end, const spx_strips *m);
    void (*strips_rows)(const spx_strips *m, int64_t begin, int64_t end, const void *x, void *y);
} spx_diagonal_kernels;

extern const spx_kernel_group spx_diagonal_group;

#endif
