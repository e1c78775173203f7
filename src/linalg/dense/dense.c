/* Making a block-cyclic matrix, on the layout that the model chooses. */
#include "linalg/dense/dense.h"

#include "base/memory.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/rows.h"
#include "tune/lu/model.h"

#include <limits.h>
#include <math.h>

spx_scope spx_dense_begin(const sprax_dense *d)
{
    spx_collective_begin(d->comm);
    return spx_scope_enter(d->options);
}

sprax_status spx_dense_end(const sprax_dense *d, spx_scope outer, sprax_status status)
{
    spx_scope_leave(outer);
    return spx_collective_end(d->comm, status);
}

static void find_place(sprax_dense_info *info, int rank)
{
    const sprax_lu_layout *l = &info->layout;
    const bool by_rows = l->placement == SPRAX_ROW_WISE;
    info->grid_row = info->grid_col = -1;
    if (rank < l->p * l->q) {
        info->grid_row = by_rows ? rank % l->p : rank / l->q;
        info->grid_col = by_rows ? rank / l->p : rank % l->q;
        info->rows = spx_lu_share(l->order, l->block, info->grid_row, l->p);
        info->cols = spx_lu_share(l->order, l->block, info->grid_col, l->q);
    }
    /* An odd number of cache lines, so that a row's entries do not compete for one set. */
    const int64_t line = 64 / (int64_t)sprax_type_size(info->type);
    info->stride = ((info->rows + line - 1) / line | 1) * line;
}

static sprax_status allocate(sprax_dense *d)
{
    sprax_dense_info *info = &d->info;
    const sprax_lu_layout *l = &info->layout;
    const size_t size = sprax_type_size(info->type);
    const double entries = (double)info->stride * (double)info->cols;
    const double sharers = fmin(d->comm->size > 1 ? d->comm->transport.node_size : 1, l->p * l->q);
    const double bytes = entries * (double)size * sharers;
    if (!spx_memory_fits(bytes))
        return sprax_fail(SPRAX_ERROR_MEMORY,
                          "a dense matrix of order %lld needs %.1f GB on this machine, which has "
                          "%.1f GB free",
                          (long long)l->order, bytes / 1e9, spx_memory_available() / 1e9);
    if ((double)info->stride * (double)spx_max(info->cols, l->block) > INT_MAX)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "ScaLAPACK indexes fewer than 2^31 entries a rank: use a larger grid");
    SPX_TRY(spx_comm_check(d->comm)); /* all have measured the free memory before any takes it */
    info->values = spx_alloc_zeroed(info->stride * info->cols, size);
    d->pivots = spx_alloc_zeroed(info->rows + l->block, sizeof *d->pivots);
    d->row_scale = spx_alloc(l->order, sizeof *d->row_scale);
    d->col_scale = spx_alloc(l->order, sizeof *d->col_scale);
    d->blocks = (spx_blocks){info->type,        -1,          (int)l->order, (int)l->order, l->block,
                             (int)info->stride, info->values};
    return info->values && d->pivots && d->row_scale && d->col_scale ? SPRAX_OK
                                                                     : SPRAX_ERROR_MEMORY;
}

static sprax_status set_up(sprax_dense *d, const sprax_options *options)
{
    const sprax_comm *comm = d->comm;
    const sprax_lu_layout *l = &d->info.layout;
    SPX_TRY(spx_lu_grid_check(l, comm->size));
    SPX_TRY(sprax_options_create(options, &d->options));
    SPX_TRY(spx_scalapack_load(comm, d->options, &d->module));
    find_place(&d->info, comm->rank);
    SPX_TRY(allocate(d));
    SPX_TRY(spx_comm_check(comm));
    const spx_scalapack_turn turn = spx_scalapack_enter(d);
    const char *obstacle =
        d->module->open_grid(comm->size > 1 ? &comm->transport.handle : NULL, l, &d->blocks.grid);
    spx_scalapack_leave(d, turn);
    return obstacle ? sprax_fail(SPRAX_ERROR_RANKS, "ScaLAPACK cannot run: %s", obstacle)
                    : SPRAX_OK;
}

sprax_status spx_dense_lay_out(const sprax_comm *comm, sprax_type type,
                               const sprax_lu_layout *layout, const sprax_options *options,
                               sprax_dense **d)
{
    *d = spx_alloc(1, sizeof **d);
    if (!*d) return SPRAX_ERROR_MEMORY;
    **d = (sprax_dense){
        .info = {type, *layout, .predicted_seconds = NAN, .seconds = NAN, .condition = NAN},
        .comm = spx_comm_retain(comm),
        .blocks.grid = -1};
    const sprax_status status = set_up(*d, options);
    if (status != SPRAX_OK) sprax_dense_destroy(d);
    return status;
}

typedef struct {
    sprax_lu_layout layout;
    double seconds;
} choice;

static sprax_status choose(int ranks, int64_t order, const sprax_options *options, choice *c)
{
    sprax_lu_model *model = NULL;
    SPX_TRY(sprax_lu_model_load(options, &model));
    const sprax_status status =
        sprax_lu_choose(model, order, ranks, options, &c->layout, &c->seconds);
    sprax_lu_model_destroy(&model);
    return status;
}

static sprax_status create(const sprax_comm *comm, sprax_type type, int64_t order,
                           const sprax_options *options, sprax_dense **d)
{
    SPX_TRY(spx_type_check(type));
    if (spx_type_is_long(type))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "ScaLAPACK has no extended precision");
    choice c = {0};
    if (comm->rank == 0) SPX_TRY(choose(comm->size, order, options, &c));
    SPX_TRY(spx_comm_broadcast(comm, 0, sizeof c, &c));
    SPX_TRY(spx_ranks_check_alike(comm, spx_max(order, 0), "the order"));
    SPX_TRY(spx_ranks_check_alike(comm, type, "the type"));
    SPX_TRY(spx_dense_lay_out(comm, type, &c.layout, options, d));
    if (type == SPRAX_DOUBLE) (*d)->info.predicted_seconds = c.seconds;
    return SPRAX_OK;
}

sprax_status sprax_dense_create(const sprax_comm *comm, sprax_type type, int64_t order,
                                const sprax_options *options, sprax_dense **d)
{
    if (d) *d = NULL;
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    const sprax_status status =
        spx_collective_end(comm, d ? create(comm, type, order, options, d) : spx_fail_null("d"));
    if (status != SPRAX_OK) sprax_dense_destroy(d);
    return status;
}

void sprax_dense_destroy(sprax_dense **handle)
{
    if (!handle || !*handle) return;
    sprax_dense *d = *handle;
    if (d->blocks.grid >= 0) {
        const spx_scalapack_turn turn = spx_scalapack_enter(d);
        d->module->close_grid(d->blocks.grid);
        spx_scalapack_leave(d, turn);
    }
    spx_free(d->info.values);
    spx_free(d->pivots);
    spx_free(d->row_scale);
    spx_free(d->col_scale);
    sprax_options_destroy(&d->options);
    sprax_comm_destroy(&d->comm);
    spx_free(d);
    *handle = NULL;
}

const sprax_dense_info *sprax_dense_describe(const sprax_dense *d)
{
    return d ? &d->info : NULL;
}

int64_t sprax_dense_global_row(const sprax_dense *d, int64_t i)
{
    return spx_cyclic_global(i, d->info.layout.block, d->info.grid_row, d->info.layout.p);
}

int64_t sprax_dense_global_col(const sprax_dense *d, int64_t j)
{
    return spx_cyclic_global(j, d->info.layout.block, d->info.grid_col, d->info.layout.q);
}
