#include "solve/ranks/neighbourhood.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/search.h"
#include "base/status.h"
#include "comm/spans.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const sprax_matrix *a;
    spx_neighbourhood *near;
    int64_t count, *ghost; /* places, ascending */
    /* The ghosts whose rows are known, and those rows. */
    int64_t *known;
    spx_placed_rows rows;
} builder;

static bool is_own(const builder *b, int64_t place)
{
    const int64_t local = place - spx_extent_first(b->a->rows);
    return local >= 0 && local < b->a->rows.local;
}

/* -1 outside the neighbourhood. */
static int32_t index_of(const builder *b, int64_t place)
{
    const spx_neighbourhood *near = b->near;
    if (is_own(b, place)) return (int32_t)(near->first + place - spx_extent_first(b->a->rows));
    const int64_t k = spx_count_below(b->ghost, b->count, place);
    if (k == b->count || b->ghost[k] != place) return -1;
    return (int32_t)(k < near->first ? k : k + near->own);
}

static sprax_status plan_ghosts(const builder *b)
{
    spx_exchange_destroy(&b->near->plan);
    return spx_exchange_create(b->a->rows.map, b->count, b->ghost, &b->near->plan);
}

/* For ghosts that are no thin layer. Their rows are held three times at the peak, by every rank of
 * the machine at once. */
static sprax_status check_room(const builder *b)
{
    const sprax_matrix *a = b->a;
    const double share = (double)b->count / (double)spx_max(a->rows.global, 1);
    const double entry = (double)(sprax_type_size(a->type) + sizeof(int64_t));
    const double bytes = 3 * share * (double)a->entry_count * entry;
    if (2 * b->count < a->rows.local || spx_memory_fits(bytes * a->rows.comm->transport.node_size))
        return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: a subdomain reaches %.0f%% of the rows on other ranks, and "
                      "would take %.3g GB: let the solver partition the matrix, or overlap less",
                      100 * share, bytes / 1e9);
}

static sprax_status fetch_rows(builder *b, const spx_split_rows *split)
{
    spx_placed_rows_free(&b->rows);
    spx_free(b->known);
    b->known = spx_duplicate(b->ghost, b->count, sizeof *b->ghost);
    if (!b->known) return SPRAX_ERROR_MEMORY;
    return spx_rows_fetch(b->near->plan, split, b->a->cols.map, &b->rows);
}

static sprax_status add_layer(builder *b)
{
    const spx_split_rows split = spx_matrix_split(b->a);
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(check_room(b));
    SPX_TRY(fetch_rows(b, &split));
    const int64_t entries = b->rows.start[b->rows.rows];
    int64_t *wider = spx_resize(b->ghost, b->count + entries, sizeof *wider);
    if (!wider) return SPRAX_ERROR_MEMORY;
    b->ghost = wider;
    for (int64_t k = 0; k < entries; k++)
        if (!is_own(b, b->rows.place[k])) wider[b->count++] = b->rows.place[k];
    SPX_TRY(spx_places_compact(&b->count, wider, NULL));
    return plan_ghosts(b);
}

static sprax_status diagonal_of(const sprax_csr *a, sprax_csr *d)
{
    SPX_TRY(spx_csr_allocate(a->type, a->rows, a->cols, a->rows, d));
    for (int32_t i = 0; i < a->rows; i++) {
        const int64_t k = spx_csr_find(a, i, i);
        d->start[i] = d->col[i] = i;
        spx_scalar_store(a->type, k < 0 ? 0 : spx_scalar_load(a->type, a->value, k), d->value, i);
    }
    return SPRAX_OK;
}

static sprax_status fetch_rim(builder *b, spx_rim rim)
{
    spx_split_rows split = spx_matrix_split(b->a);
    if (rim == SPX_RIM_CUT) SPX_TRY(check_room(b));
    if (rim != SPX_RIM_MIRRORS) return rim == SPX_RIM_CUT ? fetch_rows(b, &split) : SPRAX_OK;
    SPX_TRY(diagonal_of(spx_local_csr(b->a), &split.local));
    const sprax_status status = fetch_rows(b, &split);
    spx_csr_free(&split.local);
    return status;
}

/* Rows [begin, end), which are ghosts'. `next` counts the known rows that have been placed. */
static void append_ghost_rows(const builder *b, int64_t begin, int64_t end, int64_t *next,
                              sprax_csr *to)
{
    const size_t size = sprax_type_size(to->type);
    for (int64_t i = begin; i < end; i++) {
        to->start[i + 1] = to->start[i];
        if (!b->known || *next == b->rows.rows || index_of(b, b->known[*next]) != i) continue;
        const int64_t row = (*next)++;
        for (int64_t k = b->rows.start[row]; k < b->rows.start[row + 1]; k++) {
            const int32_t col = index_of(b, b->rows.place[k]);
            if (col < 0) continue;
            to->col[to->start[i + 1]] = col;
            spx_copy_item(size, b->rows.value, k, to->value, to->start[i + 1]++);
        }
    }
}

/* Indices ascend with places, so every row stays in order. */
static sprax_status join_rows(const builder *b, sprax_csr *to)
{
    const spx_neighbourhood *near = b->near;
    spx_split_rows own = spx_matrix_split(b->a);
    const int64_t most = spx_csr_entries(&own.local) + spx_csr_entries(&own.halo) +
                         (b->known ? b->rows.start[b->rows.rows] : 0);
    SPX_TRY(spx_csr_allocate(b->a->type, near->rows, near->rows, most, to));
    int64_t *halo_index = spx_alloc(own.halo.cols, sizeof *halo_index), next = 0;
    if (!halo_index) return SPRAX_ERROR_MEMORY;
    for (int64_t j = 0; j < own.halo.cols; j++) halo_index[j] = index_of(b, own.ghost[j]);
    own.ghost = halo_index;
    append_ghost_rows(b, 0, near->first, &next, to);
    spx_rows_join_into(&own, near->first, to);
    append_ghost_rows(b, near->first + near->own, near->rows, &next, to);
    spx_free(halo_index);
    return SPRAX_OK;
}

