/* Products and solves with vectors of any distribution and type.
 *
 * A vector is small beside the matrix, so its columns pass through every rank whole, a batch at a
 * time. A real matrix takes a complex column as two real ones. */
#include "base/memory.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/dense/dense.h"
#include "linalg/ranks/rows.h"
#include "tune/lu/model.h"

#include <complex.h>
#include <math.h>

enum { BATCH = 256 };

typedef struct {
    const sprax_dense *d;
    sprax_transpose op;
    const double *before, *after; /* the scales of the rows, or NULL */
    int halves;                   /* the dense columns that make one of a vector */
    int64_t columns;              /* dense ones in this batch */
    int64_t own;                  /* those of which this rank has rows */
    void *in, *out;               /* this rank's part of them, with no gaps */
    /* Each column is brought near 1, so that a vector of a wider type stays in range. */
    long double unit[BATCH];
} batch;

static long double scale_at(const double *scales, int64_t i)
{
    return scales ? scales[i] : 1;
}

static sprax_status take_columns(batch *b, const sprax_vector *whole)
{
    const sprax_dense_info *info = &b->d->info;
    const int64_t n = info->layout.order;
    spx_accesses open = {0};
    const void *x = spx_open(&open, whole, SPRAX_READ);
    for (int64_t c = 0; x && c < whole->columns; c++) {
        long double most = 0;
        for (int64_t i = 0; i < n; i++) {
            const sprax_scalar v = spx_scalar_load(whole->type, x, c * n + i);
            const long double size = (fabsl(creall(v)) + fabsl(cimagl(v))) * scale_at(b->before, i);
            if (size > most) most = size;
        }
        b->unit[c] = isnormal(most) ? ldexpl(1, ilogbl(most)) : 1;
    }
    for (int64_t j = 0; x && j < b->own; j++) {
        const int64_t column = sprax_dense_global_col(b->d, j), c = column / b->halves;
        for (int64_t k = 0; k < info->rows; k++) {
            const int64_t i = sprax_dense_global_row(b->d, k);
            sprax_scalar v = spx_scalar_load(whole->type, x, c * n + i);
            if (b->halves == 2) v = column % 2 ? cimagl(v) : creall(v);
            spx_scalar_store(info->type, v * scale_at(b->before, i) / b->unit[c], b->in,
                             j * info->rows + k);
        }
    }
    return spx_close(&open);
}

static sprax_scalar result_at(const batch *b, const spx_parcels *parts, int64_t i, int64_t column)
{
    const sprax_lu_layout *l = &b->d->info.layout;
    const int64_t rows =
        spx_lu_share(l->order, l->block, spx_cyclic_place(i, l->block, l->p), l->p);
    return spx_scalar_load(b->d->info.type, parts->items,
                           parts->start[spx_entry_rank(l, i, column)] +
                               spx_cyclic_local(column, l->block, l->q) * rows +
                               spx_cyclic_local(i, l->block, l->p));
}

static sprax_status give_columns(const batch *b, const void *result, sprax_vector *y)
{
    const sprax_dense_info *info = &b->d->info;
    spx_parcels parts;
    SPX_TRY(spx_comm_gather(b->d->comm, SPX_EVERY_RANK, sprax_type_size(info->type),
                            info->rows * b->own, result, &parts));
    spx_accesses open = {0};
    void *values = spx_open(&open, y, SPRAX_WRITE_ONLY);
    for (int64_t c = 0; values && c < y->columns; c++)
        for (int64_t k = 0; k < y->rows.local; k++) {
            const int64_t i = spx_global_index(y->rows, k);
            sprax_scalar v = result_at(b, &parts, i, c * b->halves);
            if (b->halves == 2)
                v = __builtin_complex(creall(v), creall(result_at(b, &parts, i, 2 * c + 1)));
            spx_scalar_store(y->type, v * (b->unit[c] * scale_at(b->after, i)), values,
                             c * y->rows.local + k);
        }
    spx_parcels_free(&parts);
    return spx_close(&open);
}

