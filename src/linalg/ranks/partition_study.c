/* Comparing partitions. Each is found, its parts are brought to one rank each and priced there, and
 * where there is a rank for each part their products are timed. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "comm/alike.h"
#include "comm/distribution.h"
#include "linalg/ranks/shared.h"
#include "linalg/ranks/timing.h"

#include <math.h>
#include <string.h>

enum { MOST_PARTS = 1 << 16 }; /* each is surveyed */

/* A format that is predicted to be so many times slower is not worth a long timing. */
static const double HOPELESS = 20;

typedef struct {
    const sprax_matrix *a;
    const sprax_comm *comm;
    sprax_options *options;
    spx_rates rates;
    double seconds; /* for each timing, or 0 for none */
    spx_study_log *log;
    sprax_partition_study *study;
    spx_partition_job job[2]; /* by rows, and by columns */
} comparison;

/* The lines of one layout, moved so that each part is on one rank. */
typedef struct {
    sprax_distribution *lines, *across;
    sprax_matrix *matrix, *copy;
    spx_graph graph;
    int32_t *part, *owner;
    spx_move *move;
    double seconds;
} gathered;

static void gathered_free(gathered *g)
{
    sprax_distribution_destroy(&g->lines);
    sprax_distribution_destroy(&g->across);
    sprax_matrix_destroy(&g->matrix);
    sprax_matrix_destroy(&g->copy);
    spx_free(g->part);
    spx_free(g->owner);
    spx_move_destroy(&g->move);
}

/* The vector that a rectangular matrix multiplies lies in blocks. */
static void own_in_blocks(spx_extent across, int parts, int32_t *owner)
{
    const int64_t block = spx_block_length(across.global, parts);
    for (int64_t j = 0; j < across.local; j++)
        owner[j] = (int32_t)(spx_global_index(across, j) / block);
}

/* NULL for `part` stands for blocks. */
static sprax_status distribute(spx_extent from, int parts, const int32_t *part,
                               sprax_distribution **d)
{
    int32_t *rank = spx_alloc(from.local, sizeof *rank);
    if (!rank) return SPRAX_ERROR_MEMORY;
    if (!part) own_in_blocks(from, parts, rank);
    for (int64_t i = 0; i < from.local; i++)
        rank[i] = (int32_t)((int64_t)(part ? part : rank)[i] * from.comm->size / parts);
    const sprax_status status = sprax_distribution_by_owner(from.map, rank, d);
    spx_free(rank);
    return status;
}

static sprax_status move_lines(const sprax_matrix *m, const spx_layout *l, gathered *g)
{
    const double start = spx_seconds();
    SPX_TRY(distribute(m->rows, l->parts, l->part, &g->lines));
    if (m->rows.global == m->cols.global)
        g->across = sprax_distribution_retain(g->lines);
    else
        SPX_TRY(distribute(m->cols, l->parts, NULL, &g->across));
    SPX_TRY(sprax_matrix_redistribute(m, g->lines, g->across, &g->matrix));
    g->seconds = spx_seconds() - start;
    SPX_TRY(spx_matrix_graph(g->matrix, 1, &g->graph, &g->copy));
    g->part = spx_alloc(g->lines->local, sizeof *g->part);
    if (!g->part) return SPRAX_ERROR_MEMORY;
    SPX_TRY(spx_move_create(m->rows.map, g->lines, &g->move));
    return spx_move_items(g->move, SPX_FORWARD, sizeof *g->part, l->part, g->part);
}

static sprax_status price(const comparison *c, const spx_partition_job *job, spx_layout *l,
                          gathered *g, spx_rank_work *own)
{
    g->graph = job->graph;
    if (job->graph.halo) SPX_TRY(move_lines(job->matrix, l, g));
    const spx_extent across = (g->matrix ? g->matrix : job->matrix)->cols;
    const int32_t *part = g->matrix ? g->part : l->part;
    g->owner =
        spx_alloc(across.local + (g->graph.halo ? g->graph.halo->cols : 0), sizeof *g->owner);
    if (!g->owner) return SPRAX_ERROR_MEMORY;
    if (g->graph.square)
        memcpy(g->owner, part, (size_t)across.local * sizeof *part);
    else
        own_in_blocks(across, l->parts, g->owner);
    SPX_TRY(spx_graph_share_marks(&g->graph, g->owner));
    const spx_pricing pricing = {&g->graph,  part,      g->owner,
                                 c->options, &c->rates, c->study->products};
    return spx_layout_price(&pricing, l, own);
}

static void note(const comparison *c, int first, int end, const spx_rank_work *work, double seconds)
{
    if (c->log && seconds > 0)
        c->log->timing[c->log->count++] = (spx_rank_timing){0, first, end, *work, seconds};
}

