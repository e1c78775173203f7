#include "ranks/shares.h"

enum { N = 90 };

/* Positive weights; every seventh vertex is a sink, and vertex 0 a hub. */
static sprax_matrix *random_graph(sprax_type type)
{
    triplets links = {0};
    uint64_t seed = 3;
    for (int64_t i = 0; i < N; i++)
        for (int k = 0; k < 4 && i % 7 != 3; k++)
            triplets_add(&links, i, k ? (int64_t)((random_uniform(&seed) + 1) * N / 2) : 0,
                         random_uniform(&seed) + 1.5);
    return triplets_finish(&links, type, N, N, "");
}

static sprax_vector *whole_scores(const sprax_matrix *graph, const sprax_vector *jump,
                                  const char *settings)
{
    sprax_options *options = options_of("pagerank_tolerance=1e-13 %s", settings);
    sprax_vector *own_jump = NULL, *scores = NULL, *whole = NULL;
    sprax_ranking result;
    if (jump)
        assert_ok(sprax_vector_redistribute(jump, sprax_matrix_row_distribution(graph), &own_jump));
    assert_ok(sprax_pagerank(graph, own_jump, options, &scores, &result));
    assert_true(result.converged && result.sinks == (N + 3) / 7);
    assert_ok(sprax_vector_redistribute(scores, NULL, &whole));

    int64_t count = 5, vertices[5], above = 0;
    double best[5];
    assert_ok(sprax_pagerank_leaders(scores, &count, vertices, best));
    for (int k = 0; k < 5; k++) assert_near(vector_at(whole, vertices[k]), best[k], 0);
    for (int64_t i = 0; i < N; i++) above += creall(vector_at(whole, i)) > best[4];
    assert_true(above == 4 && best[0] > best[1]);
    sprax_vector_destroy(&own_jump);
    sprax_vector_destroy(&scores);
    sprax_options_destroy(&options);
    return whole;
}

RANK_TEST(ranks_agree_with_one_process)
{
    static const char *const settings[] = {
        "", "pagerank_weights=off", "pagerank_sinks=even", "format=tiles", "pagerank_sinks=keep",
        ""};
    sprax_vector *jump = random_vector(SPRAX_FLOAT, N, 1, 5);
    assert_ok(sprax_vector_multiply(jump, jump, jump));
    for (int kind = 0; kind < KINDS; kind++) {
        sprax_matrix *whole = random_graph(kind % 2 ? SPRAX_FLOAT : SPRAX_DOUBLE);
        sprax_matrix *graph = share_of(comm, whole, kind, kind);
        sprax_vector *wanted = whole_scores(whole, kind > 1 ? jump : NULL, settings[kind]);
        sprax_vector *got = whole_scores(graph, kind > 1 ? jump : NULL, settings[kind]);
        for (int64_t i = 0; i < N; i++) assert_near(vector_at(got, i), vector_at(wanted, i), 1e-12);
        sprax_vector_destroy(&wanted);
        sprax_vector_destroy(&got);
        sprax_matrix_destroy(&graph);
        sprax_matrix_destroy(&whole);
    }
    sprax_vector_destroy(&jump);
}

static sprax_status rank_graph(const sprax_comm *comm, void *graph)
{
    (void)comm;
    sprax_vector *scores = NULL;
    const sprax_status status = sprax_pagerank(graph, NULL, NULL, &scores, NULL);
    assert_true((status == SPRAX_OK) == (scores != NULL));
    sprax_vector_destroy(&scores);
    return status;
}

RANK_TEST(failures_on_one_rank_reach_all)
{
    triplets links = {0};
    triplets_add(&links, N - 1, 0, -1);
    sprax_matrix *wholes[] = {triplets_finish(&links, SPRAX_DOUBLE, N, N, ""),
                              random_graph(SPRAX_FLOAT)};
    sprax_matrix *bad = share_of(comm, wholes[0], 1, 1), *good = share_of(comm, wholes[1], 0, 0);
    assert_fails(rank_graph(comm, bad), SPRAX_ERROR_INPUT,
                 "vertex 89 (counting from 0) has a link");
    fail_allocations_on_one_rank(comm, 3, rank_graph, good);
    sprax_matrix_destroy(&bad);
    sprax_matrix_destroy(&good);
    for (int w = 0; w < 2; w++) sprax_matrix_destroy(&wholes[w]);
}

RUN_RANK_TESTS(ON_RANKS(ranks_agree_with_one_process), ON_RANKS(failures_on_one_rank_reach_all))
