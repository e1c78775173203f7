#include "ranks/shares.h"

#include "comm/exchange.h"

#include <stdlib.h>
#include <string.h>

enum { N = 101 };

static void check_consistency(const sprax_comm *comm, const sprax_distribution *d, int64_t n)
{
    int64_t all[N], places[N], owned = sprax_distribution_owned(d);
    int owner[N];
    for (int64_t i = 0; i < n; i++) all[i] = i;
    assert_ok(sprax_distribution_owners(d, n, all, owner));
    assert_ok(spx_distribution_places(d, n, all, places));
    for (int64_t i = 0; i < n; i++) {
        const int64_t local = sprax_distribution_to_local(d, i);
        assert_int_equal(local >= 0, owner[i] == comm->rank);
        if (local < 0) continue;
        assert_int_equal(sprax_distribution_to_global(d, local), i);
        assert_int_equal(places[i], d->first[comm->rank] + local);
        owned--;
    }
    assert_int_equal(owned, 0);
    assert_ok(spx_distribution_indices(d, n, places, places));
    assert_memory_equal(places, all, (size_t)n * sizeof *all);
}

RANK_TEST(indices_places_and_owners_agree)
{
    const int64_t sizes[] = {0, 1, 4, N};
    for (int kind = 0; kind <= TEST_DISTRIBUTIONS; kind++)
        for (int s = 0; s < COUNT(sizes); s++) {
            sprax_distribution *d = any_distribution(comm, kind, sizes[s]);
            assert_int_equal(sprax_distribution_size(d), sizes[s]);
            check_consistency(comm, d, sizes[s]);
            sprax_distribution_destroy(&d);
        }
}

RANK_TEST(rules_hold_past_32_bits)
{
    const int64_t n = comm->size * INT64_C(2000000000), last = n - 1, chunk = 7;
    sprax_distribution *block = NULL, *cyclic = NULL;
    int owner = -1;
    assert_ok(sprax_distribution_block(comm, n, &block));
    assert_ok(sprax_distribution_cyclic(comm, n, chunk, &cyclic));
    assert_ok(sprax_distribution_owners(block, 1, &last, &owner));
    assert_int_equal(owner, comm->size - 1);
    assert_ok(sprax_distribution_owners(cyclic, 1, &last, &owner));
    assert_int_equal(owner, last / chunk % comm->size);
    if (owner == comm->rank)
        assert_int_equal(sprax_distribution_to_global(cyclic, cyclic->local - 1), last);
    sprax_distribution_destroy(&block);
    sprax_distribution_destroy(&cyclic);
    assert_fails(sprax_distribution_block(comm, 2 * n, &block), SPRAX_ERROR_UNSUPPORTED, "limit");
}

RANK_TEST(owners_make_a_distribution)
{
    for (int kind = 0; kind <= TEST_DISTRIBUTIONS; kind++) {
        sprax_distribution *from = any_distribution(comm, kind, N), *d = NULL;
        int owner[N];
        for (int64_t i = 0; i < from->local; i++)
            owner[i] = (int)(sprax_distribution_to_global(from, i) / 3 % comm->size);
        assert_ok(sprax_distribution_by_owner(from, owner, &d));
        for (int64_t i = 0; i < d->local; i++)
            assert_int_equal(sprax_distribution_to_global(d, i),
                             (i / 3 * comm->size + comm->rank) * 3 + i % 3);
        check_consistency(comm, d, N);
        sprax_distribution_destroy(&from);
        sprax_distribution_destroy(&d);
    }
}

