/* Products with a matrix or an operator. */
#include "base/parallel.h"
#include "base/status.h"
#include "comm/alike.h"
#include "kernel/vector_kernels.h"
#include "linalg/device.h"
#include "linalg/ranks/shared.h"

#include <inttypes.h>

sprax_status spx_matrix_check_op(const sprax_matrix *a, sprax_transpose op)
{
    const sprax_operator *own = &a->free_form;
    if ((unsigned)op > SPRAX_ADJOINT)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_transpose", (int)op);
    if (op == SPRAX_NO_TRANSPOSE || !own->apply || own->can_transpose || own->is_hermitian)
        return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "this needs products with the transpose or adjoint, which "
                                         "the operator does not provide");
}

static sprax_status check_operand(const sprax_matrix *a, const sprax_vector *x, const char *name,
                                  spx_extent rows)
{
    if (!x) return spx_fail_null(name);
    if (x->rows.global != rows.global)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "%s has %" PRId64 " rows, but the %" PRId64 " x %" PRId64
                          " matrix needs %" PRId64,
                          name, x->rows.global, a->rows.global, a->cols.global, rows.global);
    if (spx_extent_is_shared(x->rows) && spx_extent_is_shared(rows) && x->rows.comm != rows.comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s is on another communicator than the matrix", name);
    if (!spx_extents_match(x->rows, rows))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "%s is not distributed as the matrix needs (%s beside %s): use "
                          "sprax_vector_redistribute",
                          name, spx_extent_kind(x->rows), spx_extent_kind(rows));
    if (x->type == a->type || x->type == sprax_type_complex(a->type)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "%s holds %s, but the matrix holds %s", name,
                      sprax_type_name(x->type), sprax_type_name(a->type));
}

sprax_status spx_matrix_check_operands(const sprax_matrix *a, sprax_transpose op,
                                       const sprax_vector *in, const char *in_name,
                                       const sprax_vector *out, const char *out_name)
{
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    SPX_TRY(spx_matrix_check_op(a, op));
    SPX_TRY(check_operand(a, out, out_name, plain ? a->rows : a->cols));
    SPX_TRY(check_operand(a, in, in_name, plain ? a->cols : a->rows));
    if (in->type != out->type)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s holds %s, but %s holds %s", in_name,
                          sprax_type_name(in->type), out_name, sprax_type_name(out->type));
    if (in->columns != out->columns)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s has %" PRId64 " columns, but %s has %" PRId64,
                          in_name, in->columns, out_name, out->columns);
    if (spx_vectors_overlap(in, out))
        return sprax_fail(SPRAX_ERROR_INPUT, "%s and %s overlap in memory", in_name, out_name);
    return SPRAX_OK;
}

/* A Hermitian operator needs no transposed product of its own: A^T x = conj(A conj(x)). */
static sprax_status apply_operator(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                   sprax_vector *y)
{
    const sprax_operator *own = &a->free_form;
    if (op == SPRAX_NO_TRANSPOSE || own->can_transpose) return own->apply(own->data, op, x, y);
    SPX_TRY(spx_matrix_check_op(a, op));
    if (op == SPRAX_ADJOINT || !sprax_type_is_complex(a->type))
        return own->apply(own->data, SPRAX_NO_TRANSPOSE, x, y);

    sprax_vector *conjugated = NULL;
    sprax_status status = spx_vector_like(x, &conjugated);
    if (status == SPRAX_OK) status = spx_vector_conjugate(x, conjugated);
    if (status == SPRAX_OK) status = own->apply(own->data, SPRAX_NO_TRANSPOSE, conjugated, y);
    if (status == SPRAX_OK) status = spx_vector_conjugate(y, y);
    sprax_vector_destroy(&conjugated);
    return status;
}

sprax_status spx_matrix_multiply(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 sprax_vector *y)
{
    if (a->shared) return spx_shared_multiply(a, op, x, y);
    const spx_device_storage *resident = NULL;
    if (a->device) SPX_TRY(spx_matrix_resident(a, op, &resident));
    if (a->free_form.apply || resident) {
        for (int64_t j = 0; j < x->columns; j++) {
            sprax_vector in = spx_vector_columns(x, j, 1), out = spx_vector_columns(y, j, 1);
            SPX_TRY(resident ? spx_update_on(a->device, a, op, &in,
                                             &(spx_vector_update){{.alpha = {1, NULL}}, .z = &out})
                             : apply_operator(a, op, &in, &out));
        }
        return SPRAX_OK;
    }
    spx_storage *storage = NULL;
    spx_accesses open = {0};
    SPX_TRY(spx_matrix_storage(a, op, x->columns, &storage));
    void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK && spx_vector_length(y) > 0)
        open.status = spx_storage_multiply(storage, x->columns, from, to);
    return spx_close(&open);
}

sprax_status spx_matrix_work_product(const sprax_matrix *a, sprax_transpose op,
                                     const sprax_vector *x, const sprax_vector **ax)
{
    sprax_vector **own = (sprax_vector **)&a->product[op];
    if (!*own) SPX_TRY(spx_matrix_output(a, op, own));
    *ax = *own;
    return spx_matrix_multiply(a, op, x, *own);
}

