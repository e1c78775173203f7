/* Finding the rows that repeat: equal values at equal distances from the diagonal. */
#ifndef SPX_FORMAT_RUNS_H
#define SPX_FORMAT_RUNS_H

#include "format/csr.h"
#include "kernel/dictionary_kernels.h"

#include <stdatomic.h>

/* Values are compared by their bits, so long double, with its padding bytes, does not qualify. */
bool spx_rows_match(const sprax_csr *a, size_t value_size, int64_t i, int64_t j);
uint32_t spx_row_hash(const sprax_csr *a, size_t value_size, int64_t i);

/* The most entries in distinct rows: half of all, or a number too small to matter. */
static inline int64_t spx_dictionary_limit(const sprax_csr *a)
{
    return spx_max(spx_csr_entries(a) / 2, 1 << 16);
}

/* The first row of its kind. */
typedef struct {
    int32_t row, longest_run;
    uint32_t hash;
} spx_row_kind;

/* A run's `stencil` indexes the kinds. Start from {0}, and free both arrays whatever happens. */
typedef struct {
    spx_stencil_run *runs;
    spx_row_kind *kinds;
    int64_t run_count, kind_count;
} spx_runs;

/* Covers rows [begin, end). The entries of each new kind are taken from a budget that parts share,
 * and the search stops once that is negative. False if memory runs out. */
bool spx_runs_find(const sprax_csr *a, int64_t begin, int64_t end, _Atomic int64_t *budget,
                   spx_runs *found);

#endif
