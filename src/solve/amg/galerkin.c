/* The next level's matrix, R A P. Across ranks it is a sum: each rank multiplies its own columns of
 * R and rows of A by P, for which it fetches P's ghost rows, and sends the rows of that product to
 * their owners. So gathering a level on fewer ranks costs no further step. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/triple_product.h"
#include "solve/amg/hierarchy.h"

#include <math.h>
#include <string.h>

/* P's ghost rows. Their columns are those of the footprint, followed by the further ones that they
 * alone reach. */
typedef struct {
    sprax_csr rows;
    int64_t *place; /* by column */
} ghost_rows;

/* `reached` lists the ghost rows' places in rising order, and becomes their columns. */
static int64_t number_columns(const spx_footprint *footprint, int64_t count, int64_t *reached,
                              int64_t *place)
{
    const int64_t known = footprint->exchange->ghosts;
    int64_t cols = known, at = 0;
    memcpy(place, footprint->place, (size_t)known * sizeof *place);
    for (int64_t k = 0; k < count; k++) {
        while (at < known && place[at] < reached[k]) at++;
        const int64_t column = at < known && place[at] == reached[k] ? at : cols++;
        place[column] = reached[k];
        reached[k] = column;
    }
    return cols;
}

/* Takes the arrays that it can use out of `fetched`. */
static sprax_status localise(const spx_footprint *footprint, spx_placed_rows *fetched,
                             ghost_rows *ghosts)
{
    const int64_t entries = fetched->start[fetched->rows];
    int64_t count = entries;
    int32_t *col = spx_alloc(entries, sizeof *col);
    ghosts->rows =
        (sprax_csr){fetched->type, fetched->rows, 0, fetched->start, col, fetched->value};
    fetched->start = fetched->value = NULL;
    if (!col) return SPRAX_ERROR_MEMORY;
    SPX_TRY(spx_places_compact(&count, fetched->place, col));
    ghosts->place = spx_alloc(footprint->exchange->ghosts + count, sizeof *ghosts->place);
    if (!ghosts->place) return SPRAX_ERROR_MEMORY;
    ghosts->rows.cols = number_columns(footprint, count, fetched->place, ghosts->place);
    for (int64_t k = 0; k < entries; k++) col[k] = (int32_t)fetched->place[col[k]];
    return SPRAX_OK;
}

/* For the fetch, all of P is a halo part. */
static sprax_status fetch_ghost_rows(const spx_galerkin *terms, ghost_rows *ghosts)
{
    const spx_footprint *footprint = terms->footprint;
    spx_split_rows split = {*terms->p, *terms->p, footprint->place};
    spx_placed_rows fetched = {0};
    split.local.start = spx_alloc_zeroed(terms->p->rows + 1, sizeof *split.local.start);
    sprax_status status = split.local.start ? spx_rows_fetch(terms->wide->by_row, &split,
                                                             footprint->exchange->owners, &fetched)
                                            : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = localise(footprint, &fetched, ghosts);
    spx_free(split.local.start);
    spx_placed_rows_free(&fetched);
    return status;
}

/* Rows on their way to their owners, in the order of the plan's `sent`. */
typedef struct {
    int64_t *length;
    spx_parcels places, values;
} arriving_rows;

static sprax_status send_rows(const spx_exchange *plan, const sprax_csr *term, const int64_t *place,
                              arriving_rows *rows)
{
    const sprax_comm *comm = plan->owners->comm;
    const int64_t entries = spx_csr_entries(term);
    int64_t *length = spx_alloc(term->rows, sizeof *length);
    int64_t *start = spx_alloc(comm->size + 1, sizeof *start);
    int64_t *placed = spx_alloc(entries, sizeof *placed);
    rows->length = spx_alloc(plan->sends, sizeof *rows->length);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (length && start && placed && rows->length) {
        for (int64_t i = 0; i < term->rows; i++) length[i] = term->start[i + 1] - term->start[i];
        for (int r = 0; r <= comm->size; r++) start[r] = term->start[plan->from[r]];
        for (int64_t k = 0; k < entries; k++) placed[k] = place[term->col[k]];
        status = spx_exchange_return(plan, sizeof *length, length, rows->length);
    }
    if (status == SPRAX_OK)
        status = spx_comm_all_to_all(comm, sizeof *placed, start, placed, &rows->places);
    spx_free(placed);
    if (status == SPRAX_OK)
        status = spx_comm_all_to_all(comm, sprax_type_size(term->type), start, term->value,
                                     &rows->values);
    spx_free(length);
    spx_free(start);
    return status;
}

