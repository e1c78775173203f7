#include "tune/partition/metis.h"

#ifdef SPX_HAVE_METIS

#include "base/memory.h"
#include "base/status.h"

#include <math.h>
#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* Calls to METIS come one at a time, and leave the process as it was. */
static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

#ifdef _WIN32 /* it has neither sigaction nor setstate */

static void enter(void)
{
    pthread_mutex_lock(&one_at_a_time);
}

static void leave(void)
{
    pthread_mutex_unlock(&one_at_a_time);
}

#else

static struct {
    _Alignas(int32_t) char own_random[128];
    char *random;
    struct sigaction on_abort, on_terminate;
} saved;

static void take_turn(void)
{
    pthread_mutex_lock(&one_at_a_time);
}

static void end_turn(void)
{
    pthread_mutex_unlock(&one_at_a_time);
}

/* A child forked during another thread's turn would wait for its end for ever. */
static void make_forks_wait(void)
{
    pthread_atfork(take_turn, end_turn, end_turn);
}

static void enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_forks_wait);
    take_turn();
    sigaction(SIGABRT, NULL, &saved.on_abort);
    sigaction(SIGTERM, NULL, &saved.on_terminate);
    saved.random = initstate(1, saved.own_random, sizeof saved.own_random);
}

static void leave(void)
{
    setstate(saved.random);
    sigaction(SIGABRT, &saved.on_abort, NULL);
    sigaction(SIGTERM, &saved.on_terminate, NULL);
    end_turn();
}

#endif

bool spx_metis_is_built_in(void)
{
    return true;
}

/* METIS sums weights in what may be 32 bits, so they are scaled to sum to about this. */
static const double WEIGHT_SUM = 1 << 28;

static void convert(const spx_cell_graph *graph, idx_t *start, idx_t *load, idx_t *adjacent,
                    idx_t *weight)
{
    const sprax_csr *a = &graph->links;
    const float *value = a->value;
    double loads = 1, weights = 1;
    for (int64_t v = 0; v < a->rows; v++) loads += graph->load[v];
    for (int64_t k = 0; k < spx_csr_entries(a); k++) weights += value[k];
    const double load_scale = WEIGHT_SUM / loads, weight_scale = fmin(1, WEIGHT_SUM / weights);
    for (int64_t v = 0; v <= a->rows; v++) start[v] = (idx_t)a->start[v];
    for (int64_t v = 0; v < a->rows; v++) load[v] = (idx_t)(graph->load[v] * load_scale) + 1;
    for (int64_t k = 0; k < spx_csr_entries(a); k++) {
        adjacent[k] = a->col[k];
        weight[k] = value[k] * weight_scale > 1 ? (idx_t)(value[k] * weight_scale) : 1;
    }
}

sprax_status spx_metis_cut(const spx_cell_graph *graph, spx_parts parts, int32_t *part)
{
    enum { BISECTION_EXCESS = 4, EXCESS = 15 }; /* thousandths of a part's load */
    const int64_t n = graph->links.rows, links = spx_csr_entries(&graph->links);
    idx_t *start = spx_alloc(3 * n + 1 + 2 * links, sizeof *start);
    real_t *shares = spx_alloc(parts.count, sizeof *shares);
    int outcome = METIS_ERROR_MEMORY;
    if (start && shares) {
        idx_t *load = start + n + 1, *answer = load + n, *adjacent = answer + n;
        convert(graph, start, load, adjacent, adjacent + links);
        const double sum = spx_parts_sum(parts);
        for (int p = 0; p < parts.count; p++) shares[p] = (real_t)(parts.share[p] / sum);

        idx_t vertices = (idx_t)n, constraints = 1, count = parts.count, cut,
              options[METIS_NOPTIONS];
        METIS_SetDefaultOptions(options);
        options[METIS_OPTION_UFACTOR] = count == 2 ? BISECTION_EXCESS : EXCESS;
        enter();
        outcome = (count == 2 ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
            &vertices, &constraints, start, adjacent, load, NULL, adjacent + links, &count, shares,
            NULL, options, &cut, answer);
        leave();
        for (int64_t v = 0; v < n && outcome == METIS_OK; v++) part[v] = (int32_t)answer[v];
    }
    spx_free(shares);
    spx_free(start);
    if (outcome == METIS_ERROR_MEMORY) return spx_fail_memory();
    return outcome == METIS_OK ? SPRAX_OK
                               : sprax_fail(SPRAX_ERROR_SYSTEM, "METIS failed (%d)", outcome);
}

#else

bool spx_metis_is_built_in(void)
{
    return false;
}

sprax_status spx_metis_cut(const spx_cell_graph *graph, spx_parts parts, int32_t *part)
{
    (void)graph, (void)parts, (void)part;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "METIS is not built in");
}

#endif
