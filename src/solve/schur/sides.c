#include "solve/schur/sides.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/spans.h"

/* Replaces each mark of 1 by the number of such marks at lower global indices. */
static sprax_status count_marks(const sprax_distribution *rows, int64_t *mark)
{
    sprax_distribution *blocks = NULL, *counts = NULL;
    spx_move *move = NULL;
    SPX_TRY(sprax_distribution_block(rows->comm, rows->global, &blocks));
    int64_t count = 0, *sorted = spx_alloc(blocks->local, sizeof *sorted);
    sprax_status status = sorted ? spx_move_create(rows, blocks, &move) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = spx_move_items(move, SPX_FORWARD, sizeof *mark, mark, sorted);
    for (int64_t i = 0; status == SPRAX_OK && i < blocks->local; i++)
        sorted[i] = sorted[i] ? count++ : 0;
    if (status == SPRAX_OK) status = sprax_distribution_sized(rows->comm, count, &counts);
    for (int64_t i = 0; status == SPRAX_OK && i < blocks->local; i++)
        sorted[i] += counts->first[rows->comm->rank];
    if (status == SPRAX_OK) status = spx_move_items(move, SPX_BACKWARD, sizeof *mark, sorted, mark);
    spx_move_destroy(&move);
    spx_free(sorted);
    sprax_distribution_destroy(&counts);
    sprax_distribution_destroy(&blocks);
    return status;
}

static sprax_status distribute_main(const sprax_matrix *k, const spx_split *split,
                                    sprax_distribution **d)
{
    const int32_t *place = split->place + split->near.first;
    int64_t count = 0, *index = spx_alloc(k->rows.local, sizeof *index);
    if (!index) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < k->rows.local; i++) index[i] = place[i] < split->main;
    sprax_status status = count_marks(k->rows.map, index);
    for (int64_t i = 0; i < k->rows.local; i++)
        if (place[i] < split->main) index[count++] = index[i];
    if (status == SPRAX_OK) status = sprax_distribution_indexed(k->rows.comm, count, index, d);
    spx_free(index);
    return status;
}

sprax_status spx_side_create(const sprax_matrix *k, const spx_split *split, spx_side *side)
{
    const spx_range range = side->range;
    sprax_distribution *d = NULL;
    int64_t count = 0;
    side->extent = spx_extent_serial(range.count);
    if (!k->shared) return SPRAX_OK;
    for (int64_t r = range.first; r < range.first + range.count; r++)
        count += spx_split_owns(split, r);
    SPX_TRY(side->is_main ? distribute_main(k, split, &d)
                          : sprax_distribution_sized(k->rows.comm, count, &d));
    side->extent = spx_extent_of(d);
    return SPRAX_OK;
}

void spx_extent_release(spx_extent *extent)
{
    sprax_distribution_destroy((sprax_distribution **)&extent->map);
}

sprax_status spx_split_fill(const spx_split *split, size_t item_size, void *items)
{
    const int64_t n = split->k->rows;
    if (!split->near.plan) return SPRAX_OK;
    void *by_row = spx_alloc(n, item_size);
    if (!by_row) return SPRAX_ERROR_MEMORY;
    spx_items_scatter(item_size, n, split->order, items, by_row);
    const sprax_status status = spx_neighbourhood_fill(&split->near, item_size, by_row);
    spx_items_gather(item_size, n, split->order, by_row, items);
    spx_free(by_row);
    return status;
}

/* A side of one role, as a block's rows are, has this rank's indices in one run. */
static sprax_status place_rows(const spx_split *split, const spx_side *rows, const sprax_csr *block,
                               const int64_t *col_place, spx_placed_rows *own)
{
    int64_t first = 0;
    while (first < block->rows && !spx_split_owns(split, rows->range.first + first)) first++;
    const int64_t n = rows->extent.local, begin = block->start[first],
                  entries = block->start[first + n] - begin;
    *own = (spx_placed_rows){block->type, n, spx_alloc(n + 1, sizeof(int64_t)),
                             spx_alloc(entries, sizeof(int64_t)),
                             spx_element(block->type, block->value, begin)};
    if (!own->start || !own->place) return spx_fail_memory();
    for (int64_t i = 0; i <= n; i++) own->start[i] = block->start[first + i] - begin;
    for (int64_t e = 0; e < entries; e++) own->place[e] = col_place[block->col[begin + e]];
    return SPRAX_OK;
}

static sprax_status share_block(const spx_split *split, const spx_side *rows, const spx_side *cols,
                                const sprax_csr *block, spx_split_rows *shared)
{
    int64_t next = spx_extent_first(cols->extent),
            *place = spx_alloc(split->k->rows, sizeof *place);
    if (!place) return SPRAX_ERROR_MEMORY;
    for (int64_t r = 0; r < split->k->rows; r++)
        place[r] = spx_range_holds(cols->range, r) && spx_split_owns(split, r) ? next++ : -1;
    spx_placed_rows own = {0};
    sprax_status status = spx_split_fill(split, sizeof *place, place);
    if (status == SPRAX_OK)
        status = place_rows(split, rows, block, place + cols->range.first, &own);
    if (status == SPRAX_OK) status = spx_placed_rows_split(&own, cols->extent.map, shared);
    spx_free(own.start);
    spx_free(own.place);
    spx_free(place);
    return status;
}

sprax_status spx_sides_matrix(const spx_split *split, const spx_side *rows, const spx_side *cols,
                              sprax_csr *block, const sprax_options *options, sprax_matrix **a)
{
    if (!split->near.plan) return spx_matrix_adopt(block, options, a);
    spx_split_rows shared = {0};
    const sprax_status status = share_block(split, rows, cols, block, &shared);
    spx_csr_free(block);
    SPX_TRY(status);
    return spx_matrix_adopt_split(&shared, rows->extent.map, cols->extent.map, options, a);
}

sprax_status spx_side_vector(const spx_split *split, const spx_side *side, const void *values,
                             sprax_vector **x)
{
    const size_t size = sprax_type_size(split->k->type);
    SPX_TRY(spx_vector_allocate(split->k->type, side->extent, 1, x));
    spx_accesses open = {0};
    void *to = spx_open(&open, *x, SPRAX_WRITE_ONLY);
    for (int64_t r = side->range.first, i = 0; open.status == SPRAX_OK && i < side->extent.local;
         r++)
        if (spx_split_owns(split, r)) spx_copy_item(size, values, r, to, i++);
    return spx_close(&open);
}

sprax_status spx_split_own_order(const spx_split *split, int32_t **order)
{
    *order = spx_alloc(split->near.own, sizeof **order);
    if (!*order) return SPRAX_ERROR_MEMORY;
    for (int64_t r = 0, i = 0; r < split->k->rows; r++)
        if (spx_split_owns(split, r))
            (*order)[i++] = (int32_t)(split->order[r] - split->near.first);
    return SPRAX_OK;
}
