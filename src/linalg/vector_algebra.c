/* Element-wise operations and sums over vectors, threaded. */
#include "base/parallel.h"
#include "base/status.h"
#include "format/arrays.h"
#include "kernel/vector_kernels.h"
#include "linalg/device.h"
#include "runtime/kernels.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

/* One pass over up to two inputs and an output. */
typedef struct {
    spx_action what;
    sprax_scalar alpha, beta;
    const spx_vector_kernels *kernels;
    sprax_type x_type, type;
    const void *x, *y;
    void *z;
    sprax_scalar *partial; /* by part */
} pass;

static void run_part(void *data, spx_part part)
{
    const pass *p = data;
    const int64_t n = part.end - part.begin;
    const void *x = p->x ? spx_element(p->x_type, p->x, part.begin) : NULL;
    const void *y = p->y ? spx_element(p->type, p->y, part.begin) : NULL;
    void *z = p->z ? spx_element(p->type, p->z, part.begin) : NULL;
    sprax_scalar alpha, beta, *sum = &p->partial[part.index]; /* room for a value of any type */
    spx_scalar_store(p->type, p->alpha, &alpha, 0);
    spx_scalar_store(p->type, p->beta, &beta, 0);
    *sum = 0;
    switch (p->what) {
    case SPX_FILL:
        p->kernels->fill(n, &alpha, z);
        break;
    case SPX_ASSIGN:
        p->kernels->assign(n, p->alpha, p->x_type, x, z);
        break;
    case SPX_COMBINE:
        p->kernels->combine(n, &alpha, x, &beta, y, z);
        break;
    case SPX_MULTIPLY:
        p->kernels->multiply(n, x, y, z);
        break;
    case SPX_CONJUGATE:
        p->kernels->conjugate(n, x, z);
        break;
    case SPX_DOT:
        *sum = p->kernels->dot(n, x, y, true);
        break;
    case SPX_SQUARES:
        *sum = p->kernels->sum_squares(n, creall(p->alpha), x);
        break;
    case SPX_MAGNITUDES:
        *sum = p->kernels->sum_magnitudes(n, x);
        break;
    case SPX_MAXIMUM:
        *sum = p->kernels->largest(n, x);
    }
}

static sprax_status reduce(const pass *p, int parts, const sprax_comm *comm, sprax_scalar *result)
{
    *result = 0;
    if (p->what != SPX_MAXIMUM) {
        for (int part = 0; part < parts; part++) *result += p->partial[part];
        return spx_comm_sum(comm, 1, result);
    }
    long double most = 0;
    for (int part = 0; part < parts; part++)
        if (!isnan(most) && !(creall(p->partial[part]) <= most)) most = creall(p->partial[part]);
    const sprax_status status = spx_comm_reduce(comm, SPRAX_MAX, 1, &most);
    *result = most;
    return status;
}

const sprax_context *spx_vectors_device(const sprax_vector *z, const sprax_vector *x,
                                        const sprax_vector *y)
{
    const sprax_vector *const operands[] = {z, x, y};
    const sprax_context *device = NULL;
    for (int i = 0; i < 3 && !device; i++)
        if (operands[i]) device = spx_array_device(operands[i]->array);
    for (int i = 0; i < 3 && device; i++)
        if (operands[i] &&
            (!spx_device_has_type(operands[i]->type) || spx_vector_length(operands[i]) == 0))
            return NULL;
    return device;
}

/* Any of the vectors may be NULL, and so may `result` where nothing is summed. */
static sprax_status run(pass p, const sprax_vector *x, const sprax_vector *y, sprax_vector *z,
                        sprax_scalar *result)
{
    const sprax_vector *model = z ? z : x;
    const int64_t n = spx_vector_length(model);
    const sprax_context *device = spx_vectors_device(z, x, y);
    sprax_scalar partial[SPX_MAX_THREADS];
    p.partial = partial;
    if (device && spx_device_takes_factor(p.alpha) && spx_device_takes_factor(p.beta)) {
        const spx_operation operation = {p.what, p.alpha, p.beta, model, x, y, z};
        SPX_TRY(spx_operation_run_on(device, &operation, result ? partial : NULL));
        return result ? reduce(&p, 1, model->rows.comm, result) : SPRAX_OK;
    }
    const int parts = spx_parts_for(n / 2);
    spx_accesses open = {0};
    p.type = model->type;
    p.x_type = x ? x->type : p.type;
    p.kernels = spx_find_kernels(&spx_vector_group, p.type, &open.context);
    p.z = z ? spx_open(&open, z, spx_output_access(z, x, y)) : NULL;
    p.x = x ? spx_open(&open, x, SPRAX_READ) : NULL;
    p.y = y ? spx_open(&open, y, SPRAX_READ) : NULL;
    if (open.status == SPRAX_OK) spx_parallel_for(parts, n, run_part, &p);
    SPX_TRY(spx_close(&open));
    return result ? reduce(&p, parts, model->rows.comm, result) : SPRAX_OK;
}

sprax_status spx_scalar_check(sprax_scalar value, sprax_type type)
{
    if (cimagl(value) == 0 || sprax_type_is_complex(type)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "a real vector cannot take a complex factor or value");
}

sprax_status sprax_vector_fill(sprax_scalar value, sprax_vector *x)
{
    if (!x) return spx_fail_null("x");
    SPX_TRY(spx_scalar_check(value, x->type));
    return run((pass){.what = SPX_FILL, .alpha = value}, NULL, NULL, x, NULL);
}