static sprax_status run_batch(batch *b, const sprax_vector *x, sprax_vector *y)
{
    const sprax_dense *d = b->d;
    const sprax_lu_layout *l = &d->info.layout;
    const bool in_grid = d->blocks.grid >= 0, solves = d->holds != SPX_ENTRIES;
    b->columns = x->columns * b->halves;
    b->own = in_grid ? spx_lu_share(b->columns, l->block, d->info.grid_col, l->q) : 0;
    sprax_vector *whole = NULL;
    if (x->rows.map) SPX_TRY(sprax_vector_redistribute(x, NULL, &whole));
    const sprax_status status = take_columns(b, whole ? whole : x);
    sprax_vector_destroy(&whole);
    SPX_TRY(status);
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(spx_comm_check(d->comm));

    spx_blocks in = d->blocks;
    in.cols = (int)b->columns, in.stride = (int)spx_max(1, d->info.rows), in.values = b->in;
    spx_blocks out = in;
    out.values = b->out;
    const spx_scalapack_turn turn = spx_scalapack_enter(d);
    if (in_grid && solves) d->module->solve(&d->blocks, d->pivots, b->op, &in);
    if (in_grid && !solves) d->module->multiply(&d->blocks, b->op, &in, &out);
    spx_scalapack_leave(d, turn);
    return give_columns(b, solves ? b->in : b->out, y);
}

static sprax_status check(const sprax_dense *d, sprax_transpose op, const sprax_vector *x,
                          const sprax_vector *y)
{
    if (!x || !y) return spx_fail_null("a vector");
    if (op != SPRAX_NO_TRANSPOSE && op != SPRAX_TRANSPOSE && op != SPRAX_ADJOINT)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_transpose", (int)op);
    const int64_t n = d->info.layout.order;
    if (x->rows.global != n || y->rows.global != n || x->columns != y->columns)
        return sprax_fail(
            SPRAX_ERROR_INPUT,
            "vectors of %lld x %lld and %lld x %lld do not suit a matrix of order %lld",
            (long long)x->rows.global, (long long)x->columns, (long long)y->rows.global,
            (long long)y->columns, (long long)n);
    if (spx_extent_is_shared(x->rows) && x->rows.comm != d->comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the vector is shared on another communicator");
    const bool is_complex = sprax_type_is_complex(x->type);
    if (!sprax_type_is_complex(y->type) && (is_complex || sprax_type_is_complex(d->info.type)))
        return sprax_fail(SPRAX_ERROR_INPUT, "the result is complex, but its vector is real");
    if (spx_vectors_overlap(x, y) && x->first != y->first)
        return sprax_fail(SPRAX_ERROR_INPUT, "the vectors overlap in part");
    return spx_ranks_check_alike(d->comm, (x->columns * 2 + is_complex) * 3 + op,
                                 "the vectors or the operation");
}

sprax_status spx_dense_apply(const sprax_dense *d, sprax_transpose op, bool scaled,
                             const sprax_vector *x, sprax_vector *y)
{
    SPX_TRY(check(d, op, x, y));
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    batch b = {.d = d, .op = op};
    b.halves = 1 + (sprax_type_is_complex(x->type) && !sprax_type_is_complex(d->info.type));
    if (scaled) b.before = plain ? d->row_scale : d->col_scale;
    if (scaled) b.after = plain ? d->col_scale : d->row_scale;
    const int64_t room = (d->info.rows + 1) * b.halves * spx_min(x->columns, BATCH);
    b.in = spx_alloc(room, sprax_type_size(d->info.type));
    b.out = spx_alloc(d->holds == SPX_ENTRIES ? room : 0, sprax_type_size(d->info.type));
    sprax_status status = b.in && b.out ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    for (int64_t first = 0; first < x->columns && status == SPRAX_OK; first += BATCH) {
        const int64_t count = spx_min(BATCH, x->columns - first);
        const sprax_vector from = spx_vector_columns(x, first, count);
        sprax_vector to = spx_vector_columns(y, first, count);
        status = run_batch(&b, &from, &to);
    }
    spx_free(b.in);
    spx_free(b.out);
    return status;
}