typedef struct {
    spx_row_sink sink;
    void *data;
    sprax_type type;
    const void *ax;
} handing;

static void hand_over(void *data, spx_part part)
{
    enum { CHUNK = 1024 };
    const handing *job = data;
    for (int64_t i = part.begin; i < part.end; i += CHUNK)
        job->sink(job->data, part.index, i, spx_min(i + CHUNK, part.end),
                  spx_element(job->type, job->ax, i));
}

static sprax_status stream_whole(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 spx_row_sink sink, void *data)
{
    const sprax_vector *ax = NULL;
    SPX_TRY(spx_matrix_work_product(a, op, x, &ax));
    spx_accesses open = {0};
    const int64_t rows = (op == SPRAX_NO_TRANSPOSE ? a->rows : a->cols).local;
    handing job = {sink, data, a->type, spx_open(&open, ax, SPRAX_READ)};
    if (open.status == SPRAX_OK) spx_parallel_for(spx_parts_for(rows), rows, hand_over, &job);
    return spx_close(&open);
}

static sprax_status stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                           void *y, spx_row_sink sink, void *data)
{
    if (spx_matrix_has_border(a) && !a->device) return spx_shared_stream(a, op, x, y, sink, data);
    if (a->free_form.apply || a->device || a->shared) return stream_whole(a, op, x, sink, data);
    spx_storage *storage = NULL;
    spx_accesses open = {0};
    SPX_TRY(spx_matrix_storage(a, op, 1, &storage));
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = spx_storage_stream(storage, from, y, sink, data);
    return spx_close(&open);
}

sprax_status spx_matrix_stream(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                               void *y, spx_row_sink sink, void *data)
{
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = stream(a, op, x, y, sink, data);
    spx_matrix_leave(a, outer);
    return status;
}

/* z = alpha op(A) x + beta y as a sink, and the sum of z's squares. */
typedef struct {
    const spx_vector_kernels *kernels;
    sprax_type type;
    sprax_scalar alpha, beta; /* room for a value of any type */
    const void *y;
    void *z;
    long double *squares; /* by part, or NULL */
} combination;

static void combine_rows(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const combination *c = data;
    void *z = spx_element(c->type, c->z, begin);
    c->kernels->combine(end - begin, &c->alpha, ax, &c->beta,
                        c->y ? spx_element(c->type, c->y, begin) : NULL, z);
    if (c->squares) c->squares[part] += c->kernels->sum_squares(end - begin, 1, z);
}

static sprax_status combine_on_device(const sprax_matrix *a, sprax_transpose op,
                                      const sprax_vector *x, const spx_vector_update *update,
                                      long double *squares)
{
    sprax_scalar sum = 0;
    SPX_TRY(spx_update_on(a->device, a, op, x, update));
    if (!squares) return SPRAX_OK;
    SPX_TRY(spx_operation_run_on(
        a->device, &(spx_operation){SPX_SQUARES, 1, .model = update->z, .x = update->z}, &sum));
    *squares = (long double)sum;
    return SPRAX_OK;
}

