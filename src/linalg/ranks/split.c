/* Splitting rows into their local and halo parts. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/spans.h"
#include "linalg/ranks/rows.h"

void spx_split_rows_free(spx_split_rows *rows)
{
    spx_csr_free(&rows->local);
    spx_csr_free(&rows->halo);
    spx_free(rows->ghost);
    rows->ghost = NULL;
}

void spx_placed_rows_free(spx_placed_rows *rows)
{
    spx_free(rows->start);
    spx_free(rows->place);
    spx_free(rows->value);
    *rows = (spx_placed_rows){0};
}

typedef struct {
    spx_row_view from;
    int64_t first, count;
    spx_split_rows *to;
    sprax_csr *taken; /* the rows themselves, where the local part may have their arrays */
    bool _Atomic unsorted;
} splitting;

static inline bool is_own(const splitting *job, int64_t place)
{
    return (uint64_t)(place - job->first) < (uint64_t)job->count;
}

/* Leaves each row's length in each part at start[i + 1]. */
static void count_rows(void *data, spx_part part)
{
    splitting *job = data;
    const spx_row_view from = job->from;
    bool unsorted = false;
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t begin = spx_index_at(from.start, i), end = spx_index_at(from.start, i + 1);
        int64_t foreign = 0, previous = -1;
        const bool interior = from.canonical && begin < end &&
                              is_own(job, spx_index_at(from.place, begin)) &&
                              is_own(job, spx_index_at(from.place, end - 1));
        for (int64_t k = begin; k < end && !interior; k++) {
            const int64_t place = spx_index_at(from.place, k);
            foreign += !is_own(job, place);
            unsorted |= place <= previous;
            previous = place;
        }
        job->to->local.start[i + 1] = end - begin - foreign;
        job->to->halo.start[i + 1] = foreign;
    }
    if (unsorted) job->unsorted = true;
}

/* Rows [i, past) have no halo. */
static void copy_interior(const splitting *job, int64_t i, int64_t past)
{
    const sprax_csr *local = &job->to->local;
    const int64_t begin = spx_index_at(job->from.start, i),
                  n = local->start[past] - local->start[i];
    const int64_t first = job->first;
    int32_t *col = local->col + local->start[i];
    if (n == 0) return;
    if (job->from.place.type == SPRAX_INT32) {
        const int32_t *place = (const int32_t *)job->from.place.data + begin;
        for (int64_t k = 0; k < n; k++) col[k] = place[k] - (int32_t)first;
    } else {
        const int64_t *place = (const int64_t *)job->from.place.data + begin;
        for (int64_t k = 0; k < n; k++) col[k] = (int32_t)(place[k] - first);
    }
    memmove(spx_element(local->type, local->value, local->start[i]),
            spx_element(local->type, job->from.value, begin),
            (size_t)n * sprax_type_size(local->type));
}

static void deal_boundary(const splitting *job, int64_t i, size_t size)
{
    const spx_split_rows *to = job->to;
    int64_t own = to->local.start[i], foreign = to->halo.start[i];
    for (int64_t k = spx_index_at(job->from.start, i), end = spx_index_at(job->from.start, i + 1);
         k < end; k++) {
        const int64_t place = spx_index_at(job->from.place, k);
        if (is_own(job, place)) {
            to->local.col[own] = (int32_t)(place - job->first);
            if (!job->taken || own < k)
                spx_copy_item(size, job->from.value, k, to->local.value, own);
            own++;
        } else {
            to->ghost[foreign] = place;
            spx_copy_item(size, job->from.value, k, to->halo.value, foreign++);
        }
    }
}

static void fill_rows(void *data, spx_part part)
{
    const splitting *job = data;
    const int64_t *halo = job->to->halo.start;
    const size_t size = sprax_type_size(job->from.type);
    for (int64_t i = part.begin, past; i < part.end; i = past) {
        past = i + 1;
        if (halo[past] > halo[i]) {
            deal_boundary(job, i, size);
            continue;
        }
        while (past < part.end && halo[past + 1] == halo[i]) past++;
        copy_interior(job, i, past);
    }
}

