/* From each rank's arrays to a matrix, and back. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/rows.h"

#include <inttypes.h>

sprax_status spx_indices_to_places(const sprax_distribution *d, int64_t count, int64_t *indices)
{
    return d->kind == SPX_REPLICATED || spx_distribution_is_consecutive(d)
               ? SPRAX_OK
               : spx_distribution_places(d, count, indices, indices);
}

/* Free them even on failure. */
static sprax_status places_of(const sprax_distribution *d, int64_t count, spx_indices indices,
                              int64_t **places)
{
    *places = spx_alloc(count, sizeof **places);
    if (!*places) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++) (*places)[k] = spx_index_at(indices, k);
    return spx_indices_to_places(d, count, *places);
}

static sprax_status take_rows(const sprax_arrays *m, bool canonical, const sprax_distribution *cols,
                              spx_split_rows *split)
{
    spx_row_view view = {m->type,  m->rows,  {m->row, m->row_type}, {m->col, m->col_type},
                         m->value, canonical};
    int64_t *places = NULL, *zeros = NULL;
    sprax_status status = SPRAX_OK;
    if (!m->row) { /* there are no entries */
        view.start =
            (spx_indices){zeros = spx_alloc_zeroed(m->rows + 1, sizeof *zeros), SPRAX_INT64};
        if (!zeros) return SPRAX_ERROR_MEMORY;
    }
    if (cols->kind != SPX_REPLICATED && !spx_distribution_is_consecutive(cols)) {
        status = places_of(cols, m->entries, view.place, &places);
        view.place = (spx_indices){places, SPRAX_INT64};
        view.canonical = false;
    }
    if (status == SPRAX_OK)
        status = spx_rows_split(&view, spx_first_place(cols), cols->local, split);
    spx_free(places);
    spx_free(zeros);
    return status;
}

static sprax_status deliver_entries(const sprax_arrays *m, const sprax_distribution *rows,
                                    spx_placed_rows *own)
{
    spx_triplets entries = {m->type, m->entries, m->row, {m->col, m->col_type}, m->value};
    int64_t *row = NULL, *col = NULL;
    if (m->layout == SPRAX_CSC) {
        col = spx_alloc(m->entries, sizeof *col);
        if (!col) return SPRAX_ERROR_MEMORY;
        for (int64_t j = 0, k = 0; k < m->entries; j++)
            while (k < spx_index_at(entries.col, j + 1)) col[k++] = j;
        entries.col = (spx_indices){col, SPRAX_INT64};
    }
    sprax_status status = SPRAX_OK;
    if (m->row_type != SPRAX_INT64 || !spx_distribution_is_consecutive(rows)) {
        status = places_of(rows, m->entries, (spx_indices){m->row, m->row_type}, &row);
        entries.row = row;
    }
    if (status == SPRAX_OK) status = spx_triplets_deliver(&entries, rows, own);
    spx_free(row);
    spx_free(col);
    return status;
}

static sprax_status take_entries(const sprax_arrays *m, const sprax_distribution *rows,
                                 const sprax_distribution *cols, spx_split_rows *split)
{
    spx_placed_rows own = {0};
    sprax_status status = deliver_entries(m, rows, &own);
    if (status == SPRAX_OK) status = spx_indices_to_places(cols, own.start[own.rows], own.place);
    if (status == SPRAX_OK) status = spx_placed_rows_split(&own, cols, split);
    spx_placed_rows_free(&own);
    return status;
}

static sprax_status check_size(const char *what, int64_t given, const char *whose, int64_t wanted)
{
    if (given == wanted) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the matrix is given with %" PRId64 " %s, but %s has %" PRId64, given, what,
                      whose, wanted);
}

sprax_status spx_split_assemble(const sprax_arrays *m, const sprax_distribution *rows,
                                const sprax_distribution *cols, spx_split_rows *split)
{
    const bool by_row = m->layout == SPRAX_CSR;
    bool canonical = false;
    *split = (spx_split_rows){0};
    SPX_TRY(by_row ? check_size("rows", m->rows, "this rank", rows->local)
                   : check_size("rows", m->rows, "their distribution", rows->global));
    SPX_TRY(check_size("columns", m->cols, "their distribution", cols->global));
    SPX_TRY(spx_arrays_check(m, &canonical));
    SPX_TRY(spx_ranks_check_alike(rows->comm, m->type, "the matrix's type"));
    SPX_TRY(spx_ranks_check_alike(rows->comm, by_row,
                                  "the layout: CSR must be given by all or by none"));
    return by_row ? take_rows(m, canonical, cols, split) : take_entries(m, rows, cols, split);
}