/* For one column of A's own type. */
static sprax_status combine(const sprax_matrix *a, sprax_transpose op, sprax_scalar alpha,
                            const sprax_vector *x, sprax_scalar beta, const sprax_vector *y,
                            sprax_vector *z, long double *squares)
{
    if (a->device && z->rows.local > 0) {
        const spx_vector_update update = {
            {.alpha = {alpha, NULL}, .beta = {beta, NULL}}, .y = beta == 0 ? NULL : y, .z = z};
        return combine_on_device(a, op, x, &update, squares);
    }
    combination c = {.kernels = spx_kernels(&spx_vector_group, a->type), .type = a->type};
    spx_scalar_store(a->type, alpha, &c.alpha, 0);
    spx_scalar_store(a->type, beta, &c.beta, 0);
    spx_accesses open = {0};
    c.squares = squares;
    c.z = spx_open(&open, z, beta != 0 && y->array == z->array ? SPRAX_WRITE : SPRAX_WRITE_ONLY);
    c.y = beta == 0 ? NULL : spx_open(&open, y, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = spx_matrix_stream(a, op, x, NULL, combine_rows, &c);
    return spx_close(&open);
}

sprax_status spx_matrix_residual(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                 const sprax_vector *b, sprax_vector *r, long double *norm)
{
    if (!norm) return combine(a, op, -1, x, 1, b, r, NULL);
    long double squares[SPX_MAX_THREADS] = {0};
    SPX_TRY(combine(a, op, -1, x, 1, b, r, squares));
    for (int part = 1; part < SPX_MAX_THREADS; part++) squares[0] += squares[part];
    SPX_TRY(spx_comm_reduce(r->rows.comm, SPRAX_SUM, 1, squares));
    return spx_vector_norm_from_squares(r, squares[0], norm);
}

static sprax_status multiply_pairs(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                                   sprax_vector *y)
{
    spx_accesses open = {0};
    void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = spx_matrix_multiply_row_major(a, op, 2, from, to);
    return spx_close(&open);
}

/* A real matrix multiplies the real and imaginary parts as two columns. */
static sprax_status multiply_complex(const sprax_matrix *a, sprax_transpose op,
                                     const sprax_vector *x, sprax_vector *y)
{
    if (x->columns == 1 && !a->rows.map) return multiply_pairs(a, op, x, y);
    sprax_vector *in = NULL, *out = NULL;
    sprax_status status = spx_vector_allocate(a->type, x->rows, 2 * x->columns, &in);
    if (status == SPRAX_OK) status = spx_vector_allocate(a->type, y->rows, 2 * y->columns, &out);
    if (status == SPRAX_OK) status = spx_vector_split(x, in);
    if (status == SPRAX_OK) status = spx_matrix_multiply(a, op, in, out);
    if (status == SPRAX_OK) status = spx_vector_join(out, y);
    sprax_vector_destroy(&in);
    sprax_vector_destroy(&out);
    return status;
}

static sprax_status apply(const sprax_matrix *a, sprax_transpose op, sprax_scalar alpha,
                          const sprax_vector *x, sprax_scalar beta, sprax_vector *y)
{
    const bool own_type = x->type == a->type;
    if (alpha == 1 && beta == 0)
        return own_type ? spx_matrix_multiply(a, op, x, y) : multiply_complex(a, op, x, y);
    if (own_type && x->columns == 1) return combine(a, op, alpha, x, beta, y, y, NULL);

    sprax_vector *ax = NULL;
    sprax_status status = spx_vector_like(y, &ax);
    if (status == SPRAX_OK)
        status = own_type ? spx_matrix_multiply(a, op, x, ax) : multiply_complex(a, op, x, ax);
    if (status == SPRAX_OK) status = sprax_vector_add(alpha, ax, beta, y);
    sprax_vector_destroy(&ax);
    return status;
}

sprax_status sprax_matrix_apply(const sprax_matrix *a, sprax_transpose op, sprax_scalar alpha,
                                const sprax_vector *x, sprax_scalar beta, sprax_vector *y)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_begin(a);
    sprax_status status = spx_matrix_check_operands(a, op, x, "x", y, "y");
    if (status == SPRAX_OK) status = spx_scalar_check(alpha, y->type);
    if (status == SPRAX_OK) status = spx_scalar_check(beta, y->type);
    if (status == SPRAX_OK) status = apply(a, op, alpha, x, beta, y);
    return spx_matrix_end(a, outer, status);
}

sprax_status sprax_matrix_multiply(const sprax_matrix *a, const sprax_vector *x, sprax_vector *y)
{
    return sprax_matrix_apply(a, SPRAX_NO_TRANSPOSE, 1, x, 0, y);
}

/* to = A from + c x, in one pass where that is possible. */
static sprax_status horner_step(const sprax_matrix *a, const sprax_vector *from, sprax_scalar c,
                                const sprax_vector *x, sprax_vector *to)
{
    SPX_TRY(spx_poll_interrupt());
    if (x->type == a->type && x->columns == 1)
        return combine(a, SPRAX_NO_TRANSPOSE, 1, from, c, x, to, NULL);
    SPX_TRY(apply(a, SPRAX_NO_TRANSPOSE, 1, from, 0, to));
    return sprax_vector_add(c, x, 1, to);
}

static sprax_status polynomial(const sprax_matrix *a, const sprax_scalar *c, int count,
                               const sprax_vector *x, sprax_vector *y)
{
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "a polynomial needs a square matrix");
    if (!spx_extents_match(a->rows, a->cols))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a polynomial needs one distribution for rows and columns");
    if (!c && count > 0) return spx_fail_null("c");
    if (count < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the number of coefficients is negative");
    SPX_TRY(spx_matrix_check_operands(a, SPRAX_NO_TRANSPOSE, x, "x", y, "y"));
    for (int k = 0; k < count; k++) SPX_TRY(spx_scalar_check(c[k], y->type));
    SPX_TRY(spx_ranks_check_alike(spx_matrix_comm(a), count, "the number of coefficients"));
    if (count == 0) return sprax_vector_fill(0, y);

    sprax_vector *sum[2] = {y, NULL}; /* the sum down to c[k] is in sum[k % 2] */
    sprax_status status = spx_vector_like(y, &sum[1]);
    if (status == SPRAX_OK) status = sprax_vector_assign(c[count - 1], x, sum[(count - 1) % 2]);
    for (int k = count - 2; k >= 0 && status == SPRAX_OK; k--)
        status = horner_step(a, sum[(k + 1) % 2], c[k], x, sum[k % 2]);
    sprax_vector_destroy(&sum[1]);
    return status;
}

sprax_status sprax_matrix_polynomial(const sprax_matrix *a, const sprax_scalar *c, int count,
                                     const sprax_vector *x, sprax_vector *y)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_begin(a);
    return spx_matrix_end(a, outer, polynomial(a, c, count, x, y));
}