static sprax_status time_form(const comparison *c, sprax_matrix *b, spx_form form,
                              const spx_rank_work *work, spx_priced_form *f)
{
    SPX_TRY(spx_comm_check(c->comm));
    const sprax_status status = sprax_matrix_set_format(b, spx_form_name(form));
    const sprax_status agreed = spx_comm_agree(c->comm, status);
    if (agreed != SPRAX_OK) return agreed == SPRAX_ERROR_UNSUPPORTED ? SPRAX_OK : agreed;
    SPX_TRY(sprax_matrix_tune(b, c->study->products, 0));
    spx_rank_times times;
    SPX_TRY(spx_time_ranks(b, c->seconds, &times));
    f->measured = spx_alloc_zeroed(c->comm->size, sizeof *f->measured);
    if (!f->measured) return SPRAX_ERROR_MEMORY;
    f->measured[c->comm->rank] = times.own + times.exchange;
    f->measured_product = times.product;
    if (spx_matrix_local(b)->entry_count > 0) note(c, 0, SPX_FIRST_EXCHANGE_TERM, work, times.own);
    if (work->of[SPX_RANK_MESSAGES] > 0)
        note(c, SPX_FIRST_EXCHANGE_TERM, SPX_FIRST_MOVE_TERM, work, times.exchange);
    SPX_TRY(sprax_comm_reduce(c->comm, SPRAX_MAX, c->comm->size, f->measured));
    return sprax_comm_reduce(c->comm, SPRAX_MAX, 1, &f->measured_product);
}

static sprax_status measure(const comparison *c, bool by_columns, spx_layout *l, gathered *g,
                            const spx_rank_work *own)
{
    spx_rank_work move = {0};
    move.of[SPX_RANK_MOVED_ENTRIES] = (double)l->tally[spx_layout_fullest(l)].entries;
    note(c, SPX_FIRST_MOVE_TERM, SPX_RANK_TERM_COUNT, &move, g->seconds);
    if (by_columns) sprax_matrix_destroy(&g->matrix);
    if (!g->lines)
        SPX_TRY(sprax_matrix_copy(c->a, SPRAX_NO_TRANSPOSE, c->a->type, c->options, &g->matrix));
    else if (by_columns)
        SPX_TRY(sprax_matrix_redistribute(c->a, g->across, g->lines, &g->matrix));
    const double fastest = spx_layout_product(l, spx_study_cheapest_form(c->study, l));
    const double hopeless = fmax(HOPELESS * fastest, c->seconds);
    for (spx_form form = 0; form < SPX_FORMS; form++)
        if (spx_layout_product(l, form) < hopeless)
            SPX_TRY(time_form(c, g->matrix, form, &own[form], &l->form[form]));
    return SPRAX_OK;
}

/* Files are read in blocks, so ranks that do not exist would start with those. */
static double set_up_seconds(const comparison *c, const spx_partition_job *job, const spx_layout *l,
                             const gathered *g)
{
    const bool in_place =
        l->parts == c->comm->size
            ? !g->lines || spx_extents_match(spx_extent_of(g->lines), job->graph.rows)
            : l->method == SPX_BY_BLOCK;
    const spx_balance b = spx_balance_of(l->tally, l->parts);
    return spx_search_seconds(&c->rates, l->method, &b.sum, l->parts) +
           (in_place ? 0 : spx_move_seconds(&c->rates, b.most, l->parts));
}

static sprax_status add_layout(const comparison *c, bool by_columns, spx_partition_method method,
                               unsigned forms)
{
    const spx_partition_job *job = &c->job[by_columns];
    spx_layout *l = &c->study->layout[c->study->count++];
    *l = (spx_layout){method, job->parts.count, .count = job->graph.rows.local,
                      .part = spx_graph_new_marks(&job->graph)};
    if (!l->part) return SPRAX_ERROR_MEMORY;
    for (spx_form form = 0; form < SPX_FORMS; form++) l->form[form].wanted = forms >> form & 1;
    SPX_TRY(spx_partition_rows(&job->graph, method, job->parts, l->part));
    gathered g = {0};
    spx_rank_work own[SPX_FORMS];
    sprax_status status = price(c, job, l, &g, own);
    if (status == SPRAX_OK) l->set_up = set_up_seconds(c, job, l, &g);
    if (status == SPRAX_OK && c->seconds > 0 && l->parts == c->comm->size)
        status = measure(c, by_columns, l, &g, own);
    gathered_free(&g);
    return status;
}

static bool same_pattern(const sprax_csr *a, const sprax_csr *b)
{
    return a->cols == b->cols &&
           memcmp(a->start, b->start, (size_t)(a->rows + 1) * sizeof *a->start) == 0 &&
           memcmp(a->col, b->col, (size_t)spx_csr_entries(a) * sizeof *a->col) == 0;
}

/* Where the pattern is symmetric, the columns divide as the rows do. */
static sprax_status is_symmetric(const comparison *c, bool *same)
{
    const spx_graph *g = &c->job[0].graph, *h = &c->job[1].graph;
    *same =
        g->square && spx_extents_match(g->rows, h->rows) && same_pattern(g->local, h->local) &&
        (!g->halo || (same_pattern(g->halo, h->halo) &&
                      memcmp(g->ghost, h->ghost, (size_t)g->halo->cols * sizeof *g->ghost) == 0));
    return spx_comm_all(c->comm, same);
}

