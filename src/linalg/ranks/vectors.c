/* Vectors whose rows are shared among ranks: making them, and moving their values. */
#include "base/memory.h"
#include "base/status.h"
#include "comm/alike.h"
#include "comm/distribution.h"
#include "kernel/vector_kernels.h"
#include "linalg/ranks/border_kernels.h"
#include "linalg/ranks/rows.h"

#include <inttypes.h>

static sprax_status made(const sprax_comm *comm, sprax_status status, sprax_vector **x)
{
    status = spx_collective_end(comm, status);
    if (status != SPRAX_OK) sprax_vector_destroy(x);
    return status;
}

static sprax_status from_local(sprax_type type, const sprax_distribution *rows, int64_t columns,
                               const void *values, sprax_ownership how, sprax_vector **x)
{
    if (!x) return spx_fail_null("x");
    SPX_TRY(values ? sprax_vector_from_array(type, rows->local, columns, values, how, x)
                   : sprax_vector_create(type, rows->local, columns, x));
    (*x)->rows = spx_extent_of(sprax_distribution_retain(rows));
    SPX_TRY(spx_ranks_check_alike(rows->comm, type, "the vector's type"));
    return spx_ranks_check_alike(rows->comm, columns, "the vector's columns");
}

sprax_status sprax_vector_from_local(sprax_type type, const sprax_distribution *rows,
                                     int64_t columns, const void *values, sprax_ownership how,
                                     sprax_vector **x)
{
    if (x) *x = NULL;
    if (!rows) return spx_fail_null("rows");
    spx_collective_begin(rows->comm);
    return made(rows->comm, from_local(type, rows, columns, values, how, x), x);
}

const sprax_distribution *sprax_vector_distribution(const sprax_vector *x)
{
    return x->rows.map;
}

sprax_status spx_distribution_or_replicated(const sprax_comm *comm, const sprax_distribution *d,
                                            int64_t n, sprax_distribution **either)
{
    if (!d) return sprax_distribution_replicated(comm, n, either);
    if (d->comm != comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the distributions are on different communicators");
    if (d->global != n)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "there are %" PRId64 " rows, but the distribution has %" PRId64, n,
                          d->global);
    *either = sprax_distribution_retain(d);
    return SPRAX_OK;
}

/* Nothing is added unless every rank can add. */
static sprax_status add_rows(const sprax_comm *comm, const spx_placed_rows *own, sprax_vector *x)
{
    spx_accesses open = {0};
    void *values = spx_open(&open, x, SPRAX_WRITE);
    if (open.status == SPRAX_OK) open.status = spx_comm_check(comm);
    const spx_border_kernels *kernels = spx_kernels(&spx_border_group, x->type);
    if (open.status == SPRAX_OK) kernels->add_runs(own->rows, own->start, own->value, values);
    return spx_close(&open);
}

static sprax_status add_entries(const sprax_distribution *d, int64_t count, const int64_t *rows,
                                const void *values, int64_t column, sprax_vector *x)
{
    SPX_TRY(spx_indices_check(x->rows.global, count, rows));
    if (!values && count > 0) return spx_fail_null("values");
    if (column < 0 || column >= x->columns)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "there is no column %" PRId64 " among %" PRId64 ", counted from 0",
                          column, x->columns);
    SPX_TRY(spx_ranks_check_alike(d->comm, column, "the column"));
    int64_t *places = spx_duplicate(rows, count, sizeof *places);
    spx_placed_rows own = {0};
    sprax_vector target = spx_vector_columns(x, column, 1);
    sprax_status status = places ? spx_indices_to_places(d, count, places) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK)
        status = spx_triplets_deliver(
            &(spx_triplets){x->type, count, places, {places, SPRAX_INT64}, values}, d, &own);
    if (status == SPRAX_OK) status = add_rows(d->comm, &own, &target);
    spx_placed_rows_free(&own);
    spx_free(places);
    return status;
}

