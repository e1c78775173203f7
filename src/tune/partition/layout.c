/* Each part's local and halo pieces are built as its rank would hold them, and surveyed. So a
 * prediction needs no such rank, and all parts together cost a few passes over the matrix. */
#include "tune/partition/layout.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/spans.h"
#include "format/padding.h"
#include "tune/plan.h"

#include <math.h>
#include <string.h>

typedef struct {
    const spx_pricing *in;
    spx_layout *layout;
    spx_rank_work *own;
    int64_t *first; /* where each part's lines begin in `lines` */
    int32_t *lines;
    int64_t *held;     /* the elements of the vector that each part holds */
    int32_t *position; /* marks: of an element among its part's */
    int32_t *ghost;    /* marks: its number among the ghosts of the part at hand, or -1 */
    int32_t *met;      /* those ghosts */
    sprax_csr local, halo;
    int64_t fullest;
} pricer;

static void group_lines(const pricer *p)
{
    const spx_graph *g = p->in->graph;
    for (int64_t i = 0; i < g->rows.local; i++) p->first[p->in->part[i] + 2]++;
    for (int q = 0; q < p->layout->parts; q++) p->first[q + 2] += p->first[q + 1];
    for (int32_t i = 0; i < g->rows.local; i++) p->lines[p->first[p->in->part[i] + 1]++] = i;
    for (int64_t j = 0; j < g->local->cols; j++)
        p->position[j] = (int32_t)p->held[p->in->owner[j]]++;
    for (int64_t j = 0; g->halo && j < g->halo->cols; j++) /* in order, which is all that counts */
        p->position[g->local->cols + j] = (int32_t)j;
}

static void count_part(const pricer *p, int q, spx_tally *t)
{
    const spx_graph *g = p->in->graph;
    t->rows = p->first[q + 1] - p->first[q];
    for (const int32_t *i = p->lines + p->first[q]; i < p->lines + p->first[q + 1]; i++) {
        const int64_t before = t->halo_entries;
        for (int side = 0; side < 2; side++) {
            const spx_links links = spx_graph_links(g, side, *i);
            for (int64_t k = 0; k < links.count; k++) {
                const int64_t j = links.offset + links.col[k];
                if (p->in->owner[j] == q) continue;
                t->halo_entries++;
                if (p->ghost[j] < 0) p->met[p->ghost[j] = (int32_t)t->ghosts++] = (int32_t)j;
            }
        }
        t->entries += spx_graph_length(g, *i);
        p->layout->filled += spx_graph_length(g, *i) > 0;
        t->halo_rows += t->halo_entries > before;
        p->layout->longest = spx_max(p->layout->longest, spx_graph_length(g, *i));
    }
}

/* Ghosts are held in order of their owners. */
static sprax_status number_ghosts(const pricer *p, spx_tally *t)
{
    int64_t *key = spx_alloc(t->ghosts, sizeof *key), count = t->ghosts;
    int32_t *slot = spx_alloc(t->ghosts, sizeof *slot);
    for (int64_t k = 0; k < count && key; k++)
        key[k] = (int64_t)p->in->owner[p->met[k]] << 32 | p->position[p->met[k]];
    const sprax_status status =
        key && slot ? spx_places_compact(&count, key, slot) : SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count && status == SPRAX_OK; k++) {
        p->ghost[p->met[k]] = slot[k];
        p->layout->tally[key[k] >> 32].sends++;
        t->neighbours += k == 0 || key[k] >> 32 != key[k - 1] >> 32;
    }
    spx_free(key);
    spx_free(slot);
    return status;
}

static sprax_status build_pieces(pricer *p, int q, const spx_tally *t)
{
    const spx_graph *g = p->in->graph;
    const sprax_type type = g->local->type;
    const size_t size = sprax_type_size(type);
    SPX_TRY(spx_csr_allocate(type, t->rows, p->held[q], t->entries - t->halo_entries, &p->local));
    SPX_TRY(spx_csr_allocate(type, t->halo_rows, t->ghosts, t->halo_entries, &p->halo));
    const sprax_csr *piece[2] = {&p->local, &p->halo};
    int64_t end[2] = {0, 0};
    for (int64_t row = 0, halo_row = 0; row < t->rows; row++) {
        const int32_t i = p->lines[p->first[q] + row];
        for (int side = 0; side < 1 + (g->halo != NULL); side++) {
            const sprax_csr *from = side ? g->halo : g->local;
            for (int64_t k = from->start[i]; k < from->start[i + 1]; k++) {
                const int64_t j = side * g->local->cols + from->col[k];
                const bool far = p->in->owner[j] != q;
                piece[far]->col[end[far]] = far ? p->ghost[j] : p->position[j];
                spx_copy_item(size, from->value, k, piece[far]->value, end[far]++);
            }
        }
        p->local.start[row + 1] = end[0];
        if (end[1] > p->halo.start[halo_row]) p->halo.start[++halo_row] = end[1];
    }
    return spx_csr_canonicalise(&p->halo);
}

