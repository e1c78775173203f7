/* Multigrid on many ranks, for which threads stand in. */
#include "solve/amg/across.h"
#include "solve/amg/bars.h"
#include "solve/amg/whirl.h"

/* A failed assertion on a rank's thread cannot be unwound. */
__attribute__((constructor)) static void end_at_a_failure(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", true);
}

typedef struct {
    sprax_matrix *whole;
    const char *settings, *words;
    int kind;
    int64_t iterations;
    bool flows;
} trial;

static void run_trial(const sprax_comm *comm, void *data)
{
    trial *t = data;
    sprax_matrix *own = NULL; /* a collective call holds its matrix's lock */
    assert_ok(sprax_matrix_copy(t->whole, SPRAX_NO_TRANSPOSE, SPRAX_DOUBLE, NULL, &own));
    sprax_matrix *a = share_of(comm, own, t->kind, t->kind);
    sprax_matrix_destroy(&own);
    const int64_t count =
        t->flows ? iterations_for((sprax_problem){.a = a}, "bicgstab", t->settings, t->words)
                 : iterations_for(definite(a), "cg", t->settings, t->words);
    if (comm->rank == 0) t->iterations = count;
    sprax_matrix_destroy(&a);
}

/* Destroys the matrix. */
static void assert_scales(sprax_matrix *whole, const char *words)
{
    const int kinds[] = {BLOCK_ROWS, SHUFFLED_ROWS};
    trial t = {whole, "", words, BLOCK_ROWS, 0, false};
    on_thread_ranks(1, run_trial, &t);
    const int64_t alone = t.iterations;
    for (int k = 0; k < COUNT(kinds); k++) {
        t.kind = kinds[k];
        on_thread_ranks(16, run_trial, &t);
        assert_in_range(t.iterations, 1, 13 * alone / 10);
    }
    sprax_matrix_destroy(&whole);
}

TEST(iterations_grow_by_at_most_30_percent_on_16_ranks)
{
    assert_scales(gallery("poisson27:28"), "constants");
    assert_scales(gallery("poisson7:32"), "constants");
    assert_scales(gallery("diffusion7:30"), "constants");
    assert_scales(bar_matrix((bar){3, 25, 11, .type = SPRAX_DOUBLE}), "recovered");
}

TEST(levels_are_gathered_as_they_shrink)
{
    const char *levels[] = {"on 8 ranks) ", "on 3 ranks) ", "on 1 rank) rows"};
    trial t = {gallery("poisson5:200"), "amg_rank_rows=2000", "", BLOCK_ROWS, 0, false};
    for (int l = 0; l < COUNT(levels); l++) {
        t.words = levels[l];
        on_thread_ranks(8, run_trial, &t);
    }
    sprax_matrix_destroy(&t.whole);
}

TEST(a_flow_converges_across_ranks)
{
    trial t = {whirl(100, 0.01), "", "", BLOCK_ROWS, 0, true};
    on_thread_ranks(7, run_trial, &t);
    assert_in_range(t.iterations, 1, 16);
    sprax_matrix_destroy(&t.whole);
}

RUN_TESTS(cmocka_unit_test(a_flow_converges_across_ranks),
          cmocka_unit_test(iterations_grow_by_at_most_30_percent_on_16_ranks),
          cmocka_unit_test(levels_are_gathered_as_they_shrink))
