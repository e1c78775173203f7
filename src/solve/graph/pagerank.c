/* PageRank by the power method (Page, Brin, Motwani and Winograd 1999):
 *
 *     x' = d A^T (x / w) + (1 - d) v + d (the sinks' score) u
 *
 * where w is the weight that leaves each vertex, and v and u say where jumps and the sinks' score
 * land. A sweep is one planned product and one pass over the vectors. */
#include <sprax/pagerank.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "linalg/ranks/shared.h"
#include "solve/graph/links.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* With no damping a walk need not settle at all. */
enum { MOST_SWEEPS = 100000 };

enum { CHANGE, IN_SINKS, SUMS };

typedef struct {
    const sprax_options *options;
    sprax_matrix *links;
    double *reciprocal;
    sprax_vector *x, *shares, *gathered; /* x / w, and A^T times that */
    sprax_vector *jump;                  /* v, or NULL where it is even */
} walk;

/* x = follow gathered + kept (x in sinks) + by_jump v + evenly. */
typedef struct {
    double follow, kept, by_jump, evenly;
    const double *reciprocal, *gathered, *jump;
    double *x, *shares;
    long double sums[SPX_MAX_THREADS][SUMS];
} sweep;

/* Sinks come at random, so nothing may branch on them. A batch's terms are found first, which the
 * compiler does with vectors, and are then added in independent sums. */
static void sweep_part(void *data, spx_part part)
{
    enum { LANES = 8, BATCH = 32 * LANES };
    sweep *s = data;
    const double follow = s->follow, kept = s->kept, evenly = s->evenly;
    const double by_jump = s->jump ? s->by_jump : 0;
    const double *restrict reciprocal = s->reciprocal, *restrict gathered = s->gathered;
    const double *restrict jump = s->jump ? s->jump : s->reciprocal;
    double *restrict x = s->x, *restrict shares = s->shares;
    double terms[SUMS][BATCH], sums[SUMS][LANES] = {{0}};
    for (int64_t first = part.begin; first < part.end; first += BATCH) {
        const int64_t count = spx_min(BATCH, part.end - first);
        if (count < BATCH) memset(terms, 0, sizeof terms);
        for (int64_t k = 0, i = first; k < count; k++, i++) {
            const double is_sink = 0.5 + copysign(0.5, 0 - reciprocal[i]); /* 0 - 0 is +0 */
            const double next =
                follow * gathered[i] + kept * is_sink * x[i] + evenly + by_jump * jump[i];
            terms[CHANGE][k] = fabs(next - x[i]);
            terms[IN_SINKS][k] = is_sink * next;
            x[i] = next;
            shares[i] = next * reciprocal[i];
        }
        for (int sum = 0; sum < SUMS; sum++)
            for (int k = 0; k < BATCH; k += LANES)
                for (int lane = 0; lane < LANES; lane++) sums[sum][lane] += terms[sum][k + lane];
    }
    for (int sum = 0; sum < SUMS; sum++)
        for (int lane = 0; lane < LANES; lane++) s->sums[part.index][sum] += sums[sum][lane];
}

static sprax_status run_sweep(const walk *w, sweep *s, long double sums[static SUMS])
{
    const spx_extent rows = w->x->rows;
    const int parts = spx_parts_for(rows.local);
    spx_accesses open = {0};
    if (!w->jump) s->evenly += s->by_jump / (double)rows.global;
    s->reciprocal = w->reciprocal;
    s->x = spx_open(&open, w->x, SPRAX_WRITE);
    s->shares = spx_open(&open, w->shares, SPRAX_WRITE_ONLY);
    s->gathered = spx_open(&open, w->gathered, SPRAX_READ);
    s->jump = w->jump ? spx_open(&open, w->jump, SPRAX_READ) : NULL;
    if (open.status == SPRAX_OK) spx_parallel_for(parts, rows.local, sweep_part, s);
    SPX_TRY(spx_close(&open));
    sums[CHANGE] = sums[IN_SINKS] = 0;
    for (int p = 0; p < parts; p++)
        for (int k = 0; k < SUMS; k++) sums[k] += s->sums[p][k];
    return spx_comm_reduce(rows.comm, SPRAX_SUM, SUMS, sums);
}

static sprax_status step(const walk *w, double damping, long double sums[static SUMS])
{
    const double spread = damping * (double)sums[IN_SINKS];
    sweep s = {.follow = damping, .by_jump = 1 - damping};
    if (spx_option_is(w->options, SPX_OPTION_PAGERANK_SINKS, "jump")) s.by_jump += spread;
    if (spx_option_is(w->options, SPX_OPTION_PAGERANK_SINKS, "keep")) s.kept = damping;
    if (spx_option_is(w->options, SPX_OPTION_PAGERANK_SINKS, "even"))
        s.evenly = spread / (double)w->x->rows.global;
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(sprax_matrix_apply(w->links, SPRAX_TRANSPOSE, 1, w->shares, 0, w->gathered));
    return run_sweep(w, &s, sums);
}

/* Each sweep shrinks the change by the damping at least, so past this many only rounding is left.
 */
static int64_t sweeps_needed(double damping, double tolerance)
{
    const double sweeps = log(fmin(fmax(tolerance, DBL_EPSILON / 2), 1) / 2) / log(damping) + 3;
    return damping < 1 && sweeps < MOST_SWEEPS ? (int64_t)sweeps : MOST_SWEEPS;
}

