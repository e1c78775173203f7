/* Block Jacobi: M is A's diagonal blocks. Their inverses are formed, in double precision, and kept
 * as a sparse matrix, so that applying M^-1 is a product like any other. */
#include "base/memory.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "base/text.h"
#include "format/block_shape.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/dense_kernels.h"
#include "solve/preconditioner.h"

#include <float.h>
#include <string.h>

typedef struct {
    const sprax_csr *a;
    sprax_csr inverse;
    int64_t size, first_block;
    sprax_type inner;
    const spx_dense_kernels *dense;
    const spx_vector_kernels *outer_vector;
    char *work;                        /* size + 1 rows of `size` values a part */
    int64_t singular[SPX_MAX_THREADS]; /* 1 more than the first row of a part's first such block */
} inversion;

/* Writes the block's transpose, with each of A's rows scaled to a largest entry near 1. */
static void gather_block(const inversion *job, int64_t first, int64_t n, void *block,
                         long double *scale)
{
    const sprax_csr *a = job->a;
    memset(block, 0, (size_t)(n * n) * sprax_type_size(job->inner));
    for (int64_t i = 0; i < n; i++) {
        int64_t begin = a->start[first + i], end = a->start[first + i + 1];
        while (begin < end && a->col[begin] < first) begin++;
        while (begin < end && a->col[end - 1] >= first + n) end--;
        scale[i] =
            1 / job->outer_vector->largest(end - begin, spx_element(a->type, a->value, begin));
        for (int64_t k = begin; k < end; k++)
            spx_scalar_store(job->inner, scale[i] * spx_scalar_load(a->type, a->value, k), block,
                             i * n + a->col[k] - first);
    }
}

static bool invert_block(const inversion *job, int64_t first, char *block)
{
    const int64_t n = spx_min(job->size, job->a->rows - first);
    const sprax_csr *inverse = &job->inverse;
    void *row = spx_element(job->inner, block, n * n);
    long double scale[SPX_DENSE_UNPOLLED];
    int32_t swap[SPX_DENSE_UNPOLLED];
    double ratio;
    gather_block(job, first, n, block, scale);
    job->dense->lu(n, block, swap, &ratio);
    if (!(ratio > DBL_EPSILON)) return false;
    for (int64_t i = 0; i < n; i++) {
        const int64_t at = inverse->start[first + i] = first * job->size + i * n;
        memset(row, 0, (size_t)n * sprax_type_size(job->inner));
        spx_scalar_store(job->inner, 1, row, i);
        job->dense->lu_solve(n, block, swap, false, row);
        for (int64_t j = 0; j < n; j++) {
            inverse->col[at + j] = (int32_t)(first + j);
            spx_scalar_store(inverse->type, scale[j] * spx_scalar_load(job->inner, row, j),
                             inverse->value, at + j);
        }
    }
    return true;
}

static void invert_part(void *data, spx_part part)
{
    inversion *job = data;
    char *block = spx_element(job->inner, job->work, part.index * job->size * (job->size + 1));
    for (int64_t b = part.begin; b < part.end && !job->singular[part.index]; b++) {
        const int64_t first = (job->first_block + b) * job->size;
        if (!invert_block(job, first, block)) job->singular[part.index] = first + 1;
    }
}

static sprax_status invert(inversion *job, int parts, const int32_t *names)
{
    const int64_t blocks = (job->a->rows + job->size - 1) / job->size;
    const int64_t between_polls = parts * spx_max(1, (1 << 20) / (job->size * job->size * 4));
    if (!job->work) return SPRAX_ERROR_MEMORY;
    for (; job->first_block < blocks; job->first_block += between_polls) {
        SPX_TRY(spx_poll_interrupt());
        spx_parallel_for(parts, spx_min(between_polls, blocks - job->first_block), invert_part,
                         job);
        for (int part = 0; part < parts; part++) {
            const int64_t row = job->singular[part] - 1;
            if (row >= 0)
                return sprax_fail(SPRAX_ERROR_NUMERIC,
                                  "block-jacobi: the block that holds row %lld is singular",
                                  (long long)(names ? names[row] : row));
        }
    }
    return SPRAX_OK;
}

static int natural_size(const sprax_csr *a)
{
    const int size = spx_square_block_shape_of(a).rows;
    return size > 1 ? size : 4;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    const sprax_csr *a = spx_matrix_csr(problem->a);
    if (a->rows != a->cols)
        return sprax_fail(SPRAX_ERROR_INPUT, "block-jacobi needs a square matrix");
    int64_t size = spx_option_integer(problem->options, SPX_OPTION_JACOBI_BLOCK, 0);
    if (size == 0) size = natural_size(a);
    const sprax_type inner = spx_type_with_precision(a->type, SPRAX_DOUBLE);
    const int64_t last = a->rows % size, entries = (a->rows - last) * size + last * last;
    const int parts = spx_parts_for(entries);
    inversion job = {.a = a,
                     .size = size,
                     .inner = inner,
                     .dense = spx_kernels(&spx_dense_group, inner),
                     .outer_vector = spx_kernels(&spx_vector_group, a->type)};
    SPX_TRY(spx_csr_allocate(a->type, a->rows, a->cols, entries, &job.inverse));
    job.work = spx_alloc(parts * size * (size + 1), sprax_type_size(inner));
    sprax_matrix *m = NULL;
    sprax_status status = invert(&job, parts, problem->order);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&job.inverse, spx_options_default(), &m);
    spx_csr_free(&job.inverse);
    spx_free(job.work);
    *self = m;
    return status;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    return sprax_matrix_apply(self, op, 1, r, 0, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const sprax_csr *inverse = spx_matrix_csr(self);
    spx_format(line, size, "inverses of diagonal blocks of order %d",
               inverse->rows ? (int)inverse->start[1] : 0);
}

static void destroy(void *self)
{
    sprax_matrix *m = self;
    sprax_matrix_destroy(&m);
}

const sprax_preconditioner spx_block_jacobi = {.name = "block-jacobi",
                                               .create = create,
                                               .apply = apply,
                                               .describe = describe,
                                               .destroy = destroy};
