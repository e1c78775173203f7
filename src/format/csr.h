/* CSR, the form from which every format and preconditioner is built.
 *
 * A function that makes a sprax_csr leaves it all zeros on failure. */
#ifndef SPX_FORMAT_CSR_H
#define SPX_FORMAT_CSR_H

#include <sprax/plugin.h>

static inline int64_t spx_csr_entries(const sprax_csr *a)
{
    return a->start[a->rows];
}

static inline int64_t spx_csr_bytes(const sprax_csr *a)
{
    return spx_csr_entries(a) * (int64_t)(sprax_type_size(a->type) + sizeof *a->col) +
           (a->rows + 1) * (int64_t)sizeof *a->start;
}

static inline sprax_arrays spx_csr_arrays(const sprax_csr *a)
{
    return (sprax_arrays){
        SPRAX_CSR,   a->type,     a->rows,  a->cols, a->start ? spx_csr_entries(a) : 0,
        SPRAX_INT64, SPRAX_INT32, a->start, a->col,  a->value};
}

/* Unset arrays, but for start[0] = 0 and start[rows] = entries. */
sprax_status spx_csr_allocate(sprax_type type, int64_t rows, int64_t cols, int64_t entries,
                              sprax_csr *a);

/* Frees all three arrays and zeroes the struct. */
void spx_csr_free(sprax_csr *a);

/* b = scale A, with values of `type`. */
sprax_status spx_csr_copy(const sprax_csr *a, sprax_type type, sprax_scalar scale, sprax_csr *b);

/* The same for the values alone, into a `b` of the same pattern. */
void spx_csr_copy_values(const sprax_csr *a, sprax_scalar scale, const sprax_csr *b);

/* b = A^T, or A^H. A's rows need not be sorted. */
sprax_status spx_csr_transpose(const sprax_csr *a, bool conjugate, sprax_csr *b);

/* b[i][j] = A[row_order[i]][col_order[j]]. Either order may be NULL for none. No entry repeats. */
sprax_status spx_csr_permute(const sprax_csr *a, const int32_t *row_order, const int32_t *col_order,
                             sprax_csr *b);

/* Sorts each row and adds up repeated entries, in their given order, in place. */
sprax_status spx_csr_canonicalise(sprax_csr *a);

/* Where (row, col) is stored, or -1. */
int64_t spx_csr_find(const sprax_csr *a, int64_t row, int32_t col);

/* A stable parallel counting sort: each part counts its entries by bucket in count[part * buckets +
 * bucket], and the counts become the places where they go, with `start` the buckets' offsets. The
 * parts are few enough that the counts take no more room than the entries. */
int spx_counting_parts(int64_t entries, int64_t buckets);
void spx_counts_to_places(int parts, int64_t buckets, int64_t *count, int64_t *start);

#endif
