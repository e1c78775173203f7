/* A dense copy of a sparse matrix. Each entry goes to the rank that holds its block. */
#include "base/memory.h"
#include "base/status.h"
#include "linalg/dense/dense.h"

/* Entries travel in batches, so that they take little memory beside the two matrices. */
enum { BATCH = 1 << 20 };

typedef struct {
    int32_t row, col;
    double _Complex value;
} entry;

static void store(sprax_dense *d, int64_t i, int64_t j, sprax_scalar value)
{
    const sprax_lu_layout *l = &d->info.layout;
    spx_scalar_store(d->info.type, value, d->info.values,
                     spx_cyclic_local(i, l->block, l->p) +
                         spx_cyclic_local(j, l->block, l->q) * d->info.stride);
}

static void pick_entries(const sprax_csr *a, sprax_dense *d)
{
    for (int64_t local = 0; local < d->info.rows; local++) {
        const int64_t i = sprax_dense_global_row(d, local);
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (spx_entry_rank(&d->info.layout, i, a->col[k]) == d->comm->rank)
                store(d, i, a->col[k], spx_scalar_load(a->type, a->value, k));
    }
}

typedef struct {
    int64_t entries, *start, *col;
    void *value;
    entry *batch;
    int *to;
} own_rows;

static sprax_status send_batches(const sprax_matrix *a, const own_rows *own, sprax_dense *d)
{
    int64_t most = own->entries, row = 0;
    SPX_TRY(sprax_matrix_local_rows(a, own->start, own->col, own->value));
    SPX_TRY(spx_comm_reduce_integers(d->comm, SPRAX_MAX, 1, &most));
    for (int64_t first = 0; first < most; first += BATCH) {
        int64_t count = 0;
        for (int64_t k = first; k < own->entries && count < BATCH; k++, count++) {
            while (k >= own->start[row + 1]) row++;
            const int64_t i = sprax_distribution_to_global(a->rows.map, row);
            own->batch[count] = (entry){(int32_t)i, (int32_t)own->col[k],
                                        (double _Complex)spx_scalar_load(a->type, own->value, k)};
            own->to[count] = spx_entry_rank(&d->info.layout, i, own->col[k]);
        }
        spx_parcels arrived;
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(spx_comm_route(d->comm, sizeof(entry), count, own->to, own->batch, &arrived));
        const entry *e = arrived.items;
        for (int64_t k = 0; k < arrived.count; k++) store(d, e[k].row, e[k].col, e[k].value);
        spx_parcels_free(&arrived);
    }
    return SPRAX_OK;
}

static sprax_status send_entries(const sprax_matrix *a, sprax_dense *d)
{
    const int64_t entries = sprax_matrix_local_entries(a);
    const own_rows own = {entries,
                          spx_alloc(a->rows.local + 1, sizeof *own.start),
                          spx_alloc(entries, sizeof *own.col),
                          spx_alloc(entries, sprax_type_size(a->type)),
                          spx_alloc(spx_min(entries, BATCH), sizeof *own.batch),
                          spx_alloc(spx_min(entries, BATCH), sizeof *own.to)};
    const sprax_status status = own.start && own.col && own.value && own.batch && own.to
                                    ? send_batches(a, &own, d)
                                    : SPRAX_ERROR_MEMORY;
    spx_free(own.start);
    spx_free(own.col);
    spx_free(own.value);
    spx_free(own.batch);
    spx_free(own.to);
    return status;
}

static sprax_status copy(const sprax_comm *comm, const sprax_matrix *a,
                         const sprax_options *options, sprax_dense **d)
{
    if (!a || !d) return spx_fail_null(a ? "d" : "a");
    SPX_TRY(spx_matrix_need_entries(a, "a dense LU"));
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "a dense LU needs a square matrix, not %lld x %lld",
                          (long long)a->rows.global, (long long)a->cols.global);
    if (a->shared && spx_matrix_comm(a) != comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the matrix is shared on another communicator");
    const sprax_type type =
        spx_type_is_long(a->type) ? spx_type_with_precision(a->type, SPRAX_DOUBLE) : a->type;
    SPX_TRY(sprax_dense_create(comm, type, a->rows.global, options, d));
    if (a->shared && spx_extent_is_shared(a->rows)) return send_entries(a, *d);

    /* Even on one rank a distribution may have put the rows in another order. */
    sprax_matrix *whole = NULL;
    if (a->rows.map) SPX_TRY(sprax_matrix_redistribute(a, NULL, NULL, &whole));
    sprax_matrix *read = spx_matrix_begin_reading(whole ? whole : a);
    pick_entries(spx_matrix_csr(read), *d);
    spx_matrix_end_reading(read);
    sprax_matrix_destroy(&whole);
    return SPRAX_OK;
}

sprax_status sprax_dense_from_matrix(const sprax_comm *comm, const sprax_matrix *a,
                                     const sprax_options *options, sprax_dense **d)
{
    if (d) *d = NULL;
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    const sprax_status status = spx_collective_end(comm, copy(comm, a, options, d));
    if (status != SPRAX_OK) sprax_dense_destroy(d);
    return status;
}
