/* What the formats for stencils and graphs would store, without building them. Each reads about
 * `sample` entries, the same ones every time, and scales its counts to the whole matrix. */
#ifndef SPX_FORMAT_ESTIMATES_H
#define SPX_FORMAT_ESTIMATES_H

#include "format/csr.h"

typedef struct {
    double bytes, runs;
    double vector_entries, scalar_entries; /* in long runs, and in short ones */
    bool is_refused;
} spx_dictionary_size;

spx_dictionary_size spx_dictionary_estimate(const sprax_csr *a, int64_t sample);

/* The slots of "diagonals". */
double spx_strips_estimate(const sprax_csr *a, int64_t sample);

/* The slots of "dia", or infinity if they are more than `most`. One stray entry adds a whole
 * diagonal, so where the sample stays below `most`, the count is made exact by a full pass. */
double spx_dia_estimate(const sprax_csr *a, int64_t sample, double most);

/* The bytes of "tiles". */
double spx_tiles_estimate(const sprax_csr *a, int64_t sample);

#endif
