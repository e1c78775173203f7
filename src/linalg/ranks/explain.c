/* A shared matrix's account of itself: the same text on every rank. */
#include "base/json.h"
#include "base/memory.h"
#include "base/status.h"
#include "linalg/ranks/border.h"

#include <inttypes.h>

typedef struct {
    int64_t rows, entries, halo_entries, ghosts, neighbours;
    char local[SPRAX_NAME_SIZE], halo[SPRAX_NAME_SIZE], device[SPRAX_NAME_SIZE];
} share;

static void describe(const sprax_matrix *a, share *own)
{
    const spx_shared *s = a->shared;
    const spx_border *b = s->border[SPRAX_NO_TRANSPOSE];
    const sprax_matrix *halo = !b ? NULL : b->way == SPX_FORWARD ? b->receiver : b->sender;
    own->rows = a->rows.local;
    own->halo_entries = s->halo.start ? spx_csr_entries(&s->halo) : 0;
    own->entries = s->local->entry_count + own->halo_entries;
    own->ghosts = s->exchange->ghosts;
    for (int r = 0; r < spx_matrix_comm(a)->size; r++)
        own->neighbours += s->exchange->from[r + 1] > s->exchange->from[r];
    spx_format(own->local, sizeof own->local, "%s", sprax_matrix_format(s->local));
    spx_format(own->halo, sizeof own->halo, "%s",
               halo && halo->entry_count > 0 ? sprax_matrix_format(halo) : "none");
    spx_format(own->device, sizeof own->device, "%s", sprax_context_name(sprax_matrix_context(a)));
}

static const char *method_of(const sprax_matrix *a)
{
    const spx_border *b = a->shared->border[SPRAX_NO_TRANSPOSE];
    return (b ? b->way == SPX_BACKWARD : spx_extent_is_shared(a->cols)) ? "columns" : "rows";
}

static void render_json(const sprax_matrix *a, const share *shares, spx_text *text)
{
    spx_json_open(text, "distribution", '{');
    spx_json_string(text, "rows", sprax_distribution_kind(a->rows.map));
    spx_json_string(text, "cols", sprax_distribution_kind(a->cols.map));
    spx_json_string(text, "multiplied_by", method_of(a));
    spx_json_open(text, "ranks", '[');
    for (const share *s = shares; s < shares + spx_matrix_comm(a)->size; s++) {
        spx_json_open(text, NULL, '{');
        spx_json_integer(text, "rows", s->rows);
        spx_json_integer(text, "nnz", s->entries);
        spx_json_integer(text, "halo_nnz", s->halo_entries);
        spx_json_integer(text, "ghosts", s->ghosts);
        spx_json_integer(text, "neighbours", s->neighbours);
        spx_json_string(text, "local_format", s->local);
        spx_json_string(text, "halo_format", s->halo);
        spx_json_string(text, "device", s->device);
        spx_json_close(text, '}');
    }
    spx_json_close(text, ']');
    spx_json_close(text, '}');
}

static void render_text(const sprax_matrix *a, const share *shares, spx_text *text)
{
    const int ranks = spx_matrix_comm(a)->size;
    spx_text_add(
        text, "It is shared among %d ranks (rows: %s, columns: %s), and multiplied by %s.\n", ranks,
        sprax_distribution_kind(a->rows.map), sprax_distribution_kind(a->cols.map), method_of(a));
    spx_text_add(text, "  %4s %10s %12s %12s %10s %10s  %s\n", "rank", "rows", "entries",
                 "in the halo", "ghosts", "neighbours", "local format, halo format, device");
    for (int r = 0; r < ranks; r++) {
        const share *s = &shares[r];
        spx_text_add(text,
                     "  %4d %10" PRId64 " %12" PRId64 " %12" PRId64 " %10" PRId64 " %10" PRId64
                     "  %s, %s, %s\n",
                     r, s->rows, s->entries, s->halo_entries, s->ghosts, s->neighbours, s->local,
                     s->halo, s->device);
    }
}

sprax_status spx_shared_render(const sprax_matrix *a, sprax_rendering how, spx_text *text,
                               int *fullest)
{
    share own = {0};
    spx_parcels all;
    spx_border *b = NULL;
    if (spx_matrix_has_border(a)) SPX_TRY(spx_matrix_border(a, SPRAX_NO_TRANSPOSE, &b));
    describe(a, &own);
    SPX_TRY(spx_comm_gather(spx_matrix_comm(a), SPX_EVERY_RANK, sizeof own, 1, &own, &all));
    const share *shares = all.items;
    *fullest = 0;
    for (int r = 1; r < all.count; r++)
        if (shares[r].entries > shares[*fullest].entries) *fullest = r;
    (how == SPRAX_AS_JSON ? render_json : render_text)(a, shares, text);
    if (how == SPRAX_AS_JSON)
        spx_json_integer(text, "fullest_rank", *fullest);
    else
        spx_text_add(text, "Rank %d is the fullest. This is its local part:\n", *fullest);
    spx_parcels_free(&all);
    return SPRAX_OK;
}