static double conversion_of(const pricer *p, spx_form form, const spx_piece *piece)
{
    static const spx_family family[SPX_FORMS] = {SPX_FAMILY_CSR, SPX_FAMILY_CSR, SPX_FAMILY_ELL,
                                                 SPX_FAMILY_COO, SPX_FAMILY_CSC, SPX_FAMILY_CSC};
    double work[SPX_TERM_COUNT] = {0};
    work[SPX_TERM_CONVERT_ENTRIES] = piece->entries / piece->survey.parts;
    work[SPX_TERM_CONVERT_ROWS] = piece->lines / piece->survey.parts;
    work[SPX_TERM_CONVERT_BYTES] = spx_piece_bytes(piece, form) / piece->survey.parts;
    return spx_predict_conversion(p->in->rates, family[form], work);
}

static bool ell_holds(const sprax_csr *a, const spx_piece *piece)
{
    const size_t slot = sprax_type_size(a->type) + sizeof *a->col;
    return spx_padding_check(a, "ell", piece->lines * piece->longest, slot) == SPRAX_OK;
}

/* Returns the seconds of the conversion, or infinity where there can be none. */
static double count_form(const pricer *p, spx_form form, const spx_piece *local, spx_piece halo,
                         spx_rank_work *work)
{
    if (form == SPX_FORM_ELL && !ell_holds(&p->local, local)) return INFINITY;
    const spx_form halo_form =
        form == SPX_FORM_ELL && !ell_holds(&p->halo, &halo) ? SPX_FORM_CSR : form;
    if (form == SPX_FORM_CSC && halo.entries > 0) halo.lines = local->lines; /* empty ones too */
    const double bytes = spx_piece_bytes(local, form) + spx_piece_bytes(&halo, halo_form);
    spx_count_piece(local, form, bytes, work);
    if (halo.entries > 0) spx_count_piece(&halo, halo_form, bytes, work);
    return conversion_of(p, form, local) + conversion_of(p, halo_form, &halo);
}

static sprax_status count_planned(pricer *p, const spx_tally *t, int threads, spx_rank_work *work,
                                  double *conversion)
{
    spx_plan_request request = {p->in->products, .options = p->in->options};
    spx_candidate local, halo = {0};
    SPX_TRY(spx_plan_predict(&p->local, &request, p->in->rates, false, &local));
    request.keep_order = true;
    if (t->halo_entries > 0)
        SPX_TRY(spx_plan_predict(&p->halo, &request, p->in->rates, false, &halo));
    spx_count_planned(local.seconds + halo.seconds, local.bytes + halo.bytes, threads, work);
    *conversion = local.conversion_seconds + halo.conversion_seconds;
    if (t->entries > p->fullest) memcpy(p->layout->planned, local.format, sizeof local.format);
    p->fullest = spx_max(p->fullest, t->entries);
    return SPRAX_OK;
}

static sprax_status price_pieces(pricer *p, int q, const spx_tally *t)
{
    const spx_piece local = spx_piece_of(&p->local), halo = spx_piece_of(&p->halo);
    for (spx_form form = 0; form < SPX_FORMS; form++) {
        spx_priced_form *f = &p->layout->form[form];
        if (!f->wanted) continue;
        spx_rank_work work = {0};
        double conversion = 0;
        if (form == SPX_FORM_PLANNED)
            SPX_TRY(count_planned(p, t, local.survey.parts, &work, &conversion));
        else
            conversion = count_form(p, form, &local, halo, &work);
        f->conversion = fmax(f->conversion, conversion);
        f->predicted[q] = isinf(conversion)
                              ? INFINITY
                              : spx_rank_seconds(p->in->rates, &work, 0, SPX_FIRST_MOVE_TERM);
        p->own[form] = work;
    }
    return SPRAX_OK;
}

