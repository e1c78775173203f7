/* Copies of a matrix on other distributions, or in another order. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/ranks/rows.h"

#include <inttypes.h>

typedef struct {
    const sprax_distribution *rows, *cols;
} layout;

typedef struct {
    int64_t *name;   /* the new place of each of this rank's columns: its own, then its ghosts */
    int64_t *wanted; /* the old places of its new rows */
    int32_t *slot;
    spx_exchange *plan;
} moving;

static void moving_free(moving *m)
{
    spx_free(m->name);
    spx_free(m->wanted);
    spx_free(m->slot);
    spx_exchange_destroy(&m->plan);
}

static sprax_status fetch_wanted(const sprax_matrix *a, layout from, int64_t count,
                                 const sprax_distribution *cols, moving *m, spx_split_rows *split)
{
    const spx_split_rows old = spx_matrix_split(a);
    const spx_column_names names = {spx_first_place(from.cols), m->name,
                                    m->name + from.cols->local};
    bool ascending = true;
    for (int64_t i = 1; i < count; i++) ascending &= m->wanted[i - 1] < m->wanted[i];
    if (!ascending) {
        m->slot = spx_alloc(count, sizeof *m->slot);
        SPX_TRY(m->slot ? spx_places_compact(&count, m->wanted, m->slot) : SPRAX_ERROR_MEMORY);
    }
    SPX_TRY(spx_exchange_create(from.rows, count, m->wanted, &m->plan));
    return spx_rows_send(m->plan, &old, &names, cols, m->slot, split);
}

static sprax_status move_rows(const sprax_matrix *a, layout from, layout to, spx_split_rows *split)
{
    const int64_t count = to.rows->local,
                  columns = from.cols->local + spx_matrix_split(a).halo.cols;
    moving m = {.wanted = spx_alloc(count, sizeof *m.wanted)};
    if (!m.wanted) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++) m.wanted[i] = sprax_distribution_to_global(to.rows, i);
    sprax_status status = spx_distribution_places(from.rows, count, m.wanted, m.wanted);
    if (status == SPRAX_OK) status = spx_matrix_column_indices(a, from.cols, &m.name);
    if (status == SPRAX_OK) status = spx_indices_to_places(to.cols, columns, m.name);
    if (status == SPRAX_OK) status = fetch_wanted(a, from, count, to.cols, &m, split);
    moving_free(&m);
    return status;
}

/* For replicated rows, of which each rank has its own columns. */
static sprax_status move_entries(const sprax_matrix *a, layout to, spx_split_rows *split)
{
    const sprax_csr *own = spx_matrix_csr(a->shared->local);
    const int64_t count = spx_csr_entries(own);
    int64_t *row = spx_alloc(count, 2 * sizeof *row);
    if (!row) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < own->rows; i++)
        for (int64_t k = own->start[i]; k < own->start[i + 1]; k++) {
            row[k] = i;
            row[count + k] = sprax_distribution_to_global(a->cols.map, own->col[k]);
        }
    const sprax_arrays arrays = {SPRAX_TRIPLETS, a->type,     a->rows.global, a->cols.global,
                                 count,          SPRAX_INT64, SPRAX_INT64,    row,
                                 row + count,    own->value};
    const sprax_status status = spx_split_assemble(&arrays, to.rows, to.cols, split);
    spx_free(row);
    return status;
}

static sprax_status check_room(const sprax_matrix *a)
{
    enum { ROW_BYTES = 48 }; /* two offsets, and the lists that ask for the row */
    const double entry = (double)(sprax_type_size(a->type) + sizeof(int32_t));
    const double bytes = entry * (double)a->entry_count + ROW_BYTES * (double)a->rows.global;
    SPX_TRY(spx_shape_check(a->rows.global, a->cols.global));
    if (spx_memory_fits(bytes)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: the whole matrix would take %.3g GB on one rank",
                      bytes / 1e9);
}

enum { FROM_ROWS, FROM_COLS, TO_ROWS, TO_COLS, SIDES };

