/* From the caller's arrays to canonical CSR. */
#ifndef SPX_FORMAT_ASSEMBLE_H
#define SPX_FORMAT_ASSEMBLE_H

#include "format/csr.h"

/* A CSR matrix whose arrays may be another's. */
typedef struct {
    sprax_csr csr;
    bool borrows_start, borrows_col, borrows_value;
} spx_assembled;

/* Checks the arrays, naming the first fault, and converts them. */
sprax_status spx_assemble(const sprax_arrays *arrays, sprax_ownership how, spx_assembled *a);
void spx_assembled_free(spx_assembled *a);

#endif
