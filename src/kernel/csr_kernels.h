/* Products from CSR arrays. */
#ifndef SPX_KERNEL_CSR_KERNELS_H
#define SPX_KERNEL_CSR_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

/* The first position in [low, high) whose column is at least `wanted`, or `high`. */
static inline int64_t spx_first_column_from(const int32_t *col, int64_t low, int64_t high,
                                            int64_t wanted)
{
    if (low == high || col[low] >= wanted) return low;
    if (col[high - 1] < wanted) return high;
    for (int64_t n = high - low; n > 1; n -= n / 2) low += col[low + n / 2] < wanted ? n / 2 : 0;
    return low + 1;
}

/* Asks for entries [first, last), ahead of reads in an order that no processor foresees. Unless it
 * is inlined, GCC drops a function that only prefetches. */
__attribute__((always_inline)) static inline void spx_fetch_entries(const sprax_csr *a, size_t size,
                                                                    int64_t first, int64_t last)
{
    enum { CACHE_LINE = 64 };
    for (size_t b = (size_t)first * size; b < (size_t)last * size; b += CACHE_LINE)
        __builtin_prefetch((const char *)a->value + b);
    for (int64_t k = first; k < last; k += CACHE_LINE / sizeof *a->col)
        __builtin_prefetch(a->col + k);
}

/* One thread's progress through its rows, in ascending order. */
typedef struct {
    int64_t last; /* where they end */
    bool conjugate;
    int32_t *matched;     /* by row, from 0: where in it the next mirror is expected */
    int64_t lower, upper; /* the entries seen on each side of the diagonal */
    int64_t reach;        /* the furthest that one of its mirrors has been, in rows */
} spx_mirror_search;

typedef struct {
    /* y[i - begin] = row i of A times x, for i in [begin, end). */
    void (*rows)(const sprax_csr *a, int64_t begin, int64_t end, const void *x, void *y);
    /* y += x */
    void (*add)(int64_t n, const void *x, void *y);
    /* Whether each entry on or above the diagonal in rows [begin, end) equals its mirror. */
    bool (*find_mirrors)(const sprax_csr *a, int64_t begin, int64_t end, spx_mirror_search *search);
} spx_csr_kernels;

extern const spx_kernel_group spx_csr_group;

#endif
