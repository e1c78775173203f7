/* Global arrays as any compiler builds them. tests/compiler has the optimised loops. */
#include "support/ranks.h"

#include "base/status.h"

#include <complex.h>
#include <sprax/global.h>

enum { N = 53 };

typedef struct {
    char tag;
    long double weight;
} oddity;

static int64_t partner(int64_t i)
{
    return (7 * i + 3) % N;
}

RANK_TEST(elements_keep_their_indices)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_distribution *d = test_distribution(comm, kind, N);
        sprax_distribution *other = test_distribution(comm, (kind + 1) % TEST_DISTRIBUTIONS, N);
        SPRAX_GLOBAL(oddity) a;
        SPRAX_CREATE(&a, d);
        SPRAX_FORALL (i, d) {
            assert_true(SPRAX_AT(a, i).weight == 0);
            SPRAX_AT(a, i) = (oddity){(char)i, i / 3.0L};
        }
        SPRAX_FORALL (i, d) assert_true(SPRAX_GET(a, partner(i)).weight == partner(i) / 3.0L);
        assert_ok(sprax_global_redistribute(a, other));
        SPRAX_EACH_RANK (d)
            for (int i = 0; i < N; i++) assert_int_equal(SPRAX_GET(a, i).tag, i);
        sprax_global_destroy(&a);
        assert_null(a);
        sprax_distribution_destroy(&d);
        sprax_distribution_destroy(&other);
    }
}

RANK_TEST(updates_wait_for_the_end_of_the_loop)
{
    const int rank = sprax_comm_rank(comm), ranks = sprax_comm_size(comm);
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_distribution *d = test_distribution(comm, kind, N);
        SPRAX_GLOBAL(double complex) sum;
        SPRAX_GLOBAL(signed char) least;
        SPRAX_GLOBAL(unsigned) most;
        SPRAX_GLOBAL(oddity) last;
        SPRAX_CREATE(&sum, d);
        SPRAX_CREATE(&least, d);
        SPRAX_CREATE(&most, d);
        SPRAX_CREATE(&last, d);
        SPRAX_FORALL (i, d) {
            SPRAX_ADD(sum, i / 2, i + I);
            SPRAX_KEEP_MIN(least, i % 2, -i);
            SPRAX_KEEP_MAX(most, 0, i == 5 ? UINT32_MAX : 1);
            assert_true(SPRAX_GET(sum, i / 2) == 0);
        }
        SPRAX_EACH_RANK (d) {
            SPRAX_PUT(last, N - 1, (oddity){0, 0});
            SPRAX_PUT(last, N - 1, (oddity){1, rank});
        }
        SPRAX_EACH_RANK (d) {
            for (int i = 0; i < N / 2; i++) assert_true(SPRAX_GET(sum, i) == 4 * i + 1 + 2 * I);
            assert_true(SPRAX_GET(least, 0) == 1 - N && SPRAX_GET(least, 1) == 2 - N);
            assert_true(SPRAX_GET(most, 0) == UINT32_MAX);
            assert_true(SPRAX_GET(last, N - 1).tag == 1 &&
                        SPRAX_GET(last, N - 1).weight == ranks - 1);
        }
        sprax_global_destroy(&sum);
        sprax_global_destroy(&least);
        sprax_global_destroy(&most);
        sprax_global_destroy(&last);
        sprax_distribution_destroy(&d);
    }
}

RANK_TEST(misuse_is_named)
{
    sprax_distribution *d = test_distribution(comm, 1, N),
                       *shorter = test_distribution(comm, 0, N - 1);
    const int64_t foreign = (sprax_comm_rank(comm) + 1) % sprax_comm_size(comm);
    double value = 0;
    void *element = NULL;
    SPRAX_GLOBAL(double) a;
    SPRAX_CREATE(&a, d);
    assert_fails(sprax_global_find(a, N, &value, &element), SPRAX_ERROR_INPUT,
                 "index 53 is outside");
    assert_fails(sprax_global_redistribute(a, shorter), SPRAX_ERROR_INPUT, "differ in size");
    assert_fails(sprax_global_update(a, 0, SPRAX_ACCESS_PUT, 0, &value), SPRAX_ERROR_INPUT,
                 "only inside");
    if (sprax_comm_size(comm) > 1) {
        assert_fails(sprax_global_find(a, foreign, NULL, &element), SPRAX_ERROR_INPUT,
                     "does not own");
        assert_fails(sprax_global_find(a, foreign, &value, &element), SPRAX_ERROR_INPUT,
                     "only inside");
    }
    SPRAX_EACH_RANK (d) {
        SPRAX_ADD(a, 0, 1);
        assert_fails(sprax_global_update(a, 0, SPRAX_ACCESS_PUT, 0, &value), SPRAX_ERROR_INPUT,
                     "two ways");
        assert_fails(sprax_loop_begin(d, &(sprax_owned){0}), SPRAX_ERROR_INPUT,
                     "inside a parallel loop");
    }
    sprax_global_destroy(&a);
    sprax_distribution_destroy(&d);
    sprax_distribution_destroy(&shorter);
}