static sprax_status redistribute(const sprax_comm *comm, const sprax_matrix *a, layout asked,
                                 sprax_distribution **d, sprax_matrix **b)
{
    if (!b) return spx_fail_null("b");
    SPX_TRY(spx_matrix_need_entries(a, "redistribution"));
    if (!asked.rows) SPX_TRY(check_room(a));
    SPX_TRY(spx_distribution_or_replicated(comm, a->rows.map, a->rows.global, &d[FROM_ROWS]));
    SPX_TRY(spx_distribution_or_replicated(comm, a->cols.map, a->cols.global, &d[FROM_COLS]));
    SPX_TRY(spx_distribution_or_replicated(comm, asked.rows, a->rows.global, &d[TO_ROWS]));
    SPX_TRY(asked.rows ? spx_columns_choose(asked.rows, asked.cols, a->cols.global, &d[TO_COLS])
                       : spx_distribution_or_replicated(comm, NULL, a->cols.global, &d[TO_COLS]));
    const layout from = {d[FROM_ROWS], d[FROM_COLS]}, to = {d[TO_ROWS], d[TO_COLS]};
    spx_split_rows split = {0};
    SPX_TRY(a->shared && !spx_extent_is_shared(a->rows) ? move_entries(a, to, &split)
                                                        : move_rows(a, from, to, &split));
    if (asked.rows) return spx_matrix_adopt_split(&split, to.rows, to.cols, a->options, b);
    const sprax_status status = spx_matrix_adopt(&split.local, a->options, b);
    spx_split_rows_free(&split);
    return status;
}

sprax_status sprax_matrix_redistribute(const sprax_matrix *a, const sprax_distribution *rows,
                                       const sprax_distribution *cols, sprax_matrix **b)
{
    if (b) *b = NULL;
    if (!a) return rows ? sprax_comm_agree(rows->comm, spx_fail_null("a")) : spx_fail_null("a");
    const sprax_comm *comm = a->rows.map ? a->rows.map->comm
                             : rows      ? rows->comm
                                         : sprax_comm_self();
    sprax_distribution *d[SIDES] = {NULL};
    spx_collective_begin(comm);
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = redistribute(comm, a, (layout){rows, cols}, d, b);
    spx_matrix_leave(a, outer);
    for (int side = 0; side < SIDES; side++) sprax_distribution_destroy(&d[side]);
    return spx_matrix_made(comm, status, b);
}

/* Rows and columns keep their places. */
static sprax_status fetch_all(const sprax_matrix *a, bool wanted, spx_split_rows *split)
{
    if (wanted) SPX_TRY(check_room(a));
    const spx_shared *s = a->shared;
    const int64_t count = wanted ? a->rows.global : 0, own = a->cols.local;
    sprax_distribution *all = NULL;
    moving m = {spx_alloc(own + s->halo.cols, sizeof *m.name), spx_alloc(count, sizeof *m.wanted),
                NULL, NULL};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (m.name && m.wanted) {
        for (int64_t j = 0; j < own; j++) m.name[j] = spx_first_place(a->cols.map) + j;
        for (int64_t g = 0; g < s->halo.cols; g++) m.name[own + g] = s->ghost[g];
        for (int64_t i = 0; i < count; i++) m.wanted[i] = i;
        status = sprax_distribution_replicated(a->rows.comm, a->cols.global, &all);
    }
    if (status == SPRAX_OK)
        status = fetch_wanted(a, (layout){a->rows.map, a->cols.map}, count, all, &m, split);
    sprax_distribution_destroy(&all);
    moving_free(&m);
    return status;
}

sprax_status spx_matrix_gather(const sprax_matrix *a, int root, const sprax_options *options,
                               sprax_matrix **whole)
{
    const bool wanted = root == SPX_EVERY_RANK || root == spx_matrix_comm(a)->rank;
    spx_split_rows split = {0};
    *whole = NULL;
    SPX_TRY(spx_matrix_need_entries(a, "gathering"));
    if (!a->shared) {
        SPX_TRY(spx_csr_copy(spx_matrix_csr(a), a->type, 1, &split.local));
        return spx_matrix_adopt(&split.local, options, whole);
    }
    if (!spx_extent_is_shared(a->rows))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "gathering needs a matrix whose rows are shared out");
    sprax_status status = fetch_all(a, wanted, &split);
    if (status == SPRAX_OK && wanted) status = spx_matrix_adopt(&split.local, options, whole);
    spx_split_rows_free(&split);
    return status;
}

