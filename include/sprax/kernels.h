/* Kernels that a plug-in may replace. A group is a table of leaf loops for one scalar type. Its
 * functions are called from several threads at once, each on a part of the arrays. */
#ifndef SPRAX_KERNELS_H
#define SPRAX_KERNELS_H

#include <sprax/context.h>

/* The group "vector". Coefficients point to one value of the arrays' type. An output may be one of
 * the inputs. */
typedef struct {
    void (*fill)(int64_t n, const void *value, void *y);
    /* y = alpha x, for x of any type. The product is taken in the wider of the two types. */
    void (*assign)(int64_t n, sprax_scalar alpha, sprax_type x_type, const void *x, void *y);
    /* z = alpha x + beta y; with a NULL y, z = alpha x. */
    void (*combine)(int64_t n, const void *alpha, const void *x, const void *beta, const void *y,
                    void *z);
    /* z_i = x_i y_i */
    void (*multiply)(int64_t n, const void *x, const void *y, void *z);
    void (*conjugate)(int64_t n, const void *x, void *y);
    /* y_i = x[index[i]], and y[index[i]] = x_i */
    void (*gather)(int64_t n, const int32_t *index, const void *x, void *y);
    void (*scatter)(int64_t n, const int32_t *index, const void *x, void *y);
    /* The sum of conj(x_i) y_i, or of x_i y_i. */
    sprax_scalar (*dot)(int64_t n, const void *x, const void *y, bool conjugate_x);
    /* The sum of |scale x_i|^2, the sum of |x_i| and the largest |x_i|. A NaN shows in each. */
    long double (*sum_squares)(int64_t n, long double scale, const void *x);
    long double (*sum_magnitudes)(int64_t n, const void *x);
    long double (*largest)(int64_t n, const void *x);
    /* The first element that is not finite, or n. */
    int64_t (*first_not_finite)(int64_t n, const void *x);
} sprax_vector_kernels;

/* The library's own table for the host, to copy and amend. */
SPRAX_API sprax_status sprax_kernels_built_in(const char *group, sprax_type type,
                                              const void **table);

/* Puts a table, which must outlive its use and have every function, ahead of the built-in one. A
 * NULL context is the host. */
SPRAX_API sprax_status sprax_register_kernels(const char *group, sprax_type type,
                                              const sprax_context *context, const void *table);

#endif