sprax_status sprax_vector_add_entries(int64_t count, const int64_t *rows, const void *values,
                                      int64_t column, sprax_vector *x)
{
    if (!x) return spx_fail_null("x");
    const sprax_comm *comm = x->rows.map ? x->rows.map->comm : sprax_comm_self();
    sprax_distribution *d = NULL;
    spx_collective_begin(comm);
    sprax_status status = spx_distribution_or_replicated(comm, x->rows.map, x->rows.global, &d);
    if (status == SPRAX_OK) status = add_entries(d, count, rows, values, column, x);
    sprax_distribution_destroy(&d);
    return spx_collective_end(comm, status);
}

sprax_status spx_vector_move(const spx_move *move, spx_direction way, const sprax_vector *x,
                             sprax_vector *y)
{
    spx_accesses open = {0};
    void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    for (int64_t j = 0; j < x->columns && open.status == SPRAX_OK; j++)
        open.status = spx_move_items(move, way, sprax_type_size(x->type),
                                     from ? spx_element(x->type, from, j * x->rows.local) : NULL,
                                     to ? spx_element(x->type, to, j * y->rows.local) : NULL);
    return spx_close(&open);
}

sprax_status sprax_vector_redistribute(const sprax_vector *x, const sprax_distribution *rows,
                                       sprax_vector **y)
{
    if (y) *y = NULL;
    if (!x) return rows ? sprax_comm_agree(rows->comm, spx_fail_null("x")) : spx_fail_null("x");
    const sprax_comm *comm = x->rows.map ? x->rows.map->comm
                             : rows      ? rows->comm
                                         : sprax_comm_self();
    const int64_t n = x->rows.global;
    sprax_distribution *from = NULL, *to = NULL;
    spx_move *move = NULL;
    spx_collective_begin(comm);
    sprax_status status =
        y ? spx_distribution_or_replicated(comm, x->rows.map, n, &from) : spx_fail_null("y");
    if (status == SPRAX_OK) status = spx_distribution_or_replicated(comm, rows, n, &to);
    if (status == SPRAX_OK) status = spx_ranks_check_alike(comm, x->type, "the vector's type");
    if (status == SPRAX_OK)
        status = spx_ranks_check_alike(comm, x->columns, "the vector's columns");
    if (status == SPRAX_OK) status = spx_move_create(from, to, &move);
    if (status == SPRAX_OK)
        status = spx_vector_allocate(x->type, rows ? spx_extent_of(rows) : spx_extent_serial(n),
                                     x->columns, y);
    if (status == SPRAX_OK) status = spx_vector_move(move, SPX_FORWARD, x, *y);
    spx_move_destroy(&move);
    sprax_distribution_destroy(&from);
    sprax_distribution_destroy(&to);
    return made(comm, status, y);
}

/* `wide` has room for `batch` of the longest scalars. */
static sprax_status sum_values(const sprax_comm *comm, sprax_type type, int64_t n, int64_t batch,
                               sprax_scalar *wide, void *values)
{
    const sprax_type widest = spx_type_with_precision(type, SPRAX_LONG_DOUBLE);
    const spx_vector_kernels *narrow = spx_kernels(&spx_vector_group, type);
    const spx_vector_kernels *widen = spx_kernels(&spx_vector_group, widest);
    for (int64_t i = 0; i < n; i += batch) {
        const int count = (int)spx_min(batch, n - i);
        void *own = spx_element(type, values, i);
        widen->assign(count, 1, type, own, wide);
        SPX_TRY(spx_comm_reduce(comm, SPRAX_SUM, sprax_type_is_complex(type) ? 2 * count : count,
                                (long double *)wide));
        narrow->assign(count, 1, widest, wide, own);
    }
    return SPRAX_OK;
}

sprax_status spx_vector_sum_ranks(const sprax_comm *comm, sprax_vector *x)
{
    enum { MOST_AT_ONCE = 1 << 15 };
    const int64_t n = spx_vector_length(x), batch = spx_min(n, MOST_AT_ONCE);
    sprax_scalar *wide = spx_alloc(batch, sizeof *wide);
    if (!wide) return SPRAX_ERROR_MEMORY;
    spx_accesses open = {0};
    void *values = spx_open(&open, x, SPRAX_WRITE);
    if (open.status == SPRAX_OK) open.status = sum_values(comm, x->type, n, batch, wide, values);
    spx_free(wide);
    return spx_close(&open);
}