enum { ALL_FORMS = (1 << SPX_FORMS) - 1, ROW_FORMS = (1 << SPX_FORM_CSC) - 1 };

/* The forms to price, as bits: [0] by rows, and [1] by columns. */
static sprax_status wanted_forms(const comparison *c, sprax_partition_request r, unsigned forms[2])
{
    const char *format = spx_option_text(c->options, SPX_OPTION_FORMAT);
    unsigned all = r.by_columns ? ALL_FORMS & ~ROW_FORMS : r.method ? ROW_FORMS : ALL_FORMS;
    if (strcmp(format, "auto") != 0) {
        spx_form form = 0;
        while (form < SPX_FORMS && strcmp(format, spx_form_name(form)) != 0) form++;
        all = 1U << form & (r.by_columns ? all : ALL_FORMS);
    }
    forms[0] = all & ROW_FORMS;
    forms[1] = all & ~ROW_FORMS;
    if (all) return SPRAX_OK;
    return sprax_fail(
        SPRAX_ERROR_INPUT,
        "partitions are compared by rows in csr, ell, coo or the planner's formats, and "
        "by columns in csc or coo+columns: not by %s in '%.80s'",
        r.by_columns ? "columns" : "rows", format);
}

static sprax_status compare(comparison *c, sprax_partition_request r)
{
    unsigned forms[2];
    SPX_TRY(wanted_forms(c, r, forms));
    const int64_t asked[] = {forms[0],   forms[1],       !r.method,
                             !r.weights, c->seconds > 0, c->study->products};
    SPX_TRY(spx_ranks_check_bytes(c->comm, sizeof asked, asked, "what to compare"));
    for (int side = 0; side < 2; side++) {
        r.by_columns = side;
        if (forms[side]) SPX_TRY(spx_partition_open(c->a, &r, &c->job[side]));
    }
    bool symmetric = false;
    if (forms[0] && forms[1]) SPX_TRY(is_symmetric(c, &symmetric));
    if (symmetric) forms[0] |= forms[1], forms[1] = 0;
    for (spx_partition_method method = 0; method < SPX_PARTITION_METHODS; method++)
        for (int side = 0; side < 2; side++) {
            const spx_partition_job *job = &c->job[side];
            const bool applies = r.method
                                     ? method == job->method
                                     : spx_partition_check(method, job->graph.square) == SPRAX_OK &&
                                           (!r.weights || spx_partition_takes_weights(method));
            if (forms[side] && applies) SPX_TRY(add_layout(c, side, method, forms[side]));
        }
    return spx_study_choose(c->study);
}

static sprax_status start(comparison *c, const sprax_partition_request *r, int64_t products,
                          const sprax_options *options)
{
    SPX_TRY(spx_check_timing(c->seconds));
    if (products < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the expected products are negative");
    if (r->parts > MOST_PARTS)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "at most %d parts can be compared", MOST_PARTS);
    SPX_TRY(sprax_options_create(options ? options : c->a->options, &c->options));
    sprax_partition_study *s = c->study = spx_alloc_zeroed(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (sprax_partition_study){c->a->rows.global, c->a->cols.global, c->a->entry_count, products,
                                 .parts = r->parts ? r->parts : spx_matrix_ranks(c->a)};
    SPX_TRY(spx_shared_rates(c->comm, c->options, &c->rates, s->profile));
    /* Ranks that do not exist have one thread each, unless the caller says otherwise. */
    return s->parts == c->comm->size ? SPRAX_OK : spx_options_suggest(c->options, "threads=1");
}

sprax_status spx_partition_compare(const sprax_matrix *a, const sprax_partition_request *request,
                                   int64_t products, double seconds, const sprax_options *options,
                                   spx_study_log *log, sprax_partition_study **study)
{
    const sprax_partition_request r = request ? *request : (sprax_partition_request){0};
    comparison c = {a, a->rows.comm, .seconds = seconds, .log = log};
    sprax_status status = start(&c, &r, products, options);
    if (status == SPRAX_OK) {
        const spx_scope outer = spx_scope_enter(c.options);
        c.study->threads = spx_threads();
        status = compare(&c, r);
        spx_scope_leave(outer);
    }
    spx_partition_close(&c.job[0]);
    spx_partition_close(&c.job[1]);
    sprax_options_destroy(&c.options);
    if (status != SPRAX_OK) sprax_partition_study_destroy(&c.study);
    *study = c.study;
    return status;
}

sprax_status sprax_partition_compare(const sprax_matrix *a, const sprax_partition_request *request,
                                     int64_t expected_products, double seconds,
                                     const sprax_options *options, sprax_partition_study **study)
{
    if (study) *study = NULL;
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_begin(a);
    sprax_status status =
        study ? spx_partition_compare(a, request, expected_products, seconds, options, NULL, study)
              : spx_fail_null("study");
    status = spx_matrix_end(a, outer, status);
    if (status != SPRAX_OK) sprax_partition_study_destroy(study);
    return status;
}
