/* Vectors and matrices on a device. The operations here queue kernels on its stream and wait for
 * nothing, unless they return a number. */
#ifndef SPX_LINALG_DEVICE_H
#define SPX_LINALG_DEVICE_H

#include "linalg/vector.h"
#include "runtime/device_vector.h"

/* The device that the options name, or NULL for the host and for a type that devices lack. */
sprax_status spx_device_for(const sprax_options *options, sprax_type type,
                            const sprax_context **device);

/* An element-wise operation or a sum, over up to two inputs x and y and an output z. */
typedef enum {
    SPX_FILL,
    SPX_ASSIGN,
    SPX_COMBINE,
    SPX_MULTIPLY,
    SPX_CONJUGATE,
    SPX_DOT,
    SPX_SQUARES,
    SPX_MAGNITUDES,
    SPX_MAXIMUM
} spx_action;

typedef struct {
    spx_action what;
    sprax_scalar alpha, beta;
    const sprax_vector *model; /* gives the type and the length */
    const sprax_vector *x, *y; /* any may be NULL */
    sprax_vector *z;
} spx_operation;

/* How z is opened, given the vectors that are read with it. */
static inline sprax_access spx_output_access(const sprax_vector *z, const sprax_vector *x,
                                             const sprax_vector *y)
{
    return (x && x->array == z->array) || (y && y->array == z->array) ? SPRAX_WRITE
                                                                      : SPRAX_WRITE_ONLY;
}

/* The device for an operation on these vectors, of which any may be NULL; or NULL for the host. */
const sprax_context *spx_vectors_device(const sprax_vector *z, const sprax_vector *x,
                                        const sprax_vector *y);

/* A device's factors have the range of double, and the host's that of long double. */
bool spx_device_takes_factor(sprax_scalar factor);

/* `result` is this process's share of the sum, or NULL where there is none. */
sprax_status spx_operation_run_on(const sprax_context *device, const spx_operation *operation,
                                  sprax_scalar *result);

/* spx_update (runtime/device_vector.h) on vectors of one column. */
typedef struct {
    spx_update numbers; /* its arrays are left unset */
    const sprax_vector *y, *with;
    sprax_vector *z;
} spx_vector_update;

/* The update with t = x or, unless `a` is NULL, t = op(A) x. A matrix that has no product on this
 * device multiplies wherever it can. */
sprax_status spx_update_on(const sprax_context *device, const sprax_matrix *a, sprax_transpose op,
                           const sprax_vector *x, const spx_vector_update *update);

/* A power of two that brings a vector's values near 1. On a device it stays there. */
typedef struct {
    long double value;
    const sprax_context *device;
    spx_slot *slots;
} spx_unit;

/* y = x / unit, for vectors of any precision. Release the unit, even after a failure. */
sprax_status spx_unit_divide(const sprax_vector *x, sprax_vector *y, spx_unit *unit);

/* y = factor unit x, for vectors of the types that were divided, the other way round. */
sprax_status spx_unit_multiply(const spx_unit *unit, long double factor, const sprax_vector *x,
                               sprax_vector *y);
void spx_unit_release(spx_unit *unit);

#endif
