/* Operations on arrays in device memory, queued on a stream. Every pointer to values or slots is a
 * device address. Long double is SPRAX_ERROR_UNSUPPORTED. An output may be one of the inputs.
 *
 * Sums are taken in double, in two stages whose shape depends on the length alone, so they give the
 * same bits every time. With n = 0 a sum is 0. */
#ifndef SPX_RUNTIME_DEVICE_VECTOR_H
#define SPX_RUNTIME_DEVICE_VECTOR_H

#include "runtime/stream.h"

/* One number in device memory, whatever the type of the vectors: a SPRAX_COMPLEX_DOUBLE. */
typedef struct {
    double re, im;
} spx_slot;

/* factor times *slot, or the factor alone where `slot` is NULL. */
typedef struct {
    sprax_scalar factor;
    const spx_slot *slot;
} spx_coefficient;

/* What becomes of a vector t, which is x or A x: z = alpha t + beta y, and a sum, in one pass. */
typedef struct {
    spx_coefficient alpha, beta;
    const void *y; /* NULL for no second term */
    void *z;
    /* Unless `sum` is NULL, *sum = the sum of conj(with_i) z_i, or of with_i z_i if `bilinear`.
     * `with` may be z, which gives the squared norm. */
    spx_slot *sum;
    const void *with;
    bool bilinear;
    const spx_slot *halt; /* or NULL; where it is not zero, z is left alone and the sum is 0 */
} spx_update;

/* next = (1 + momentum) x - momentum previous + step d (b - A x), as in kernel/smoother_kernels.h.
 * A NULL `previous` stands for zeros, and `next` may be `previous`. */
typedef struct {
    double momentum, step;
    const void *d, *b, *previous;
    void *next;
} spx_smoothing;

static inline bool spx_device_has_type(sprax_type type)
{
    return sprax_type_real(type) != SPRAX_LONG_DOUBLE;
}

sprax_status spx_device_fill(spx_stream *stream, sprax_type type, int64_t n, sprax_scalar value,
                             void *y);

/* y = alpha x, taken in double, between any two types. A real y takes the real part. */
sprax_status spx_device_assign(spx_stream *stream, int64_t n, spx_coefficient alpha,
                               sprax_type x_type, const void *x, sprax_type y_type, void *y);

/* The update with t = x. */
sprax_status spx_device_combine(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                const spx_update *update);

/* The smoothing step from x = 0: next = step d b. */
sprax_status spx_device_smooth_from_zero(spx_stream *stream, sprax_type type, int64_t n,
                                         const spx_smoothing *smoothing);

/* z_i = x_i y_i */
sprax_status spx_device_multiply(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                 const void *y, void *z);
sprax_status spx_device_conjugate(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                                  void *y);

/* y_i = x[index[i]], for distinct x and y. */
sprax_status spx_device_gather(spx_stream *stream, sprax_type type, int64_t n, const int32_t *index,
                               const void *x, void *y);

/* y[index[i]] += d[index[i]] x_i, for distinct indices. A NULL d stands for ones. */
sprax_status spx_device_add_at(spx_stream *stream, sprax_type type, int64_t n, const int32_t *index,
                               const void *d, const void *x, void *y);

/* The sum of conj(x_i) y_i, or of x_i y_i. */
sprax_status spx_device_dot(spx_stream *stream, sprax_type type, int64_t n, const void *x,
                            const void *y, bool conjugate_x, spx_slot *sum);

/* The sum of |scale x_i|^2, the sum of |scale x_i| and the largest. A NaN shows in each. */
typedef enum { SPX_SUM_SQUARES, SPX_SUM_MAGNITUDES, SPX_LARGEST } spx_measure;
sprax_status spx_device_measure(spx_stream *stream, sprax_type type, int64_t n, spx_measure measure,
                                double scale, const void *x, spx_slot *result);

/* *result = a / b, or a b. Where that is not finite in `type`, or *halt is not zero already,
 * *result = 0 and *halt = 1: a breakdown sticks. `halt` may be NULL. */
sprax_status spx_device_ratio(spx_stream *stream, sprax_type type, spx_coefficient a,
                              spx_coefficient b, spx_slot *result, spx_slot *halt);
sprax_status spx_device_times(spx_stream *stream, sprax_type type, spx_coefficient a,
                              spx_coefficient b, spx_slot *result, spx_slot *halt);

/* *unit = the power of two at or below *norm, and *inverse = 1 / *unit; both are 1 unless *norm is
 * a normal number. It brings a vector into range without a wait. */
sprax_status spx_device_unit(spx_stream *stream, const spx_slot *norm, spx_slot *unit,
                             spx_slot *inverse);

#endif
