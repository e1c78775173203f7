#include "support/ranks.h"

#include "base/status.h"
#include "comm/exchange.h"

#include <stdlib.h>

/* Each rank reads every `stride`th item of the next, and its own first. The last reads no others',
 * so the first rank hears from nobody and can run ahead. */
typedef struct {
    sprax_distribution *d;
    spx_exchange *plan;
    int64_t count, *places, *owned;
} chain;

static chain chain_of(const sprax_comm *comm, int64_t each, int64_t stride)
{
    chain c = {.places = calloc((size_t)each + 1, sizeof(int64_t)),
               .owned = calloc((size_t)each, sizeof(int64_t))};
    c.places[c.count++] = comm->rank * each;
    for (int64_t i = 0; i < each && comm->rank + 1 < comm->size; i += stride)
        c.places[c.count++] = (comm->rank + 1) * each + i;
    assert_ok(sprax_distribution_block(comm, each * comm->size, &c.d));
    assert_ok(spx_exchange_create(c.d, c.count, c.places, &c.plan));
    return c;
}

static void chain_free(chain *c)
{
    spx_exchange_destroy(&c->plan);
    sprax_distribution_destroy(&c->d);
    free(c->places);
    free(c->owned);
}

static sprax_status chain_start(chain *c, int64_t round)
{
    for (int64_t i = 0; i < c->d->local; i++)
        c->owned[i] = sprax_distribution_to_global(c->d, i) * 1000 + round;
    return spx_exchange_start(c->plan, SPX_FORWARD, sizeof(int64_t), c->owned);
}

static sprax_status chain_finish(chain *c, int64_t round)
{
    const void *arrived = NULL;
    SPX_TRY(spx_exchange_finish(c->plan, SPX_FORWARD, sizeof(int64_t), &arrived));
    for (int64_t k = 0; k < c->count; k++)
        assert_int_equal(((const int64_t *)arrived)[k], c->places[k] * 1000 + round);
    return SPRAX_OK;
}

RANK_TEST(plans_are_used_again_and_side_by_side)
{
    chain small = chain_of(comm, 10, 3), large = chain_of(comm, 40000, 1);
    for (int64_t round = 0; round < 20; round++) {
        assert_ok(chain_start(&large, round));
        assert_ok(chain_start(&small, round + 1));
        assert_ok(chain_finish(&small, round + 1));
        assert_ok(chain_finish(&large, round));
        if (round % 8 != 7) continue;
        chain_free(&small);
        small = chain_of(comm, 500 * round, 2);
    }
    chain_free(&small);
    chain_free(&large);
}

RANK_TEST(ghosts_go_back_to_their_owners)
{
    chain c = chain_of(comm, 50, 4);
    const void *arrived = NULL;
    int64_t once[60];
    assert_ok(spx_exchange_start(c.plan, SPX_BACKWARD, sizeof(int64_t), c.places));
    assert_ok(spx_exchange_finish(c.plan, SPX_BACKWARD, sizeof(int64_t), &arrived));
    assert_ok(spx_exchange_return(c.plan, sizeof(int64_t), c.places, once));
    assert_int_equal(c.plan->sends, comm->rank > 0 ? 14 : 1);
    for (int64_t k = 0; k < c.plan->sends; k++)
        assert_int_equal(once[k], sprax_distribution_to_global(c.d, c.plan->sent[k]));
    assert_memory_equal(arrived, once, (size_t)c.plan->sends * sizeof *once);
    chain_free(&c);
}