static sprax_status price_part(pricer *p, int q)
{
    SPX_TRY(spx_poll_interrupt());
    spx_tally *t = &p->layout->tally[q];
    count_part(p, q, t);
    sprax_status status = number_ghosts(p, t);
    if (status == SPRAX_OK) status = build_pieces(p, q, t);
    if (status == SPRAX_OK) status = price_pieces(p, q, t);
    for (int64_t k = 0; k < t->ghosts; k++) p->ghost[p->met[k]] = -1;
    spx_csr_free(&p->local);
    spx_csr_free(&p->halo);
    return status;
}

/* Each part was priced by one rank, and the others hold 0 for it. */
static sprax_status combine(const pricer *p)
{
    const sprax_comm *comm = p->in->graph->rows.comm;
    const sprax_type type = p->in->graph->local->type;
    spx_layout *l = p->layout;
    SPX_TRY(spx_tally_sum(comm, l->parts, l->tally));
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_MAX, 1, &l->longest));
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_SUM, 1, &l->filled));
    const int fullest = spx_layout_fullest(l);
    int64_t root = p->first[fullest + 1] > p->first[fullest] ? comm->rank : 0;
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_MAX, 1, &root));
    SPX_TRY(spx_comm_broadcast(comm, (int)root, sizeof l->planned, l->planned));
    for (spx_form form = 0; form < SPX_FORMS; form++) {
        spx_priced_form *f = &l->form[form];
        if (!f->wanted) continue;
        SPX_TRY(sprax_comm_reduce(comm, SPRAX_MAX, l->parts, f->predicted));
        SPX_TRY(sprax_comm_reduce(comm, SPRAX_MAX, 1, &f->conversion));
        for (int q = 0; q < l->parts; q++) {
            spx_rank_work border = {0};
            spx_count_border(&l->tally[q], form, type, &border);
            f->predicted[q] += spx_rank_seconds(p->in->rates, &border, 0, SPX_FIRST_MOVE_TERM);
        }
        if (l->parts == comm->size)
            spx_count_border(&l->tally[comm->rank], form, type, &p->own[form]);
    }
    return SPRAX_OK;
}

static sprax_status price(pricer *p)
{
    spx_layout *l = p->layout;
    l->tally = spx_alloc_zeroed(l->parts, sizeof *l->tally);
    if (!l->tally) return SPRAX_ERROR_MEMORY;
    for (spx_priced_form *f = l->form; f < l->form + SPX_FORMS; f++)
        if (f->wanted && !(f->predicted = spx_alloc_zeroed(l->parts, sizeof *f->predicted)))
            return SPRAX_ERROR_MEMORY;
    memset(p->own, 0, SPX_FORMS * sizeof *p->own);
    group_lines(p);
    for (int q = 0; q < l->parts; q++)
        if (p->first[q + 1] > p->first[q]) SPX_TRY(price_part(p, q));
    return combine(p);
}

sprax_status spx_layout_price(const spx_pricing *pricing, spx_layout *layout, spx_rank_work *own)
{
    const spx_graph *g = pricing->graph;
    const int64_t marks = g->local->cols + (g->halo ? g->halo->cols : 0);
    pricer p = {pricing,
                layout,
                own,
                .first = spx_alloc_zeroed(2 * (int64_t)layout->parts + 2, sizeof(int64_t)),
                .lines = spx_alloc(g->rows.local + 3 * marks, sizeof(int32_t)),
                .fullest = -1};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (p.first && p.lines) {
        p.held = p.first + layout->parts + 2;
        p.position = p.lines + g->rows.local;
        p.ghost = p.position + marks;
        p.met = p.ghost + marks;
        memset(p.ghost, -1, (size_t)marks * sizeof *p.ghost);
        status = price(&p);
    }
    spx_free(p.first);
    spx_free(p.lines);
    return status;
}

void spx_layout_free(spx_layout *layout)
{
    spx_free(layout->part);
    spx_free(layout->tally);
    for (spx_form form = 0; form < SPX_FORMS; form++) {
        spx_free(layout->form[form].predicted);
        spx_free(layout->form[form].measured);
    }
    *layout = (spx_layout){0};
}

int spx_layout_fullest(const spx_layout *layout)
{
    int fullest = 0;
    for (int q = 1; q < layout->parts; q++)
        if (layout->tally[q].entries > layout->tally[fullest].entries) fullest = q;
    return fullest;
}

int spx_layout_slowest(const spx_layout *layout, const double *seconds)
{
    int slowest = 0;
    for (int q = 1; q < layout->parts; q++)
        if (seconds[q] > seconds[slowest]) slowest = q;
    return slowest;
}