sprax_status spx_fetcher_open(const sprax_matrix *a, spx_fetcher *f)
{
    const sprax_comm *comm = a->rows.map->comm;
    *f = (spx_fetcher){0};
    if (a->shared && !spx_extent_is_shared(a->rows)) { /* no rank has a whole row */
        SPX_TRY(sprax_distribution_block(comm, a->rows.global, &f->rows));
        SPX_TRY(sprax_matrix_redistribute(a, f->rows, NULL, &f->a));
    } else {
        f->rows = sprax_distribution_retain(a->rows.map);
        f->a = spx_matrix_retain(a);
    }
    SPX_TRY(spx_distribution_or_replicated(comm, f->a->cols.map, a->cols.global, &f->cols));
    SPX_TRY(sprax_distribution_replicated(comm, a->cols.global, &f->all_cols));
    return spx_matrix_column_indices(f->a, f->cols, &f->name);
}

void spx_fetcher_close(spx_fetcher *f)
{
    sprax_matrix_destroy(&f->a);
    sprax_distribution_destroy(&f->rows);
    sprax_distribution_destroy(&f->cols);
    sprax_distribution_destroy(&f->all_cols);
    spx_free(f->name);
}

sprax_status spx_fetcher_get(const spx_fetcher *f, int64_t count, int64_t *indices, sprax_csr *rows)
{
    moving m = {f->name, indices, NULL, NULL};
    spx_split_rows split = {0};
    sprax_status status =
        indices ? spx_distribution_places(f->rows, count, indices, indices) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK)
        status = fetch_wanted(f->a, (layout){f->rows, f->cols}, count, f->all_cols, &m, &split);
    m.name = NULL;
    moving_free(&m);
    *rows = split.local;
    split.local = (sprax_csr){0};
    spx_split_rows_free(&split);
    return status;
}

/* `moved` has room for the new place of each own index, and `ghost_order` for each ghost. */
static sprax_status permute_halo(const sprax_matrix *a, const int32_t *order, int64_t *moved,
                                 int32_t *ghost_order, spx_split_rows *split)
{
    const spx_shared *s = a->shared;
    int64_t ghosts = s->halo.cols;
    int32_t *slot = ghost_order + ghosts;
    for (int64_t i = 0; i < a->cols.local; i++) moved[order[i]] = spx_first_place(a->cols.map) + i;
    SPX_TRY(spx_exchange_fetch(s->exchange, sizeof *moved, moved, split->ghost));
    SPX_TRY(spx_places_compact(&ghosts, split->ghost, slot));
    for (int32_t g = 0; g < ghosts; g++) ghost_order[slot[g]] = g;
    return spx_csr_permute(&s->halo, order, ghost_order, &split->halo);
}

sprax_status spx_matrix_permute_within(const sprax_matrix *a, const int32_t *order,
                                       const sprax_options *options, sprax_matrix **b)
{
    spx_split_rows split = {0};
    *b = NULL;
    SPX_TRY(spx_matrix_need_entries(a, "reordering"));
    sprax_status status =
        spx_csr_permute(spx_matrix_csr(spx_matrix_local(a)), order, order, &split.local);
    if (status == SPRAX_OK && a->shared) {
        int64_t *moved = spx_alloc(a->cols.local, sizeof *moved);
        int32_t *ghost_order = spx_alloc(a->shared->halo.cols, 2 * sizeof *ghost_order);
        split.ghost = spx_alloc(a->shared->halo.cols, sizeof *split.ghost);
        status = moved && ghost_order && split.ghost
                     ? permute_halo(a, order, moved, ghost_order, &split)
                     : SPRAX_ERROR_MEMORY;
        spx_free(moved);
        spx_free(ghost_order);
    }
    if (status == SPRAX_OK)
        status = spx_matrix_adopt_split(&split, a->rows.map, a->cols.map, options, b);
    spx_split_rows_free(&split);
    return status;
}