static sprax_status build(builder *b, int layers, spx_rim rim, sprax_csr *csr)
{
    spx_neighbourhood *near = b->near;
    b->count = spx_halo_csr(b->a)->cols;
    b->ghost = spx_duplicate(b->a->shared->ghost, b->count, sizeof *b->ghost);
    if (!b->ghost) return SPRAX_ERROR_MEMORY;
    SPX_TRY(plan_ghosts(b));
    for (int layer = 1; layer < layers; layer++) SPX_TRY(add_layer(b));
    SPX_TRY(fetch_rim(b, rim));
    near->rows += b->count;
    near->first = spx_count_below(b->ghost, b->count, spx_extent_first(b->a->rows));
    if (near->rows > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "a subdomain of %" PRId64 " rows is too large: use more ranks",
                          near->rows);
    return join_rows(b, csr);
}

static sprax_status borrow_entries(const sprax_matrix *a, sprax_matrix **plain)
{
    SPX_TRY(spx_matrix_start(a->type, spx_extent_serial(a->rows.local),
                             spx_extent_serial(a->cols.local), a->options, plain));
    spx_matrix_hold_entries((spx_assembled){a->entries.csr, .borrows_start = true,
                                            .borrows_col = true, .borrows_value = true},
                            *plain);
    return SPRAX_OK;
}

sprax_status spx_neighbourhood_create(const sprax_matrix *a, int layers, spx_rim rim,
                                      spx_neighbourhood *near)
{
    *near = (spx_neighbourhood){.comm = a->rows.comm, .rows = a->rows.local, .own = a->rows.local};
    if (!a->shared && spx_is_distributed(a)) return borrow_entries(a, &near->a);
    if (!a->shared || layers == 0) {
        near->a = spx_matrix_retain(spx_matrix_local(a));
        return SPRAX_OK;
    }
    builder b = {.a = a, .near = near};
    sprax_csr csr = {0};
    sprax_status status = build(&b, layers, rim, &csr);
    spx_placed_rows_free(&b.rows);
    spx_free(b.known);
    spx_free(b.ghost);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&csr, spx_options_default(), &near->a);
    spx_csr_free(&csr);
    return status;
}

void spx_neighbourhood_free(spx_neighbourhood *near)
{
    sprax_matrix_destroy(&near->a);
    spx_exchange_destroy(&near->plan);
}

/* In bytes: the earlier ranks' ghosts, the rank's own items, the later ranks' ghosts. */
typedef struct {
    size_t before, own, after;
} layout;

static layout layout_of(const spx_neighbourhood *near, size_t item_size)
{
    return (layout){(size_t)near->first * item_size, (size_t)near->own * item_size,
                    (size_t)(near->rows - near->first - near->own) * item_size};
}

sprax_status spx_neighbourhood_fill(const spx_neighbourhood *near, size_t item_size, void *items)
{
    const layout at = layout_of(near, item_size);
    const void *ghosts = NULL;
    if (!near->plan) return SPRAX_OK;
    char *own = near->rows > 0 ? (char *)items + at.before : (char *)&ghosts;
    SPX_TRY(spx_exchange_start(near->plan, SPX_FORWARD, item_size, own));
    SPX_TRY(spx_exchange_finish(near->plan, SPX_FORWARD, item_size, &ghosts));
    if (at.before) memcpy(items, ghosts, at.before);
    if (at.after) memcpy(own + at.own, (const char *)ghosts + at.before, at.after);
    return SPRAX_OK;
}

sprax_status spx_neighbourhood_extend(const spx_neighbourhood *near, bool with_ghosts,
                                      const sprax_vector *x, sprax_vector *wide)
{
    const layout at = layout_of(near, sprax_type_size(x->type));
    spx_accesses open = {0};
    char *to = spx_open(&open, wide, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, x, SPRAX_READ);
    if (open.status != SPRAX_OK) return spx_close(&open);
    if (at.own) memcpy(to + at.before, from, at.own);
    if (with_ghosts) open.status = spx_neighbourhood_fill(near, sprax_type_size(x->type), to);
    if (!with_ghosts && at.before) memset(to, 0, at.before);
    if (!with_ghosts && at.after) memset(to + at.before + at.own, 0, at.after);
    return spx_close(&open);
}

sprax_status spx_neighbourhood_fold(const spx_neighbourhood *near, bool with_ghosts,
                                    const sprax_vector *wide, sprax_vector *x)
{
    const size_t size = sprax_type_size(x->type);
    const layout at = layout_of(near, size);
    spx_accesses open = {0};
    void *to = spx_open(&open, x, SPRAX_WRITE_ONLY), *ghosts = NULL;
    const char *from = spx_open(&open, wide, SPRAX_READ);
    if (open.status == SPRAX_OK && at.own) memcpy(to, from + at.before, at.own);
    if (open.status != SPRAX_OK || !with_ghosts || !near->plan) return spx_close(&open);
    open.status = spx_exchange_outbox(near->plan, SPX_BACKWARD, size, &ghosts);
    if (open.status != SPRAX_OK) return spx_close(&open);
    if (at.before) memcpy(ghosts, from, at.before);
    if (at.after) memcpy((char *)ghosts + at.before, from + at.before + at.own, at.after);
    open.status = spx_add_to_owners(near->plan, x->type, NULL, to);
    return spx_close(&open);
}
