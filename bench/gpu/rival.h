/* The rival: products by cuSPARSE, and CG on cuSPARSE and cuBLAS, in double precision. */
#ifndef BENCH_GPU_RIVAL_H
#define BENCH_GPU_RIVAL_H

#include <sprax/sprax.h>

typedef struct rival rival;

/* cuSPARSE's formats and algorithms; NULL past the last. */
const char *rival_name(int variant);

/* NULL where the variant does not suit the matrix, which is CSR as sprax_matrix_arrays gives it.
 * x is on the host. Any other failure ends the program. */
rival *rival_create(int variant, const sprax_arrays *a, const double *x);
void rival_destroy(rival *r);

/* Makes `count` products y = A x, and waits for them. */
void rival_multiply(rival *r, int64_t count);
void rival_fetch_product(const rival *r, double *y);

/* Makes so many iterations of CG from zero, with x as the right-hand side. Returns the relative
 * norm of the last residual. */
double rival_cg(rival *r, int64_t iterations);

/* Shared with compare.c: both end the program on failure. */
void *allocate_zeros(int64_t count, size_t size);
void require(bool holds, const char *what);

#endif