/* SPRAX_FORALL (i, d) SPRAX_ADD(y, i / 2, SPRAX_GET(x, partner(i)).tag), as sprax-cc would write
 * it. */
static void run_optimised(const sprax_distribution *d, void *x, void *y, sprax_strategy strategy)
{
    static _Thread_local sprax_site site;
    static const sprax_field tag = {offsetof(oddity, tag), 0, 1};
    const sprax_use uses[] = {
        {x, SPRAX_ACCESS_GET, .needs = 1, .item_size = 1, .fields = 1, .field = &tag},
        {y, SPRAX_ACCESS_ADD, .number = SPRAX_NUMBER_SIGNED}};
    const sprax_loop_form form = {2, 2, 1, uses, (const int[]){0, 1}, false};
    sprax_run run;
    assert_ok(sprax_run_begin(d, &form, strategy, &site, &run));
    assert_true(run.accepted);
    while (sprax_run_next(&run, __FILE__, __LINE__))
        for (int64_t local = run.begin; local < run.end; local++) {
            const int64_t i = sprax_owned_index(run.owned, local);
            if (run.pass == SPRAX_EXECUTOR) {
                ((int *)run.items[1])[*run.slots[1]++] += ((char *)run.items[0])[*run.slots[0]++];
            } else {
                sprax_note(&run.notes[0], partner(i));
                sprax_note(&run.notes[1], i / 2);
            }
        }
}

RANK_TEST(each_strategy_gives_the_same)
{
    sprax_options *small = options_of("prefetch_cache=1");
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_distribution *d = test_distribution(comm, kind, N);
        SPRAX_GLOBAL(oddity) x;
        SPRAX_GLOBAL(int) y;
        assert_ok(sprax_global_create(d, sizeof(oddity), small, &x));
        SPRAX_CREATE(&y, d);
        SPRAX_FORALL (i, d) SPRAX_AT(x, i).tag = (char)i;
        for (sprax_strategy how = SPRAX_PREFETCH; how <= SPRAX_REPLICATE_AND_AGREE; how++)
            run_optimised(d, x, y, how);
        SPRAX_FORALL (i, d)
            if (i < N / 2)
                assert_int_equal(SPRAX_AT(y, i), 3 * (partner(2 * i) + partner(2 * i + 1)));
        sprax_global_destroy(&x);
        sprax_global_destroy(&y);
        sprax_distribution_destroy(&d);
    }
    sprax_options_destroy(&small);
}

static sprax_status make_and_move(const sprax_comm *comm, void *data)
{
    (void)comm;
    sprax_distribution *const *d = data;
    SPRAX_GLOBAL(double) a;
    SPX_TRY(sprax_global_create(d[0], sizeof(double), NULL, &a));
    const sprax_status status = sprax_global_redistribute(a, d[1]);
    sprax_global_destroy(&a);
    return status;
}

RANK_TEST(any_allocation_may_fail)
{
    sprax_distribution *d[] = {test_distribution(comm, 0, N), test_distribution(comm, 4, N)};
    fail_allocations_on_one_rank(comm, 1, make_and_move, d);
    sprax_distribution_destroy(&d[0]);
    sprax_distribution_destroy(&d[1]);
}

RUN_RANK_TESTS(ON_RANKS(elements_keep_their_indices),
               ON_RANKS(updates_wait_for_the_end_of_the_loop), ON_RANKS(misuse_is_named),
               ON_RANKS(each_strategy_gives_the_same), ON_RANKS(any_allocation_may_fail))
