#include "support/support.h"

#include "linalg/matrix.h"
#include "solve/direct/fill_order.h"

#include <stdlib.h>

static spx_fill_graph graph_of(const char *spec)
{
    sprax_matrix *a = NULL;
    spx_fill_graph graph;
    assert_ok(sprax_gallery(spec, NULL, &a));
    assert_ok(spx_fill_graph_create(spx_matrix_csr(a), NULL, &graph));
    sprax_matrix_destroy(&a);
    return graph;
}

/* The entries below the diagonal of the Cholesky factor, by walking each row's subtree. */
static double fill(const spx_fill_graph *g, const int32_t *order)
{
    const size_t n = (size_t)g->n;
    int32_t *step = calloc(3 * n, sizeof *step), *parent = step + n, *seen = parent + n;
    double entries = 0;
    for (int32_t k = 0; k < g->n; k++) step[order[k]] = k;
    for (int32_t k = 0; k < g->n; k++) assert_int_equal(order[step[k]], k);
    for (int32_t k = 0; k < g->n; k++)
        for (int64_t e = g->start[order[k]]; e < g->start[order[k] + 1]; e++)
            for (int32_t j = step[g->adjacent[e]]; j < k && seen[j] != k; j = parent[j]) {
                if (!parent[j]) parent[j] = k;
                seen[j] = k;
                entries++;
            }
    free(step);
    return entries;
}

TEST(it_fills_about_as_little_as_amd)
{
    const char *specs[] = {"poisson5:60",    "poisson27:11",      "mesh:900:3:900", "diagonal:1",
                           "diagonal:50",    "triangular:30",     "matrow:2000",    "banded:500:3",
                           "power-law:3000", "random:1500:1500:4"};
    for (size_t s = 0; s < sizeof specs / sizeof *specs; s++) {
        spx_fill_graph g = graph_of(specs[s]);
        int32_t *order = calloc((size_t)g.n, sizeof *order);
        assert_ok(spx_own_minimum_degree(&g, order));
        const double own = fill(&g, order);
        assert_ok(spx_minimum_degree(&g, order));
        assert_true(own <= 1.1 * fill(&g, order));
        free(order);
        spx_fill_graph_free(&g);
    }
}

static bool at_once(void *data)
{
    (void)data;
    return true;
}

TEST(it_can_be_interrupted)
{
    int32_t order[100];
    spx_fill_graph g = graph_of("poisson5:10");
    sprax_set_interrupt(at_once, NULL);
    assert_fails(spx_own_minimum_degree(&g, order), SPRAX_ERROR_INTERRUPTED, "interrupted");
    sprax_set_interrupt(NULL, NULL);
    spx_fill_graph_free(&g);
}

RUN_TESTS(cmocka_unit_test(it_fills_about_as_little_as_amd),
          cmocka_unit_test(it_can_be_interrupted))
