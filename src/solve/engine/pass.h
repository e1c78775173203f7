/* A pass: a product or none, then element-wise steps and sums, all in one trip through memory. */
#ifndef SPX_SOLVE_ENGINE_PASS_H
#define SPX_SOLVE_ENGINE_PASS_H

#include "base/parallel.h"
#include "linalg/device.h"
#include "linalg/matrix.h"

/* Room for a cycle of GMRES at its default length, which takes two sums a basis vector. */
enum { SPX_PASS_ROOM = 72 };

typedef enum {
    SPX_STEP_COMBINE, /* z = alpha x + beta y, with no second term for a NULL y */
    SPX_STEP_PRODUCT, /* the same with op(A) x in the place of x; only ever the first step */
    SPX_STEP_DOT,     /* the sum of conj(x_i) y_i */
    SPX_STEP_BILINEAR /* the sum of x_i y_i */
} spx_step_kind;

typedef struct {
    spx_step_kind kind;
    const sprax_vector *x, *y;
    sprax_vector *z;
    sprax_scalar alpha, beta;
    const spx_slot *alpha_slot, *beta_slot; /* on a device, further factors; or NULL */
    int64_t slot;                           /* where a sum goes */
} spx_step;

typedef struct {
    int count;
    spx_step step[SPX_PASS_ROOM];
    const sprax_matrix *a; /* with `op`, for a product */
    sprax_transpose op;
    const sprax_context *device;     /* where it runs, or NULL for the host */
    bool keeps_sums;                 /* leaves them as this rank's own */
    sprax_scalar sum[SPX_PASS_ROOM]; /* the results, in the order of the sums' steps */
    sprax_scalar partial[SPX_MAX_THREADS][SPX_PASS_ROOM];
} spx_pass;

/* The vector whose length is the step's. */
static inline const sprax_vector *spx_step_extent(const spx_step *step)
{
    return step->z ? step->z : step->x;
}

/* Runs the steps, which agree in length and of which none writes the product's x. Collective. */
sprax_status spx_pass_run(spx_pass *pass);

/* device.c: runs the steps, and waits for this rank's share of their sums. */
sprax_status spx_pass_sum_on_device(const spx_pass *pass, int count, sprax_scalar *sums);

#endif
