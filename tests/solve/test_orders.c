/* Orders that reduce fill, and the analysis that follows them. */
#include "support/support.h"

#include "base/options.h"
#include "base/scope.h"
#include "linalg/matrix.h"
#include "solve/direct/order/elimination.h"
#include "solve/direct/order/order.h"

#include <math.h>
#include <stdlib.h>

#ifdef SPX_HAVE_SUITESPARSE
#include <amd.h>
#endif

static const char *const specs[] = {
    "poisson5:60",   "poisson27:11", "mesh:900:3:900", "diagonal:1",     "diagonal:500",
    "triangular:90", "matrow:2000",  "banded:500:3",   "power-law:3000", "random:1500:1500:4"};

static spx_fill_graph graph_of(const char *spec)
{
    sprax_matrix *a = NULL;
    spx_fill_graph graph;
    assert_ok(sprax_gallery(spec, NULL, &a));
    assert_ok(spx_fill_graph_create(spx_matrix_csr(a), NULL, &graph));
    sprax_matrix_destroy(&a);
    return graph;
}

/* The operations of a Cholesky factorisation, by walking each row's subtree. */
static double operations_of(const spx_fill_graph *g, const int32_t *order)
{
    const size_t n = (size_t)g->n;
    int32_t *step = calloc(4 * n, sizeof *step), *parent = step + n, *seen = parent + n,
            *below = seen + n;
    for (int32_t k = 0; k < g->n; k++) step[order[k]] = k;
    for (int32_t v = 0; v < g->n; v++) assert_int_equal(order[step[v]], v);
    for (int32_t k = 0; k < g->n; k++)
        for (int64_t e = g->start[order[k]]; e < g->start[order[k] + 1]; e++)
            for (int32_t j = step[g->adjacent[e]]; j < k && seen[j] != k; j = parent[j]) {
                if (!parent[j]) parent[j] = k;
                seen[j] = k;
                below[j]++;
            }
    double operations = 0;
    for (int32_t k = 0; k < g->n; k++) operations += (below[k] + 1.0) * (below[k] + 1);
    free(step);
    return operations;
}

static double by_minimum_degree(const spx_fill_graph *g)
{
    int32_t *order = calloc((size_t)g->n + 1, sizeof *order);
    assert_ok(spx_minimum_degree(g, g->n, order));
    const double operations = operations_of(g, order);
    free(order);
    return operations;
}

static double by_dissection(const spx_fill_graph *g, const char *settings)
{
    int32_t *order = calloc((size_t)g->n, sizeof *order);
    sprax_options *options = options_of("%s", settings);
    const spx_scope outer = spx_scope_enter(options);
    assert_ok(spx_nested_dissection(g, 8, order));
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
    const double operations = operations_of(g, order);
    free(order);
    return operations;
}

TEST(minimum_degree_fills_about_as_little_as_amd)
{
#ifdef SPX_HAVE_SUITESPARSE
    for (size_t s = 0; s < sizeof specs / sizeof *specs; s++) {
        spx_fill_graph g = graph_of(specs[s]);
        int32_t *order = calloc(2 * (size_t)g.n + 1, sizeof *order), *start = order + g.n;
        for (int32_t v = 0; v <= g.n; v++) start[v] = (int32_t)g.start[v];
        assert_true(amd_order(g.n, start, g.adjacent, order, NULL, NULL) >= AMD_OK);
        assert_true(by_minimum_degree(&g) <= 1.2 * operations_of(&g, order));
        free(order);
        spx_fill_graph_free(&g);
    }
#else
    skip();
#endif
}

TEST(dissection_orders_any_graph)
{
    for (size_t s = 0; s < sizeof specs / sizeof *specs; s++) {
        spx_fill_graph g = graph_of(specs[s]);
        assert_true(by_dissection(&g, "") <= 4 * by_minimum_degree(&g));
        spx_fill_graph_free(&g);
    }
}

TEST(dissection_wins_on_solids_on_any_number_of_threads)
{
    const char *solids[] = {"poisson7:22", "poisson27:16"}; /* cut by levels, and by coarsening */
    for (int s = 0; s < 2; s++) {
        spx_fill_graph g = graph_of(solids[s]);
        const double operations = by_dissection(&g, "threads=1");
        assert_true(operations < 0.7 * by_minimum_degree(&g));
        assert_near(by_dissection(&g, "threads=3"), operations, 0);
        spx_fill_graph_free(&g);
    }
}

/* Each vertex becomes one to four that are all joined, in ascending lists. */
static spx_fill_graph with_twins(const spx_fill_graph *g)
{
    triplets entries = {0};
    for (int32_t v = 0; v < g->n; v++)
        for (int64_t e = g->start[v]; e <= g->start[v + 1]; e++) {
            const int32_t u = e < g->start[v + 1] ? g->adjacent[e] : v;
            for (int i = 0; i <= v % 4; i++)
                for (int j = 0; j <= u % 4; j++) triplets_add(&entries, 4 * v + i, 4 * u + j, 1);
        }
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, 4 * g->n, 4 * g->n, "");
    spx_fill_graph graph;
    assert_ok(spx_fill_graph_create(spx_matrix_csr(a), NULL, &graph));
    sprax_matrix_destroy(&a);
    return graph;
}

TEST(the_analysis_of_merged_twins_is_exact)
{
    spx_fill_graph nodes = graph_of("poisson7:9"), g = with_twins(&nodes);
    const double weights[] = {1, 1e4}; /* the second makes dissection worth trying */
    for (int w = 0; w < 2; w++) {
        spx_elimination plan;
        assert_ok(spx_elimination_plan(&g, weights[w], INFINITY, &plan));
        assert_near(plan.operations, operations_of(&g, plan.order), 0);
        assert_true(plan.operations < 1.2 * by_minimum_degree(&g));
        spx_elimination_free(&plan);
    }
    spx_fill_graph_free(&nodes);
    spx_fill_graph_free(&g);
}

TEST(both_can_be_interrupted)
{
    int32_t order[100];
    spx_fill_graph g = graph_of("poisson5:10");
    interrupt_after(0);
    assert_fails(spx_minimum_degree(&g, g.n, order), SPRAX_ERROR_INTERRUPTED, "interrupted");
    assert_fails(spx_nested_dissection(&g, 1, order), SPRAX_ERROR_INTERRUPTED, "interrupted");
    interrupt_never();
    spx_fill_graph_free(&g);
}

static sprax_status analyse(void *graph)
{
    spx_elimination plan;
    const sprax_status status = spx_elimination_plan(graph, 1e4, INFINITY, &plan);
    spx_elimination_free(&plan);
    return status;
}

TEST(every_allocation_may_fail)
{
    spx_fill_graph nodes = graph_of("poisson7:5"), g = with_twins(&nodes);
    fail_each_allocation(analyse, &g);
    spx_fill_graph_free(&nodes);
    spx_fill_graph_free(&g);
}

RUN_TESTS(cmocka_unit_test(minimum_degree_fills_about_as_little_as_amd),
          cmocka_unit_test(dissection_orders_any_graph),
          cmocka_unit_test(dissection_wins_on_solids_on_any_number_of_threads),
          cmocka_unit_test(the_analysis_of_merged_twins_is_exact),
          cmocka_unit_test(both_can_be_interrupted), cmocka_unit_test(every_allocation_may_fail))
