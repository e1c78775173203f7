/* Block Jacobi: M is A's diagonal blocks. Their inverses are formed and kept
 * as a sparse matrix, so that applying M^-1 is a product like any other. */
#include "base/options.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "base/text.h"
#include "format/block_shape.h"
#include "solve/incomplete/inversion_kernels.h"
#include "solve/preconditioner.h"

typedef struct {
    const spx_inversion_kernels *kernels;
    const sprax_csr *a;
    sprax_csr inverse;
    int64_t size, first_block;
    int64_t singular[SPX_MAX_THREADS]; /* the first row of a part's first such block, or -1 */
} inversion;

static void invert_part(void *data, spx_part part)
{
    inversion *job = data;
    job->singular[part.index] =
        job->kernels->invert(job->a, (int)job->size, job->first_block + part.begin,
                             job->first_block + part.end, &job->inverse);
}

static sprax_status invert(inversion *job, int parts, const int32_t *names)
{
    const int64_t blocks = (job->a->rows + job->size - 1) / job->size;
    const int64_t between_polls = parts * spx_max(1, (1 << 20) / (job->size * job->size * 4));
    for (; job->first_block < blocks; job->first_block += between_polls) {
        SPX_TRY(spx_poll_interrupt());
        spx_parallel_for(parts, spx_min(between_polls, blocks - job->first_block), invert_part,
                         job);
        for (int part = 0; part < parts; part++) {
            const int64_t row = job->singular[part];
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
    const int64_t last = a->rows % size, entries = (a->rows - last) * size + last * last;
    const int parts = spx_parts_for(entries);
    inversion job = {.kernels = spx_kernels(&spx_inversion_group, a->type), .a = a, .size = size};
    SPX_TRY(spx_csr_allocate(a->type, a->rows, a->cols, entries, &job.inverse));
    sprax_matrix *m = NULL;
    sprax_status status = invert(&job, parts, problem->order);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&job.inverse, spx_options_default(), &m);
    spx_csr_free(&job.inverse);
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
