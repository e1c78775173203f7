/* Operations that move a vector's values without arithmetic. */
#include "base/parallel.h"
#include "kernel/vector_kernels.h"
#include "linalg/vector.h"

#include <string.h>

typedef struct {
    const spx_vector_kernels *kernels;
    const int32_t *order;
    bool forward; /* gather or split; otherwise scatter or join */
    const sprax_vector *shape;
    const char *from;
    char *to;
} move;

static void permute_rows(void *data, spx_part part)
{
    const move *job = data;
    const sprax_type type = job->shape->type;
    const int64_t n = part.end - part.begin;
    for (int64_t j = 0; j < job->shape->columns; j++) {
        const int64_t column = j * job->shape->rows.local, own = column + part.begin;
        (job->forward ? job->kernels->gather : job->kernels->scatter)(
            n, job->order + part.begin, spx_element(type, job->from, job->forward ? column : own),
            spx_element(type, job->to, job->forward ? own : column));
    }
}

static inline void interleave_reals_of_size(size_t size, move job, spx_part part)
{
    const int64_t rows = job.shape->rows.local;
    for (int64_t j = 0; j < job.shape->columns; j++)
        for (int64_t i = part.begin; i < part.end; i++)
            for (int half = 0; half < 2; half++) {
                const size_t joined = (size_t)(2 * (j * rows + i) + half) * size;
                const size_t apart = (size_t)((2 * j + half) * rows + i) * size;
                memcpy(job.to + (job.forward ? apart : joined),
                       job.from + (job.forward ? joined : apart), size);
            }
}

static void interleave_rows(void *data, spx_part part)
{
    const move *job = data;
    const size_t size = sprax_type_size(sprax_type_real(job->shape->type));
    if (size == sizeof(double)) /* a constant size makes the copy one instruction */
        interleave_reals_of_size(sizeof(double), *job, part);
    else
        interleave_reals_of_size(size, *job, part);
}

static sprax_status run(spx_loop_body body, move job, const sprax_vector *x, sprax_vector *y)
{
    spx_accesses open = {0};
    job.kernels = spx_kernels(&spx_vector_group, x->type);
    job.to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    job.from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        spx_parallel_for(spx_parts_for(spx_vector_length(job.shape)), job.shape->rows.local, body,
                         &job);
    return spx_close(&open);
}

sprax_status spx_vector_gather(const int32_t *order, const sprax_vector *x, sprax_vector *y)
{
    return run(permute_rows, (move){.order = order, .forward = true, .shape = y}, x, y);
}

sprax_status spx_vector_scatter(const int32_t *order, const sprax_vector *x, sprax_vector *y)
{
    return run(permute_rows, (move){.order = order, .shape = x}, x, y);
}

sprax_status spx_vector_split(const sprax_vector *z, sprax_vector *parts)
{
    return run(interleave_rows, (move){.forward = true, .shape = z}, z, parts);
}

sprax_status spx_vector_join(const sprax_vector *parts, sprax_vector *z)
{
    return run(interleave_rows, (move){.shape = z}, parts, z);
}
