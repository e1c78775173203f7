/* Operations that move a vector's values without arithmetic. */
#include "base/parallel.h"
#include "kernel/vector_kernels.h"
#include "linalg/vector.h"

#include <string.h>

typedef struct {
    const spx_vector_kernels *kernels;
    const int32_t *order;
    bool forward; /* gather; otherwise scatter */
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

static sprax_status permute(move job, const sprax_vector *x, sprax_vector *y)
{
    spx_accesses open = {0};
    job.kernels = spx_kernels(&spx_vector_group, x->type);
    job.to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    job.from = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        spx_parallel_for(spx_parts_for(spx_vector_length(job.shape)), job.shape->rows.local,
                         permute_rows, &job);
    return spx_close(&open);
}

sprax_status spx_vector_gather(const int32_t *order, const sprax_vector *x, sprax_vector *y)
{
    return permute((move){.order = order, .forward = true, .shape = y}, x, y);
}

sprax_status spx_vector_scatter(const int32_t *order, const sprax_vector *x, sprax_vector *y)
{
    return permute((move){.order = order, .shape = x}, x, y);
}

typedef struct {
    size_t size;
    int64_t rows, columns;
    bool to_columns;
    const char *from;
    char *to;
} reordering;

static inline void reorder_of_size(size_t size, reordering job, spx_part part)
{
    enum { TILE = 64 }; /* rows, which stay in cache while each column passes */
    const int64_t from_step = job.to_columns ? job.columns : 1;
    const int64_t to_step = job.to_columns ? 1 : job.columns;
    for (int64_t first = part.begin; first < part.end; first += TILE)
        for (int64_t j = 0; j < job.columns; j++) {
            const char *from = job.from + (job.to_columns ? j : j * job.rows) * size;
            char *to = job.to + (job.to_columns ? j * job.rows : j) * size;
            for (int64_t i = first, end = spx_min(first + TILE, part.end); i < end; i++)
                memcpy(to + i * to_step * size, from + i * from_step * size, size);
        }
}

/* A constant size makes each copy one instruction. */
static void reorder_rows(void *data, spx_part part)
{
    const reordering *job = data;
    if (job->size == sizeof(float))
        reorder_of_size(sizeof(float), *job, part);
    else if (job->size == sizeof(double))
        reorder_of_size(sizeof(double), *job, part);
    else
        reorder_of_size(job->size, *job, part);
}

void spx_values_reorder(size_t size, int64_t rows, int64_t columns, sprax_order order,
                        const void *from, void *to)
{
    spx_parallel_for(spx_parts_for(rows * columns), rows, reorder_rows,
                     &(reordering){size, rows, columns, order == SPRAX_COLUMN_MAJOR, from, to});
}

/* A complex column is two real ones in row-major order. */
static sprax_status reorder_parts(const sprax_vector *z, sprax_order order, const sprax_vector *x,
                                  sprax_vector *y)
{
    spx_accesses open = {0};
    void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    for (int64_t k = 0; open.status == SPRAX_OK && k < spx_vector_length(z); k += z->rows.local)
        spx_values_reorder(sprax_type_size(z->type) / 2, z->rows.local, 2, order,
                           spx_element(z->type, from, k), spx_element(z->type, to, k));
    return spx_close(&open);
}

sprax_status spx_vector_split(const sprax_vector *z, sprax_vector *parts)
{
    return reorder_parts(z, SPRAX_COLUMN_MAJOR, z, parts);
}

sprax_status spx_vector_join(const sprax_vector *parts, sprax_vector *z)
{
    return reorder_parts(z, SPRAX_ROW_MAJOR, parts, z);
}