static sprax_status iterate(const walk *w, sprax_ranking *result)
{
    const double damping = spx_option_number(w->options, SPX_OPTION_PAGERANK_DAMPING);
    const double tolerance = spx_option_number(w->options, SPX_OPTION_PAGERANK_TOLERANCE);
    const int64_t needed = sweeps_needed(damping, tolerance);
    const int64_t most = spx_option_integer(w->options, SPX_OPTION_MAX_ITERATIONS, needed);
    long double sums[SUMS];
    SPX_TRY(spx_matrix_prepare(w->links, SPRAX_TRANSPOSE, spx_min(most, needed / 2), false));
    SPX_TRY(run_sweep(w, &(sweep){.by_jump = 1}, sums)); /* x = v */
    for (; result->iterations < most && !result->converged; result->iterations++) {
        SPX_TRY(step(w, damping, sums));
        result->converged = sums[CHANGE] <= tolerance;
    }
    result->change = (double)sums[CHANGE];
    return SPRAX_OK;
}

static sprax_status make_jump(const sprax_vector *given, walk *w)
{
    long double size = 0;
    if (given->columns != 1 || sprax_type_is_complex(given->type) ||
        !spx_extents_match(given->rows, w->x->rows))
        return sprax_fail(SPRAX_ERROR_INPUT, "the personalisation must be one real column, with a "
                                             "row for each vertex, distributed as the graph is");
    SPX_TRY(spx_vector_check_finite(given, "the personalisation"));
    SPX_TRY(sprax_vector_norm(given, SPRAX_NORM_MAX, &size));
    if (size == 0) return sprax_fail(SPRAX_ERROR_INPUT, "the personalisation is all zeros");
    SPX_TRY(spx_vector_like(w->x, &w->jump));
    SPX_TRY(sprax_vector_assign(1 / size, given, w->jump));
    SPX_TRY(sprax_vector_norm(w->jump, SPRAX_NORM_1, &size));

    spx_accesses open = {0};
    double *jump = spx_open(&open, w->jump, SPRAX_WRITE);
    for (int64_t i = 0; i < w->jump->rows.local && open.status == SPRAX_OK; i++) {
        if (jump[i] < 0)
            open.status = sprax_fail(SPRAX_ERROR_INPUT, "the personalisation has a negative value");
        jump[i] /= (double)size;
    }
    return spx_close(&open);
}

static sprax_status rank_vertices(const sprax_matrix *graph, const sprax_vector *personalisation,
                                  walk *w, sprax_ranking *result)
{
    if (graph->rows.global != graph->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "a graph's matrix must be square, not %.0f x %.0f",
                          (double)graph->rows.global, (double)graph->cols.global);
    if (!spx_extents_match(graph->rows, graph->cols))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a graph's rows and columns must be distributed alike");
    SPX_TRY(spx_ranks_check_options(graph->rows.comm, w->options));
    SPX_TRY(spx_ranks_check_alike(graph->rows.comm, personalisation != NULL,
                                  "whether there is a personalisation"));
    SPX_TRY(spx_links_create(graph, w->options, &w->links));
    w->reciprocal = spx_alloc(graph->rows.local, sizeof *w->reciprocal);
    if (!w->reciprocal) return SPRAX_ERROR_MEMORY;
    SPX_TRY(spx_links_weigh(w->links, w->reciprocal, &result->sinks));
    sprax_vector **const vectors[] = {&w->x, &w->shares, &w->gathered};
    for (int v = 0; v < 3; v++) {
        SPX_TRY(spx_vector_allocate(SPRAX_DOUBLE, graph->rows, 1, vectors[v]));
        SPX_TRY(sprax_vector_fill(0, *vectors[v]));
    }
    if (personalisation) SPX_TRY(make_jump(personalisation, w));
    SPX_TRY(iterate(w, result));
    const spx_multiplier *used = spx_matrix_multiplier(spx_matrix_local(w->links), SPRAX_TRANSPOSE);
    spx_format(result->format, sizeof result->format, "%s", *used->format ? used->format : "csr");
    return SPRAX_OK;
}

sprax_status sprax_pagerank(const sprax_matrix *graph, const sprax_vector *personalisation,
                            const sprax_options *options, sprax_vector **scores,
                            sprax_ranking *result)
{
    if (scores) *scores = NULL;
    if (!graph) return spx_fail_null("graph");
    const double begun = spx_seconds();
    const sprax_comm *comm = spx_matrix_comm(graph);
    sprax_ranking ranking = {.ranks = comm->size};
    sprax_options *own = NULL;
    sprax_matrix *held = spx_matrix_begin_reading(graph);
    spx_collective_begin(comm);
    sprax_status status = scores ? sprax_options_create(options, &own) : spx_fail_null("scores");
    const spx_scope outer = spx_scope_enter(graph->options), of_graph = spx_scope_enter(own);
    walk w = {.options = own};
    if (status == SPRAX_OK) status = rank_vertices(graph, personalisation, &w, &ranking);
    sprax_matrix_destroy(&w.links);
    spx_free(w.reciprocal);
    sprax_vector_destroy(&w.shares);
    sprax_vector_destroy(&w.gathered);
    sprax_vector_destroy(&w.jump);
    spx_scope_leave(of_graph);
    spx_scope_leave(outer);
    sprax_options_destroy(&own);
    status = spx_collective_end(comm, status);
    spx_matrix_end_reading(held);
    if (status != SPRAX_OK || !scores) {
        sprax_vector_destroy(&w.x);
        return status;
    }
    *scores = w.x;
    ranking.seconds = spx_seconds() - begun;
    if (result) *result = ranking;
    return SPRAX_OK;
}