sprax_status spx_columns_choose(const sprax_distribution *rows, const sprax_distribution *cols,
                                int64_t n, sprax_distribution **chosen)
{
    if (cols && cols->comm != rows->comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the distributions are on different communicators");
    SPX_TRY(spx_shape_check(0, spx_min(n, 0)));
    SPX_TRY(spx_ranks_check_alike(rows->comm, n, "the number of columns"));
    if (!cols && n != rows->global) return sprax_distribution_block(rows->comm, n, chosen);
    *chosen = sprax_distribution_retain(cols ? cols : rows);
    return check_size("columns", n, "their distribution", (*chosen)->global);
}

static sprax_status from_arrays(const sprax_arrays *arrays, const sprax_distribution *rows,
                                const sprax_distribution *cols, const sprax_options *options,
                                sprax_matrix **a)
{
    if (!arrays || !a) return spx_fail_null(a ? "arrays" : "a");
    sprax_distribution *chosen = NULL;
    sprax_options *resolved = NULL;
    spx_split_rows split = {0};
    SPX_TRY(sprax_options_create(options, &resolved));
    const spx_scope outer = spx_scope_enter(resolved);
    sprax_status status = spx_columns_choose(rows, cols, arrays->cols, &chosen);
    if (status == SPRAX_OK) status = spx_split_assemble(arrays, rows, chosen, &split);
    if (status == SPRAX_OK) status = spx_matrix_adopt_split(&split, rows, chosen, resolved, a);
    spx_scope_leave(outer);
    sprax_options_destroy(&resolved);
    sprax_distribution_destroy(&chosen);
    return status;
}

sprax_status sprax_matrix_from_local(const sprax_arrays *arrays, const sprax_distribution *rows,
                                     const sprax_distribution *cols, const sprax_options *options,
                                     sprax_matrix **a)
{
    if (a) *a = NULL;
    if (!rows) return spx_fail_null("rows");
    spx_collective_begin(rows->comm);
    return spx_matrix_made(rows->comm, from_arrays(arrays, rows, cols, options, a), a);
}

static sprax_status from_operator(const sprax_operator *op, const sprax_distribution *rows,
                                  const sprax_distribution *cols, const sprax_options *options,
                                  sprax_matrix **a)
{
    if (!op || !a) return spx_fail_null(a ? "op" : "a");
    sprax_distribution *chosen = NULL;
    SPX_TRY(check_size("rows", op->rows, "their distribution", rows->global));
    const bool abilities[] = {op->can_transpose, op->is_hermitian};
    SPX_TRY(spx_ranks_check_alike(rows->comm, op->type, "the matrix's type"));
    SPX_TRY(spx_ranks_check_bytes(rows->comm, sizeof abilities, abilities,
                                  "whether the operator is Hermitian, or has a transpose"));
    sprax_status status = spx_columns_choose(rows, cols, op->cols, &chosen);
    if (status == SPRAX_OK)
        status =
            spx_matrix_from_operator(op, spx_extent_of(rows), spx_extent_of(chosen), options, a);
    sprax_distribution_destroy(&chosen);
    return status;
}

sprax_status sprax_matrix_from_local_operator(const sprax_operator *op,
                                              const sprax_distribution *rows,
                                              const sprax_distribution *cols,
                                              const sprax_options *options, sprax_matrix **a)
{
    if (a) *a = NULL;
    if (!rows) return spx_fail_null("rows");
    spx_collective_begin(rows->comm);
    sprax_status status = from_operator(op, rows, cols, options, a);
    if (status == SPRAX_OK) { /* where another rank failed, the data are still the caller's */
        status = spx_comm_check(rows->comm);
        if (status != SPRAX_OK) (*a)->free_form.destroy = NULL;
    }
    return spx_matrix_made(rows->comm, status, a);
}

sprax_status spx_matrix_column_indices(const sprax_matrix *a, const sprax_distribution *cols,
                                       int64_t **indices)
{
    const spx_split_rows split = spx_matrix_split(a);
    *indices = spx_alloc(cols->local + split.halo.cols, sizeof **indices);
    if (!*indices) return SPRAX_ERROR_MEMORY;
    for (int64_t j = 0; j < cols->local; j++) (*indices)[j] = sprax_distribution_to_global(cols, j);
    return spx_distribution_indices(cols, split.halo.cols, split.ghost, *indices + cols->local);
}

int64_t sprax_matrix_local_entries(const sprax_matrix *a)
{
    if (!a->shared || !spx_extent_is_shared(a->rows)) return a->entry_count;
    return a->shared->local->entry_count +
           (a->shared->halo.start ? spx_csr_entries(&a->shared->halo) : 0);
}

static sprax_status read_rows(const sprax_matrix *a, int64_t *start, int64_t *col, void *values)
{
    const spx_split_rows split = spx_matrix_split(a);
    const sprax_distribution *cols = a->cols.map;
    spx_column_names names = {cols ? spx_first_place(cols) : 0, NULL, split.ghost};
    int64_t *indices = NULL;
    sprax_status status = SPRAX_OK;
    if (cols && cols->kind != SPX_REPLICATED && !spx_distribution_is_consecutive(cols)) {
        status = spx_matrix_column_indices(a, cols, &indices);
        if (status == SPRAX_OK) names = (spx_column_names){0, indices, indices + cols->local};
    }
    for (int64_t i = 0; i <= a->rows.local; i++)
        start[i] = split.local.start[i] + (split.halo.start ? split.halo.start[i] : 0);
    if (status == SPRAX_OK) spx_rows_join(&split, &names, a->rows.local, NULL, start, col, values);
    spx_free(indices);
    return status;
}

static sprax_status local_rows(const sprax_matrix *a, int64_t *start, int64_t *col, void *values)
{
    if (!start) return spx_fail_null("start");
    if (sprax_matrix_local_entries(a) > 0 && (!col || !values))
        return spx_fail_null(col ? "values" : "col");
    SPX_TRY(spx_matrix_need_entries(a, "reading the rows"));
    if (!a->shared || spx_extent_is_shared(a->rows)) return read_rows(a, start, col, values);
    sprax_matrix *whole = NULL;
    sprax_status status = sprax_matrix_redistribute(a, NULL, NULL, &whole);
    if (status == SPRAX_OK) status = read_rows(whole, start, col, values);
    sprax_matrix_destroy(&whole);
    return status;
}

sprax_status sprax_matrix_local_rows(const sprax_matrix *a, int64_t *start, int64_t *col,
                                     void *values)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_begin(a);
    return spx_matrix_end(a, outer, local_rows(a, start, col, values));
}

const sprax_distribution *sprax_matrix_row_distribution(const sprax_matrix *a)
{
    return a->rows.map;
}

const sprax_distribution *sprax_matrix_col_distribution(const sprax_matrix *a)
{
    return a->cols.map;
}
