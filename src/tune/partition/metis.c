#include "tune/partition/metis.h"

#include "base/memory.h"
#include "base/status.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

#ifdef _WIN32 /* it has neither sigaction nor setstate */

void spx_metis_enter(void)
{
    pthread_mutex_lock(&one_at_a_time);
}

void spx_metis_leave(void)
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

void spx_metis_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_forks_wait);
    take_turn();
    sigaction(SIGABRT, NULL, &saved.on_abort);
    sigaction(SIGTERM, NULL, &saved.on_terminate);
    saved.random = initstate(1, saved.own_random, sizeof saved.own_random);
}

void spx_metis_leave(void)
{
    setstate(saved.random);
    sigaction(SIGABRT, &saved.on_abort, NULL);
    sigaction(SIGTERM, &saved.on_terminate, NULL);
    end_turn();
}

#endif

#ifdef SPX_HAVE_METIS

#include <metis.h>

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
        weight[k] = (idx_t)fmax(1, value[k] * weight_scale);
    }
}

sprax_status spx_metis_bisect(const spx_cell_graph *graph, double share, int32_t *side)
{
    const int64_t n = graph->links.rows, links = spx_csr_entries(&graph->links);
    idx_t *start = spx_alloc(3 * n + 1 + 2 * links, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    idx_t *load = start + n + 1, *answer = load + n, *adjacent = answer + n;
    convert(graph, start, load, adjacent, adjacent + links);

    idx_t vertices = (idx_t)n, constraints = 1, parts = 2, cut, options[METIS_NOPTIONS];
    real_t shares[2] = {(real_t)share, (real_t)(1 - share)};
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_UFACTOR] = 4; /* thousandths of excess load */
    spx_metis_enter();
    const int outcome =
        METIS_PartGraphRecursive(&vertices, &constraints, start, adjacent, load, NULL,
                                 adjacent + links, &parts, shares, NULL, options, &cut, answer);
    spx_metis_leave();
    for (int64_t v = 0; v < n && outcome == METIS_OK; v++) side[v] = (int32_t)answer[v];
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

sprax_status spx_metis_bisect(const spx_cell_graph *graph, double share, int32_t *side)
{
    (void)graph, (void)share, (void)side;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "METIS is not built in");
}

#endif