sprax_status sprax_vector_assign(sprax_scalar alpha, const sprax_vector *x, sprax_vector *y)
{
    if (!x || !y) return spx_fail_null(x ? "y" : "x");
    sprax_vector retyped = *x;
    if (sprax_type_is_complex(y->type) || !sprax_type_is_complex(x->type)) retyped.type = y->type;
    SPX_TRY(spx_vectors_agree(&retyped, y));
    SPX_TRY(spx_scalar_check(alpha, y->type));
    return run((pass){.what = SPX_ASSIGN, .alpha = alpha}, x, NULL, y, NULL);
}

sprax_status sprax_vector_add(sprax_scalar alpha, const sprax_vector *x, sprax_scalar beta,
                              sprax_vector *y)
{
    SPX_TRY(spx_vectors_agree(x, y));
    SPX_TRY(spx_scalar_check(alpha, y->type));
    SPX_TRY(spx_scalar_check(beta, y->type));
    return run((pass){.what = SPX_COMBINE, .alpha = alpha, .beta = beta}, x, beta == 0 ? NULL : y,
               y, NULL);
}

sprax_status sprax_vector_multiply(const sprax_vector *x, const sprax_vector *y, sprax_vector *z)
{
    SPX_TRY(spx_vectors_agree(x, y));
    SPX_TRY(spx_vectors_agree(x, z));
    return run((pass){.what = SPX_MULTIPLY}, x, y, z, NULL);
}

sprax_status spx_vector_conjugate(const sprax_vector *x, sprax_vector *y)
{
    return run((pass){.what = SPX_CONJUGATE}, x, NULL, y, NULL);
}

/* A sum ends in a reduction, so only a failure has more to tell the other ranks. */
static sprax_status summed(const sprax_vector *x, sprax_status status)
{
    return status == SPRAX_OK || !x ? status : sprax_comm_agree(x->rows.comm, status);
}

sprax_status sprax_vector_dot(const sprax_vector *x, const sprax_vector *y, sprax_scalar *dot)
{
    sprax_status status = dot ? spx_vectors_agree(x, y) : spx_fail_null("dot");
    if (status == SPRAX_OK) status = run((pass){.what = SPX_DOT}, x, y, NULL, dot);
    return summed(x ? x : y, status);
}

sprax_status spx_vector_norm_from_squares(const sprax_vector *x, long double squares,
                                          long double *norm)
{
    /* Below these sums, squares that underflowed in the vector's precision may matter. */
    const long double least = sprax_type_real(x->type) == SPRAX_FLOAT ? 1e-22L : 1e-270L;
    *norm = sqrtl(squares);
    if (squares >= least && isfinite(squares)) return SPRAX_OK;

    sprax_scalar largest = 0, scaled = 0;
    SPX_TRY(run((pass){.what = SPX_MAXIMUM}, x, NULL, NULL, &largest));
    *norm = creall(largest);
    if (*norm == 0 || !isfinite(*norm)) return SPRAX_OK;
    const long double scale = ldexpl(1, (int)spx_min(-ilogbl(*norm), LDBL_MAX_EXP - 1));
    SPX_TRY(run((pass){.what = SPX_SQUARES, .alpha = scale}, x, NULL, NULL, &scaled));
    *norm = sqrtl(creall(scaled)) / scale;
    return SPRAX_OK;
}

static sprax_status find_norm(const sprax_vector *x, sprax_norm which, long double *norm)
{
    static const spx_action actions[] = {[SPRAX_NORM_2] = SPX_SQUARES,
                                         [SPRAX_NORM_1] = SPX_MAGNITUDES,
                                         [SPRAX_NORM_MAX] = SPX_MAXIMUM};
    if (!x || !norm) return spx_fail_null(x ? "norm" : "x");
    if ((unsigned)which > SPRAX_NORM_MAX)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_norm", (int)which);
    sprax_scalar sum = 0;
    SPX_TRY(run((pass){.what = actions[which], .alpha = 1}, x, NULL, NULL, &sum));
    *norm = creall(sum);
    return which == SPRAX_NORM_2 ? spx_vector_norm_from_squares(x, *norm, norm) : SPRAX_OK;
}

sprax_status sprax_vector_norm(const sprax_vector *x, sprax_norm which, long double *norm)
{
    return summed(x, find_norm(x, which, norm));
}

sprax_status spx_vector_check_finite(const sprax_vector *x, const char *name)
{
    if (spx_array_device(x->array)) { /* the values need come to the host only to name the row */
        long double largest = 0;
        sprax_vector own = *x;
        own.rows = spx_extent_serial(x->rows.local);
        SPX_TRY(sprax_vector_norm(&own, SPRAX_NORM_MAX, &largest));
        if (isfinite(largest)) return SPRAX_OK;
    }
    spx_accesses open = {0};
    const void *values = spx_open(&open, x, SPRAX_READ);
    const int64_t n = spx_vector_length(x);
    const int64_t bad = values ? spx_first_not_finite(x->type, n, values) : n;
    SPX_TRY(spx_close(&open));
    if (bad == n) return SPRAX_OK;
    const int64_t row = bad % x->rows.local;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s is not finite at row %" PRId64 ", column %" PRId64 ", counted from 0",
                      name, spx_global_index(x->rows, row), bad / x->rows.local);
}

sprax_status spx_vector_invert(sprax_vector *x)
{
    spx_accesses open = {0};
    void *values = spx_open(&open, x, SPRAX_WRITE);
    for (int64_t i = 0; values && i < x->rows.local; i++)
        spx_scalar_store(x->type, 1 / creall(spx_scalar_load(x->type, values, i)), values, i);
    return spx_close(&open);
}
