#include "solve/driver/null_space.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/ranks/rows.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

/* Modified Gram-Schmidt. */
static sprax_status along_columns(const sprax_vector *basis, const sprax_vector *x,
                                  sprax_vector *from, long double *norm)
{
    *norm = 0;
    for (int64_t j = 0; j < basis->columns; j++) {
        const sprax_vector q = spx_vector_columns(basis, j, 1);
        sprax_scalar along = 0;
        SPX_TRY(sprax_vector_dot(&q, x, &along));
        if (from) SPX_TRY(sprax_vector_add(-along, &q, 1, from));
        *norm = hypotl(*norm, cabsl(along));
    }
    return SPRAX_OK;
}

typedef struct {
    sprax_scalar sum;
    int64_t rows;
} part_total;

static long double norm_of_means(int64_t count, const part_total *total)
{
    long double norm = 0;
    for (int64_t p = 0; p < count; p++)
        norm = hypotl(norm, cabsl(total[p].sum) / sqrtl((long double)total[p].rows));
    return norm;
}

/* Replaces this rank's totals by those of all ranks. */
static sprax_status share_totals(const spx_exchange *plan, part_total *total, long double *norm)
{
    const int64_t count = plan->owners->local;
    part_total *kept = spx_alloc_zeroed(count + plan->sends, sizeof *kept);
    if (!kept) return SPRAX_ERROR_MEMORY;
    part_total *arrived = kept + count;
    sprax_status status = spx_exchange_return(plan, sizeof *total, total, arrived);
    for (int64_t k = 0; status == SPRAX_OK && k < plan->sends; k++) {
        kept[plan->sent[k]].sum += arrived[k].sum;
        kept[plan->sent[k]].rows += arrived[k].rows;
    }
    if (status == SPRAX_OK) status = spx_exchange_fetch(plan, sizeof *total, kept, total);
    const long double own = norm_of_means(count, kept);
    spx_free(kept);
    long double unit = own; /* keeps the squares in range */
    SPX_TRY(status);
    SPX_TRY(spx_comm_reduce(plan->owners->comm, SPRAX_MAX, 1, &unit));
    long double squares = unit > 0 ? own / unit * (own / unit) : 0;
    SPX_TRY(spx_comm_reduce(plan->owners->comm, SPRAX_SUM, 1, &squares));
    *norm = unit * sqrtl(squares);
    return SPRAX_OK;
}

static sprax_status along_parts(const spx_floating *parts, const sprax_vector *x,
                                sprax_vector *from, long double *norm)
{
    const int32_t *part = parts->part;
    part_total *total = spx_alloc_zeroed(parts->count, sizeof *total);
    if (!total) return SPRAX_ERROR_MEMORY;
    spx_accesses open = {0};
    void *values = spx_open(&open, x, from ? SPRAX_WRITE : SPRAX_READ);
    for (int64_t i = 0; values && i < x->rows.local; i++) {
        if (part[i] < 0) continue;
        total[part[i]].sum += spx_scalar_load(x->type, values, i);
        total[part[i]].rows++;
    }
    *norm = norm_of_means(parts->count, total);
    if (open.status == SPRAX_OK && parts->plan)
        open.status = share_totals(parts->plan, total, norm);
    for (int64_t i = 0; open.status == SPRAX_OK && from && i < x->rows.local; i++) {
        if (part[i] < 0) continue;
        const sprax_scalar mean = total[part[i]].sum / (long double)total[part[i]].rows;
        spx_scalar_store(x->type, spx_scalar_load(x->type, values, i) - mean, values, i);
    }
    spx_free(total);
    return spx_close(&open);
}

/* `from`, where not NULL, is x itself and loses the components. */
static sprax_status components(const spx_null_space *space, const sprax_vector *x,
                               sprax_vector *from, long double *norm)
{
    return space->basis ? along_columns(space->basis, x, from, norm)
                        : along_parts(&space->parts, x, from, norm);
}

sprax_status spx_null_space_remove(const spx_null_space *space, sprax_vector *x,
                                   long double *removed)
{
    long double again = 0;
    /* Twice where the amount is asked for, which is when it may be large against what remains. */
    if (removed) SPX_TRY(components(space, x, x, removed));
    return components(space, x, x, &again);
}

sprax_status spx_null_space_share(const spx_null_space *space, const sprax_vector *x,
                                  long double *norm)
{
    return components(space, x, NULL, norm);
}

static sprax_status orthonormalise(sprax_vector *basis)
{
    for (int64_t j = 0; j < basis->columns; j++) {
        sprax_vector earlier = spx_vector_columns(basis, 0, j);
        sprax_vector q = spx_vector_columns(basis, j, 1);
        long double removed = 0, left = 0;
        SPX_TRY(spx_null_space_remove(&(spx_null_space){.basis = &earlier}, &q, &removed));
        SPX_TRY(sprax_vector_norm(&q, SPRAX_NORM_2, &left));
        if (left <= sqrt(spx_type_epsilon(q.type)) * removed)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "column %" PRId64 " of the null space is zero, or depends on those "
                              "before it",
                              j);
        SPX_TRY(sprax_vector_assign(1 / left, &q, &q));
    }
    return SPRAX_OK;
}

static sprax_status allocate(const sprax_matrix *a, spx_null_space **space)
{
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "a null space needs a square matrix");
    *space = spx_alloc_zeroed(1, sizeof **space);
    return *space ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status take_columns(const sprax_matrix *a, const sprax_vector *columns,
                                 spx_null_space *space)
{
    space->dimension = columns ? columns->columns : a->rows.global > 0;
    SPX_TRY(spx_vector_allocate(a->type, a->rows, space->dimension, &space->basis));
    sprax_vector *placed = NULL;
    sprax_status status =
        columns ? spx_vector_onto(columns, a->rows, &placed) : sprax_vector_fill(1, space->basis);
    if (placed) status = sprax_vector_assign(1, placed, space->basis);
    sprax_vector_destroy(&placed);
    SPX_TRY(status);
    return orthonormalise(space->basis);
}

sprax_status spx_null_space_create(const sprax_matrix *a, const sprax_vector *columns,
                                   spx_null_space **space)
{
    SPX_TRY(allocate(a, space));
    const sprax_status status = take_columns(a, columns, *space);
    if (status != SPRAX_OK) spx_null_space_destroy(space);
    return status;
}

sprax_status spx_null_space_of_parts(const sprax_matrix *a, spx_null_space **space)
{
    if (!spx_local_csr(a))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a piecewise null space is found from entries, and an operator has none");
    SPX_TRY(allocate(a, space));
    const sprax_status status = spx_floating_find(a, &(*space)->parts);
    (*space)->dimension = (*space)->parts.all;
    if (status != SPRAX_OK) spx_null_space_destroy(space);
    return status;
}

void spx_null_space_destroy(spx_null_space **space)
{
    if (!*space) return;
    sprax_vector_destroy(&(*space)->basis);
    spx_floating_free(&(*space)->parts);
    spx_free(*space);
    *space = NULL;
}
