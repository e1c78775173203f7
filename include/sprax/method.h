/* Writing an iterative method. The built-in methods use this header as plug-ins do.
 *
 * A method iterates on A x = b from x = 0, in steps on whole vectors. It never sees raw values, so
 * it runs on any type, format and context. It checks no statuses either: after a failure or a
 * breakdown, steps do nothing and sprax_iteration_next returns false.
 *
 * Steps are queued, and run together in one pass over memory when a result is needed. So write
 * each sum straight after the step that makes its operand. */
#ifndef SPRAX_METHOD_H
#define SPRAX_METHOD_H

#include <sprax/matrix.h>

typedef struct sprax_iteration sprax_iteration;

typedef struct {
    const char *name;
    bool least_squares; /* takes rectangular matrices, and then reports ||A^H r|| */
    bool flexible;      /* allows a preconditioner that varies */
    bool hermitian;     /* is meant for Hermitian matrices and preconditioners */
    bool symmetric;     /* is meant for complex symmetric ones */
    bool transposes;    /* multiplies by the adjoints of A and of the preconditioner */
    /* For a stationary method, the name of the preconditioner that defines it. Else NULL. */
    const char *splitting;
    /* Iterates until sprax_iteration_next returns false. The norm of b is near 1. */
    void (*run)(sprax_iteration *it, const sprax_vector *b);
} sprax_method;

/* The table must outlive its use. Its name then works from every front end. */
SPRAX_API sprax_status sprax_register_method(const sprax_method *method);

/* The iteration */

SPRAX_API const sprax_options *sprax_iteration_options(const sprax_iteration *it);
SPRAX_API bool sprax_iteration_is_square(const sprax_iteration *it);

/* Another work vector, with unset values. It takes no memory until it is written, and the
 * iteration owns it. */
typedef enum { SPRAX_LIKE_B, SPRAX_LIKE_X } sprax_shape;
SPRAX_API sprax_vector *sprax_iteration_vector(sprax_iteration *it, sprax_shape shape);

/* Unset host memory that the iteration owns. NULL after a failure: return then. */
SPRAX_API void *sprax_iteration_memory(sprax_iteration *it, int64_t count, size_t size);

/* Ends an iteration with its estimate of ||b - Ax||, and says whether to make another. */
SPRAX_API bool sprax_iteration_next(sprax_iteration *it, long double residual);

/* Says that the method cannot go on. The solver may restart it from the x that it has reached. */
SPRAX_API void sprax_iteration_break_down(sprax_iteration *it);

/* For a method that forms x only on demand: `form` makes the sprax_step_advance calls that are
 * outstanding and leaves the method's state as it is. It is called for monitors, and once after
 * `run` has returned, so `data` should come from sprax_iteration_memory. */
SPRAX_API void sprax_iteration_defer(sprax_iteration *it,
                                     void (*form)(sprax_iteration *it, void *data), void *data);

/* Numbers */

/* A factor times the value in a slot, which lives where the vectors do; slot 0 holds 1. A slot
 * lasts for the next SPRAX_SLOTS sums, ratios and products. */
typedef struct {
    sprax_scalar factor;
    int64_t slot;
} sprax_number;

enum { SPRAX_SLOTS = 255 };

static inline sprax_number sprax_known(sprax_scalar value)
{
    const sprax_number number = {value, 0};
    return number;
}

static inline sprax_number sprax_minus(sprax_number a)
{
    const sprax_number number = {-a.factor, a.slot};
    return number;
}

/* a / b and a b. A result that is not finite is a breakdown. */
SPRAX_API sprax_number sprax_step_ratio(sprax_iteration *it, sprax_number a, sprax_number b);
SPRAX_API sprax_number sprax_step_times(sprax_iteration *it, sprax_number a, sprax_number b);

/* Brings a number to the host, which on a device means waiting. 0 after a failure or breakdown. */
SPRAX_API sprax_scalar sprax_step_read(sprax_iteration *it, sprax_number a);

/* Steps */

/* The sums of conj(x_i) y_i, and of x_i y_i. */
SPRAX_API sprax_number sprax_step_dot(sprax_iteration *it, const sprax_vector *x,
                                      const sprax_vector *y);
SPRAX_API sprax_number sprax_step_bilinear(sprax_iteration *it, const sprax_vector *x,
                                           const sprax_vector *y);

/* Lets the sums that are queued, if they are at most 4, travel among the ranks while the steps that
 * follow run, until one of them is needed. It changes no result. */
SPRAX_API void sprax_step_start_sums(sprax_iteration *it);

/* ||x||, on the host. */
SPRAX_API long double sprax_step_norm(sprax_iteration *it, const sprax_vector *x);

/* z = alpha x + beta y. z may be x or y. Where beta is sprax_known(0), y is not read. */
SPRAX_API void sprax_step_combine(sprax_iteration *it, sprax_number alpha, const sprax_vector *x,
                                  sprax_number beta, const sprax_vector *y, sprax_vector *z);

/* y = x */
SPRAX_API void sprax_step_copy(sprax_iteration *it, const sprax_vector *x, sprax_vector *y);

/* y = y + alpha x */
SPRAX_API void sprax_step_add(sprax_iteration *it, sprax_number alpha, const sprax_vector *x,
                              sprax_vector *y);

/* y = x + beta y */
SPRAX_API void sprax_step_extend(sprax_iteration *it, const sprax_vector *x, sprax_number beta,
                                 sprax_vector *y);

/* y = alpha op(A) x + beta y, and y = A x. x and y differ. */
SPRAX_API void sprax_step_apply(sprax_iteration *it, sprax_transpose op, sprax_number alpha,
                                const sprax_vector *x, sprax_number beta, sprax_vector *y);
SPRAX_API void sprax_step_multiply(sprax_iteration *it, const sprax_vector *x, sprax_vector *y);

/* Returns op(M^-1) r, written to `space`; or r itself where there is no preconditioner. */
SPRAX_API const sprax_vector *sprax_step_precondition(sprax_iteration *it, sprax_transpose op,
                                                      const sprax_vector *r, sprax_vector *space);

/* x = x + alpha p: the only way to change the solution. It waits for the step that next writes p,
 * which has p in cache. */
SPRAX_API void sprax_step_advance(sprax_iteration *it, sprax_number alpha, const sprax_vector *p);

/* r = b - A x, afresh. */
SPRAX_API void sprax_step_residual(sprax_iteration *it, sprax_vector *r);

#endif