/* Turns the lengths of the rows into offsets. */
static sprax_status make_room(sprax_csr *part)
{
    part->start[0] = 0;
    for (int64_t i = 0; i < part->rows; i++) part->start[i + 1] += part->start[i];
    if (part->col) return SPRAX_OK; /* it has taken over arrays */
    part->col = spx_alloc(spx_csr_entries(part), sizeof *part->col);
    part->value = spx_alloc(spx_csr_entries(part), sprax_type_size(part->type));
    return part->col && part->value ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_split_start(sprax_type type, int64_t rows, int64_t cols, spx_split_rows *split)
{
    split->local = split->halo = (sprax_csr){type, rows, cols, NULL, NULL, NULL};
    split->local.start = spx_alloc(rows + 1, sizeof *split->local.start);
    split->halo.start = spx_alloc(rows + 1, sizeof *split->halo.start);
    return split->local.start && split->halo.start ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_split_make_room(spx_split_rows *split)
{
    SPX_TRY(make_room(&split->local));
    SPX_TRY(make_room(&split->halo));
    split->ghost = spx_alloc(spx_csr_entries(&split->halo), sizeof *split->ghost);
    return split->ghost ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_split_number_ghosts(spx_split_rows *split)
{
    split->halo.cols = spx_csr_entries(&split->halo);
    SPX_TRY(spx_places_compact(&split->halo.cols, split->ghost, split->halo.col));
    split->ghost = spx_resize(split->ghost, split->halo.cols, sizeof *split->ghost);
    return SPRAX_OK;
}

static sprax_status split_rows(splitting *job)
{
    spx_split_rows *to = job->to;
    const int64_t rows = job->from.rows;
    const int parts = spx_parts_for(spx_index_at(job->from.start, rows));
    SPX_TRY(spx_split_start(job->from.type, rows, job->count, to));
    spx_parallel_for(parts, rows, count_rows, job);
    if (job->taken) {
        to->local.col = job->taken->col;
        to->local.value = job->taken->value;
        job->taken->value = job->taken->col = NULL;
    }
    SPX_TRY(spx_split_make_room(to));
    /* Entries that close up in place must move in order. */
    spx_parallel_rows(job->taken ? 1 : parts, rows, to->local.start, fill_rows, job);
    SPX_TRY(spx_split_number_ghosts(to));
    if (!job->unsorted) return SPRAX_OK;
    SPX_TRY(spx_csr_add_repeats(&to->local));
    return spx_csr_add_repeats(&to->halo);
}

sprax_status spx_rows_split(const spx_row_view *rows, int64_t first, int64_t count,
                            spx_split_rows *split)
{
    *split = (spx_split_rows){0};
    const sprax_status status = split_rows(&(splitting){*rows, first, count, split, NULL, false});
    if (status != SPRAX_OK) spx_split_rows_free(split);
    return status;
}

sprax_status spx_csr_split(sprax_csr *rows, const sprax_distribution *cols, spx_split_rows *split)
{
    const spx_row_view view = {
        rows->type,  rows->rows, {rows->start, SPRAX_INT64}, {rows->col, SPRAX_INT32},
        rows->value, true};
    *split = (spx_split_rows){0};
    const sprax_status status =
        split_rows(&(splitting){view, spx_first_place(cols), cols->local, split, rows, false});
    spx_csr_free(rows);
    if (status != SPRAX_OK) {
        spx_split_rows_free(split);
        return status;
    }
    sprax_csr *local = &split->local;
    local->col = spx_resize(local->col, spx_csr_entries(local), sizeof *local->col);
    local->value = spx_resize(local->value, spx_csr_entries(local), sprax_type_size(local->type));
    return SPRAX_OK;
}

sprax_status spx_placed_rows_split(const spx_placed_rows *rows, const sprax_distribution *cols,
                                   spx_split_rows *split)
{
    const spx_row_view view = {
        rows->type,  rows->rows, {rows->start, SPRAX_INT64}, {rows->place, SPRAX_INT64},
        rows->value, false};
    return spx_rows_split(&view, spx_first_place(cols), cols->local, split);
}
