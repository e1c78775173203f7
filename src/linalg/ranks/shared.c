/* The life of a shared matrix: making, copying, updating and freeing it. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "linalg/ranks/border.h"
#include "linalg/ranks/rows.h"

#include <string.h>

void spx_shared_destroy(spx_shared **handle)
{
    spx_shared *s = *handle;
    if (!s) return;
    spx_borders_destroy(s);
    sprax_matrix_destroy(&s->local);
    spx_csr_free(&s->halo);
    spx_free(s->ghost);
    spx_exchange_destroy(&s->exchange);
    spx_free(s);
    *handle = NULL;
}

spx_split_rows spx_matrix_split(const sprax_matrix *a)
{
    const spx_shared *s = a->shared;
    return s ? (spx_split_rows){s->local->entries.csr, s->halo, s->ghost}
             : (spx_split_rows){.local = a->entries.csr};
}

/* Where the rows are replicated, each rank keeps the columns that it owns. */
static void drop_halo(spx_split_rows *split)
{
    sprax_csr *halo = &split->halo;
    memset(halo->start, 0, (size_t)(halo->rows + 1) * sizeof *halo->start);
    halo->cols = 0;
    halo->col = spx_resize(halo->col, 0, sizeof *halo->col);
    halo->value = spx_resize(halo->value, 0, sprax_type_size(halo->type));
}

/* The entries of all ranks, and the exchange of the ghosts. */
static sprax_status inspect(const sprax_matrix *a, spx_split_rows *split, int64_t *entries,
                            spx_exchange **exchange)
{
    if (!spx_extent_is_shared(a->rows)) drop_halo(split);
    *entries = spx_csr_entries(&split->local) + spx_csr_entries(&split->halo);
    SPX_TRY(spx_comm_reduce_integers(spx_matrix_comm(a), SPRAX_SUM, 1, entries));
    return spx_exchange_create(a->cols.map, split->halo.cols, split->ghost, exchange);
}

static void take_halo(spx_split_rows *split, spx_shared *s)
{
    spx_csr_free(&s->halo);
    spx_free(s->ghost);
    s->halo = split->halo;
    s->ghost = split->ghost;
    split->halo = (sprax_csr){0};
    split->ghost = NULL;
}

static sprax_status adopt(spx_split_rows *split, sprax_matrix *a)
{
    if (spx_matrix_comm(a)->size == 1) {
        spx_matrix_hold_csr(&split->local, a);
        return SPRAX_OK;
    }
    if (spx_option_text(a->options, SPX_OPTION_PLAN)[0])
        return sprax_fail(
            SPRAX_ERROR_UNSUPPORTED,
            "a saved plan is for a matrix of one process: across ranks, set 'format'");
    spx_shared *s = a->shared = spx_alloc_zeroed(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    SPX_TRY(inspect(a, split, &a->entry_count, &s->exchange));
    take_halo(split, s);
    return spx_matrix_adopt(&split->local, a->options, &s->local);
}

sprax_status spx_matrix_adopt_split(spx_split_rows *split, const sprax_distribution *rows,
                                    const sprax_distribution *cols, const sprax_options *options,
                                    sprax_matrix **a)
{
    sprax_status status = spx_matrix_start(
        split->local.type, rows ? spx_extent_of(rows) : spx_extent_serial(split->local.rows),
        cols ? spx_extent_of(cols) : spx_extent_serial(split->local.cols), options, a);
    if (status == SPRAX_OK) status = adopt(split, *a);
    if (status != SPRAX_OK) sprax_matrix_destroy(a);
    spx_split_rows_free(split);
    return status;
}

sprax_status spx_shared_retype(const sprax_matrix *a, sprax_scalar scale, sprax_matrix *retyped)
{
    const spx_shared *from = a->shared;
    spx_shared *s = retyped->shared = spx_alloc_zeroed(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    retyped->entry_count = a->entry_count;
    SPX_TRY(spx_matrix_retyped(from->local, retyped->type, scale, retyped->options, &s->local));
    SPX_TRY(spx_csr_copy(&from->halo, retyped->type, scale, &s->halo));
    s->ghost = spx_duplicate(from->ghost, from->halo.cols, sizeof *s->ghost);
    return s->ghost ? spx_exchange_copy(from->exchange, &s->exchange) : SPRAX_ERROR_MEMORY;
}

sprax_status spx_shared_copy_halo(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                                  spx_split_rows *copy)
{
    spx_split_rows transposed = {0};
    if (op != SPRAX_NO_TRANSPOSE) SPX_TRY(spx_halo_transpose(a, op == SPRAX_ADJOINT, &transposed));
    const spx_split_rows from = op == SPRAX_NO_TRANSPOSE ? spx_matrix_split(a) : transposed;
    copy->ghost = spx_duplicate(from.ghost, from.halo.cols, sizeof *copy->ghost);
    const sprax_status status =
        copy->ghost ? spx_csr_convert(&from.halo, type, &copy->halo) : SPRAX_ERROR_MEMORY;
    spx_split_rows_free(&transposed);
    return status;
}

bool spx_shared_same_pattern(const spx_shared *s, const spx_split_rows *split)
{
    return spx_assembled_same_pattern(&s->local->entries, &(spx_assembled){.csr = split->local}) &&
           spx_assembled_same_pattern(&(spx_assembled){.csr = s->halo},
                                      &(spx_assembled){.csr = split->halo}) &&
           memcmp(s->ghost, split->ghost, (size_t)s->halo.cols * sizeof *s->ghost) == 0;
}

/* Nothing can fail past the last reduction, so all ranks change or none does. */
static sprax_status replace(sprax_matrix *a, spx_split_rows *split, spx_exchange **exchange)
{
    spx_shared *s = a->shared;
    int64_t entries = 0;
    SPX_TRY(inspect(a, split, &entries, exchange));
    bool same = spx_shared_same_pattern(s, split);
    SPX_TRY(spx_comm_all(spx_matrix_comm(a), &same));

    spx_matrix_replace_csr(&split->local, s->local);
    take_halo(split, s);
    if (same) {
        spx_borders_outdate(s);
    } else {
        spx_borders_destroy(s);
        spx_exchange_destroy(&s->exchange);
        s->exchange = *exchange;
        *exchange = NULL;
    }
    a->entry_count = entries;
    a->version++;
    a->pattern_version += !same;
    return SPRAX_OK;
}

sprax_status spx_matrix_update_local(sprax_matrix *a, const sprax_arrays *arrays)
{
    spx_split_rows split = {0};
    spx_exchange *exchange = NULL;
    SPX_TRY(spx_split_assemble(arrays, a->rows.map, a->cols.map, &split));
    const sprax_status status =
        a->shared ? replace(a, &split, &exchange) : spx_comm_check(a->rows.map->comm);
    if (status == SPRAX_OK && !a->shared) spx_matrix_replace_csr(&split.local, a);
    spx_exchange_destroy(&exchange);
    spx_split_rows_free(&split);
    return status;
}