RANK_TEST(items_move_between_any_two)
{
    for (int pair = 0; pair < (TEST_DISTRIBUTIONS + 1) * (TEST_DISTRIBUTIONS + 1); pair++) {
        const int a = pair / (TEST_DISTRIBUTIONS + 1), b = pair % (TEST_DISTRIBUTIONS + 1);
        sprax_distribution *from = any_distribution(comm, a, N), *to = any_distribution(comm, b, N);
        int64_t source[N], target[N], back[N];
        spx_move *move = NULL;
        for (int64_t i = 0; i < from->local; i++) source[i] = sprax_distribution_to_global(from, i);
        assert_ok(spx_move_create(from, to, &move));
        assert_ok(spx_move_items(move, SPX_FORWARD, sizeof *source, source, target));
        bool same = from->local == to->local;
        for (int64_t i = 0; i < to->local; i++) {
            assert_int_equal(target[i], sprax_distribution_to_global(to, i));
            same = same && target[i] == source[i];
        }
        assert_ok(spx_comm_all(comm, &same));
        assert_int_equal(spx_extents_match(spx_extent_of(from), spx_extent_of(to)), same);
        if (a < TEST_DISTRIBUTIONS && b < TEST_DISTRIBUTIONS) {
            assert_ok(spx_move_items(move, SPX_BACKWARD, sizeof *source, target, back));
            assert_memory_equal(back, source, (size_t)from->local * sizeof *back);
        }
        spx_move_destroy(&move);
        sprax_distribution_destroy(&from);
        sprax_distribution_destroy(&to);
    }
}

RANK_TEST(bad_input_on_one_rank_fails_all)
{
    const bool last = comm->rank == comm->size - 1;
    const int64_t first = 2 * (int64_t)comm->rank;
    sprax_distribution *d = NULL;
    assert_fails(sprax_distribution_indexed(comm, 2, (int64_t[]){first, last ? 0 : first + 1}, &d),
                 SPRAX_ERROR_INPUT, "index 0 is listed twice");
    assert_fails(sprax_distribution_indexed(comm, 2, (int64_t[]){first, last ? 99 : first + 1}, &d),
                 SPRAX_ERROR_INPUT, "index 99 is not among");
    assert_fails(sprax_distribution_sized(comm, last ? -1 : 3, &d), SPRAX_ERROR_INPUT, "negative");
    assert_fails(sprax_distribution_cyclic(comm, 9, !last, &d), SPRAX_ERROR_INPUT, "chunk");
    if (comm->size > 1)
        assert_fails(sprax_distribution_block(comm, 9 + last, &d), SPRAX_ERROR_INPUT,
                     "disagree on the distribution's size: from 9 to 10");
    assert_null(d);
}

static sprax_status make_index_set(const sprax_comm *comm, void *data)
{
    (void)data;
    const int64_t first = 2 * (int64_t)(comm->size - 1 - comm->rank);
    sprax_distribution *d = NULL, *e = NULL;
    sprax_status status = sprax_distribution_indexed(comm, 2, (int64_t[]){first + 1, first}, &d);
    if (status == SPRAX_OK) status = sprax_distribution_by_owner(d, (int[]){0, comm->rank}, &e);
    sprax_distribution_destroy(&d);
    sprax_distribution_destroy(&e);
    return status;
}

RANK_TEST(any_allocation_may_fail)
{
    fail_allocations_on_one_rank(comm, 1, make_index_set, NULL);
}

RANK_TEST(places_are_sorted_and_made_distinct)
{
    enum { MANY = 3000 };
    const double ranges[] = {10, 1e4, 1e15};
    uint64_t seed = (uint64_t)comm->rank;
    for (int r = 0; r < COUNT(ranges); r++) {
        int64_t given[MANY], places[MANY], count = MANY;
        int32_t slot[MANY];
        for (int k = 0; k < MANY; k++)
            given[k] =
                k % 5 == 4 ? given[k / 2] : (int64_t)((random_uniform(&seed) + 3) * ranges[r]);
        memcpy(places, given, sizeof given);
        assert_ok(spx_places_compact(&count, places, slot));
        for (int64_t k = 1; k < count; k++) assert_true(places[k - 1] < places[k]);
        for (int k = 0; k < MANY; k++) assert_true(slot[k] < count && places[slot[k]] == given[k]);
    }
}

RUN_RANK_TESTS(ON_RANKS(indices_places_and_owners_agree), ON_RANKS(rules_hold_past_32_bits),
               ON_RANKS(owners_make_a_distribution), ON_RANKS(items_move_between_any_two),
               ON_RANKS(bad_input_on_one_rank_fails_all), ON_RANKS(any_allocation_may_fail),
               ON_RANKS(places_are_sorted_and_made_distinct))