RANK_TEST(reductions_and_gathers_reach_every_rank)
{
    enum { MANY = 70 };
    const int ranks = comm->size;
    for (int count = 1; count <= MANY; count += MANY - 1) {
        double sums[MANY], most[MANY], least[MANY];
        for (int i = 0; i < count; i++) sums[i] = most[i] = least[i] = comm->rank + i;
        if (comm->rank == ranks / 2) most[0] = NAN;
        assert_ok(sprax_comm_reduce(comm, SPRAX_SUM, count, sums));
        assert_ok(sprax_comm_reduce(comm, SPRAX_MAX, count, most));
        assert_ok(sprax_comm_reduce(comm, SPRAX_MIN, count, least));
        for (int i = 0; i < count; i++) {
            assert_true(sums[i] == ranks * (i + (ranks - 1) / 2.0) && least[i] == i);
            assert_true(i == 0 ? isnan(most[i]) : most[i] == ranks - 1 + i);
        }
    }
    const int own[] = {comm->rank, comm->rank};
    spx_parcels all;
    assert_ok(spx_comm_gather(comm, ranks - 1, sizeof *own, comm->rank % 3, own, &all));
    for (int r = 0; r < ranks; r++) {
        assert_int_equal(all.start[r + 1] - all.start[r], comm->rank == ranks - 1 ? r % 3 : 0);
        for (int64_t k = all.start[r]; k < all.start[r + 1]; k++)
            assert_int_equal(((int *)all.items)[k], r);
    }
    spx_parcels_free(&all);
}

RANK_TEST(a_long_sum_goes_in_batches)
{
    enum { LONG = 40000 };
    int64_t *sums = calloc(LONG, sizeof *sums);
    for (int i = 0; i < LONG; i++) sums[i] = i;
    assert_ok(spx_comm_reduce_integers(comm, SPRAX_SUM, LONG, sums));
    for (int i = 0; i < LONG; i++) assert_int_equal(sums[i], i * comm->size);
    free(sums);
}

/* Rounds of exchanges and sums, of which the failing rank leaves before step `fail_at`. */
static sprax_status work(const sprax_comm *comm, chain *c, int failing, int fail_at)
{
    long double one = 1;
    for (int step = 0; step < 12; step++) {
        if (comm->rank == failing && step == fail_at)
            return sprax_fail(SPRAX_ERROR_NUMERIC, "gave up at step %d", step);
        if (step % 6 == 2) SPX_TRY(spx_comm_start_sum(comm, 1, &one));
        if (step % 6 == 4) SPX_TRY(spx_comm_finish_sum(comm, &one));
        if (step == 5) SPX_TRY(spx_comm_check(comm));
        SPX_TRY(chain_start(c, step));
        SPX_TRY(chain_finish(c, step));
    }
    assert_true(one == comm->size * comm->size);
    return SPRAX_OK;
}

RANK_TEST(a_failure_anywhere_reaches_all_and_leaves_the_plan_usable)
{
    const int64_t lengths[] = {5, 20000};
    for (int l = 0; l < COUNT(lengths); l++) {
        chain c = chain_of(comm, lengths[l], 1);
        for (int fail_at = 0; fail_at < 12; fail_at++) {
            spx_collective_begin(comm);
            assert_fails(spx_collective_end(comm, work(comm, &c, fail_at % comm->size, fail_at)),
                         SPRAX_ERROR_NUMERIC, comm->size > 1 ? "(on rank " : "gave up");
            if (fail_at % 3 == 0) assert_ok(sprax_comm_agree(comm, work(comm, &c, -1, 0)));
        }
        chain_free(&c);
    }
}

RANK_TEST(the_first_failure_wins)
{
    const sprax_status own = comm->rank == 0 ? sprax_fail(SPRAX_ERROR_INPUT, "the first")
                                             : sprax_fail(SPRAX_ERROR_SYSTEM, "another");
    assert_fails(sprax_comm_agree(comm, own), SPRAX_ERROR_INPUT, "the first");
    assert_string_equal(sprax_last_error(), "the first");
}

/* MPICH warns of what is pending at its end, and CMakeLists.txt takes that for a failure. */
RANK_TEST(a_communicator_may_outlive_mpi)
{
    sprax_comm *kept = NULL;
    if (*comm->transport.adapter) assert_ok(sprax_comm_world(NULL, &kept));
}

RUN_RANK_TESTS(ON_RANKS(a_communicator_may_outlive_mpi),
               ON_RANKS(plans_are_used_again_and_side_by_side),
               ON_RANKS(ghosts_go_back_to_their_owners),
               ON_RANKS(reductions_and_gathers_reach_every_rank),
               ON_RANKS(a_long_sum_goes_in_batches),
               ON_RANKS(a_failure_anywhere_reaches_all_and_leaves_the_plan_usable),
               ON_RANKS(the_first_failure_wins))
