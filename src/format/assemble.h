/* From the caller's arrays to canonical CSR. */
#ifndef SPX_FORMAT_ASSEMBLE_H
#define SPX_FORMAT_ASSEMBLE_H

#include "format/csr.h"

/* A CSR matrix whose arrays may be another's. */
typedef struct {
    sprax_csr csr;
    bool borrows_start, borrows_col, borrows_value;
    uint64_t digest; /* of the columns, where they are borrowed */
} spx_assembled;

/* Checks the arrays, naming the first fault, and converts them. */
sprax_status spx_assemble(const sprax_arrays *arrays, sprax_ownership how, spx_assembled *a);
void spx_assembled_free(spx_assembled *a);

/* Copies the values into `a` if the arrays are CSR of its very pattern, their values are finite,
 * and `a` borrows nothing. Otherwise it returns false and changes nothing. */
bool spx_assembled_refill(const sprax_arrays *arrays, spx_assembled *a);

/* Whether `now` has the pattern that `before` had when it was assembled. Columns that `before`
 * borrows are not read, since their owner may have rewritten them for `now`. */
bool spx_assembled_same_pattern(const spx_assembled *before, const spx_assembled *now);

/* spx_csr_canonicalise and spx_csr_copy, refusing values that overflow. */
sprax_status spx_csr_add_repeats(sprax_csr *a);
sprax_status spx_csr_convert(const sprax_csr *a, sprax_type type, sprax_csr *b);

#endif