/* Lays the terms of each row end to end. */
static sprax_status collect_rows(const spx_exchange *plan, const arriving_rows *arrived,
                                 spx_placed_rows *rows)
{
    const size_t size = sprax_type_size(rows->type);
    int64_t *next = spx_alloc_zeroed(rows->rows, sizeof *next);
    rows->start = spx_alloc(rows->rows + 1, sizeof *rows->start);
    rows->place = spx_alloc(arrived->places.count, sizeof *rows->place);
    rows->value = spx_alloc(arrived->places.count, size);
    const bool allocated = next && rows->start && rows->place && rows->value;
    if (allocated) {
        for (int64_t k = 0; k < plan->sends; k++) next[plan->sent[k]] += arrived->length[k];
        spx_counts_to_places(1, rows->rows, next, rows->start);
    }
    for (int64_t k = 0, from = 0; allocated && k < plan->sends; from += arrived->length[k++]) {
        const int64_t to = next[plan->sent[k]], length = arrived->length[k];
        memcpy(rows->place + to, (const int64_t *)arrived->places.items + from,
               (size_t)length * sizeof *rows->place);
        memcpy(spx_element(rows->type, rows->value, to),
               spx_element(rows->type, arrived->values.items, from), (size_t)length * size);
        next[plan->sent[k]] += length;
    }
    spx_free(next);
    return allocated ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Frees `term` on the way. */
static sprax_status add_terms(const spx_exchange *plan, sprax_csr *term, const int64_t *place,
                              spx_split_rows *sum)
{
    arriving_rows arrived = {0};
    spx_placed_rows rows = {.type = term->type, .rows = plan->owners->local};
    sprax_status status = send_rows(plan, term, place, &arrived);
    spx_csr_free(term);
    if (status == SPRAX_OK) status = collect_rows(plan, &arrived, &rows);
    spx_free(arrived.length);
    spx_parcels_free(&arrived.places);
    spx_parcels_free(&arrived.values);
    if (status == SPRAX_OK) status = spx_placed_rows_split(&rows, plan->owners, sum);
    spx_placed_rows_free(&rows);
    return status;
}

static sprax_status multiply(const spx_galerkin *terms, const sprax_csr *more_of_p, double most,
                             sprax_csr *rap)
{
    const spx_triple triple = {terms->r, &terms->wide->a, terms->p, more_of_p, terms->group};
    const sprax_status status = spx_triple_product(&triple, most, rap);
    bool too_dense = status == SPRAX_ERROR_UNSUPPORTED;
    if (!too_dense) SPX_TRY(status);
    SPX_TRY(spx_comm_any(terms->wide->comm, &too_dense));
    if (too_dense) spx_csr_free(rap);
    return SPRAX_OK;
}

/* Where rows are scattered the ranks' terms overlap, so one may well exceed its share of the limit.
 */
static sprax_status add_up_ranks(const spx_galerkin *terms, sprax_matrix **coarse)
{
    const double overlap = 32;
    const spx_exchange *plan = terms->footprint->exchange;
    const double share =
        (double)(terms->wide->a.rows + 1) / (double)terms->wide->by_row->owners->global;
    const double most = fmin(terms->most, overlap * share * terms->most + pow(SPX_MOST_DENSE, 2));
    ghost_rows ghosts = {0};
    sprax_csr term = {0};
    spx_split_rows sum = {0};
    sprax_status status = fetch_ghost_rows(terms, &ghosts);
    if (status == SPRAX_OK) status = multiply(terms, &ghosts.rows, most, &term);
    spx_csr_free(&ghosts.rows);
    const bool fits = term.start != NULL;
    if (status == SPRAX_OK && fits) status = add_terms(plan, &term, ghosts.place, &sum);
    if (status == SPRAX_OK && fits)
        status = spx_matrix_adopt_split(&sum, plan->owners, plan->owners, terms->options, coarse);
    if (*coarse && (double)(*coarse)->entry_count > terms->most) sprax_matrix_destroy(coarse);
    spx_csr_free(&term);
    spx_free(ghosts.place);
    return status;
}

sprax_status spx_galerkin_product(const spx_galerkin *terms, sprax_matrix **coarse)
{
    sprax_csr rap = {0};
    *coarse = NULL;
    if (terms->footprint->exchange) return add_up_ranks(terms, coarse);
    SPX_TRY(multiply(terms, NULL, terms->most, &rap));
    return rap.start ? spx_matrix_adopt(&rap, terms->options, coarse) : SPRAX_OK;
}
