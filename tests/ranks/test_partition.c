#include "base/memory.h"
#include "linalg/ranks/partition.h"
#include "linalg/ranks/shared.h"
#include "support/ranks.h"
#include "tune/partition/metis.h"

#include <sprax/sprax.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK, CYCLIC, MANY = 100000, WHY = 256 };

static sprax_matrix *shared_gallery(const sprax_comm *comm, const char *spec, int kind)
{
    sprax_matrix *whole = gallery(spec), *a;
    sprax_distribution *d = test_distribution(comm, kind, sprax_matrix_rows(whole));
    assert_ok(sprax_matrix_redistribute(whole, d, NULL, &a));
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&whole);
    return a;
}

/* On `d`, the share of entries in halos and the fullest rank's load over the mean are below these.
 */
static void assert_quality(const sprax_matrix *a, const sprax_distribution *d, double halo_share,
                           double excess)
{
    sprax_matrix *b;
    assert_ok(sprax_matrix_redistribute(a, d, NULL, &b));
    double most = (double)sprax_matrix_local_entries(b) / (double)b->entry_count;
    double halo = most - (double)spx_matrix_local(b)->entry_count / (double)b->entry_count;
    assert_ok(sprax_comm_reduce(d->comm, SPRAX_MAX, 1, &most));
    assert_ok(sprax_comm_reduce(d->comm, SPRAX_SUM, 1, &halo));
    assert_true(halo <= halo_share);
    assert_true(most * d->comm->size <= 1 + excess);
    sprax_matrix_destroy(&b);
}

static void assert_whole_nodes(const sprax_distribution *d, int size)
{
    assert_int_equal(d->local % size, 0);
    for (int64_t i = 0; i < d->local; i++)
        assert_int_equal(sprax_distribution_to_global(d, i),
                         sprax_distribution_to_global(d, i - i % size) / size * size + i % size);
}

static sprax_distribution *chosen(const sprax_matrix *a, const char *settings, int64_t products,
                                  int node_size, const char *words)
{
    sprax_options *options = options_of("profile=built-in %s", settings);
    sprax_distribution *d;
    char why[WHY];
    assert_ok(spx_partition_choose(a, options, products, node_size, &d, why, sizeof why));
    assert_non_null(strstr(why, a->shared ? words : "as given"));
    sprax_options_destroy(&options);
    return d;
}

RANK_TEST(a_shuffled_mesh_is_moved_from_any_distribution)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS && comm->size > 1; kind++) {
        const int size = kind % 2 ? 2 : 1;
        sprax_matrix *a =
            shared_gallery(comm, size > 1 ? "mesh:2501:2:2501:8" : "mesh:7001:1:7001:8", kind);
        sprax_distribution *d = chosen(a, "", MANY, size, "clusters");
        assert_quality(a, d, 0.04 + 0.012 * comm->size, 0.06);
        assert_whole_nodes(d, size);
        sprax_distribution_destroy(&d);
        sprax_matrix_destroy(&a);
    }
}

RANK_TEST(a_move_that_cannot_pay_is_not_made)
{
    sprax_matrix *a = shared_gallery(comm, "poisson7:12:12:160", BLOCK);
    assert_null(chosen(a, "", MANY, 1, "as given"));
    assert_null(chosen(a, "partition=block", MANY, 1, "as given"));
    sprax_matrix_destroy(&a);
    a = shared_gallery(comm, "mesh:3000:1:3000", BLOCK);
    assert_null(chosen(a, "", 3, 1, "as given"));
    assert_null(chosen(a, "partition=off", MANY, 1, "as given"));
    sprax_matrix_destroy(&a);
}

/* Its halos are large however it is cut. */
RANK_TEST(a_graph_with_no_locality_stays)
{
    sprax_matrix *a = shared_gallery(comm, "random:6000:6000:24", BLOCK);
    sprax_distribution *d = chosen(a, "", 30, 1, "as given");
    assert_null(d);
    sprax_matrix_destroy(&a);
}

RANK_TEST(a_dealt_band_returns_to_blocks)
{
    sprax_matrix *a = shared_gallery(comm, "banded:20000", CYCLIC);
    sprax_distribution *d = chosen(a, "", MANY, 1, "balanced");
    if (d) assert_quality(a, d, 0.001, 0.01);
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&a);
}

RANK_TEST(split_nodes_are_joined_for_few_products_too)
{
    sprax_matrix *a = shared_gallery(comm, "mesh:301:3", CYCLIC);
    sprax_distribution *d = chosen(a, "", 1, 3, "");
    if (comm->size > 1) assert_whole_nodes(d, 3);
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&a);
}

RANK_TEST(methods_on_loads_match_one_process)
{
    const char *const methods[] = {"block", "balanced", "cyclic", "sgbnz"};
    sprax_matrix *whole;
    assert_ok(sprax_gallery("random:300:200", NULL, &whole));
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_matrix *a = shared_gallery(comm, "random:300:200", kind);
        for (int k = 0; k < 2 * COUNT(methods); k++) {
            const sprax_partition_request r = {methods[k / 2], 7, NULL, 1 + kind % 2, k % 2};
            const sprax_distribution *d = r.by_columns ? a->cols.map : a->rows.map;
            int expected[300], part[300];
            assert_ok(sprax_partition(whole, &r, expected));
            assert_ok(sprax_partition(a, &r, part));
            for (int64_t i = 0; i < d->local; i++)
                assert_int_equal(part[i], expected[sprax_distribution_to_global(d, i)]);
        }
        sprax_matrix_destroy(&a);
    }
    sprax_matrix_destroy(&whole);
}

RANK_TEST(unequal_ranks_get_their_shares)
{
    sprax_matrix *a = shared_gallery(comm, "mesh:4000:1:4000:8", CYCLIC), *b;
    double *weights = calloc((size_t)comm->size, sizeof *weights);
    for (int r = 0; r < comm->size; r++) weights[r] = r + 1;
    const char *method = spx_metis_is_built_in() ? "metis" : "clusters";
    sprax_distribution *d;
    assert_ok(sprax_partition_distribution(
        a, &(sprax_partition_request){method, .weights = weights}, &d));
    assert_ok(sprax_matrix_redistribute(a, d, NULL, &b));
    const double share = 2.0 * (comm->rank + 1) / (comm->size * (comm->size + 1));
    assert_true((double)sprax_matrix_local_entries(b) < 1.05 * share * (double)b->entry_count);
    sprax_distribution_destroy(&d);
    assert_fails(sprax_partition_distribution(a, &(sprax_partition_request){.parts = 99}, &d),
                 SPRAX_ERROR_INPUT, "99 parts");
    free(weights);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&b);
}

RANK_TEST(hubs_and_loose_rows_are_balanced)
{
    const char *const specs[] = {"power-law:12000:4", "diagonal:9000", "diagonal:2"};
    for (int m = 0; m < COUNT(specs); m++) {
        sprax_matrix *a = shared_gallery(comm, specs[m], m + 2);
        sprax_distribution *d;
        assert_ok(sprax_partition_distribution(a, NULL, &d));
        assert_quality(a, d, 1, m < 2 ? 0.06 : comm->size);
        sprax_distribution_destroy(&d);
        sprax_matrix_destroy(&a);
    }
}

static sprax_status choose_once(const sprax_comm *comm, void *a)
{
    sprax_distribution *d = NULL;
    char why[WHY];
    spx_collective_begin(comm);
    const sprax_status status = spx_partition_choose(a, NULL, MANY, 2, &d, why, sizeof why);
    sprax_distribution_destroy(&d);
    return spx_collective_end(comm, status);
}

RANK_TEST(an_allocation_may_fail_on_one_rank)
{
    sprax_matrix *a = shared_gallery(comm, "mesh:150:2:150:5", CYCLIC);
    if (comm->size == 2) fail_allocations_on_one_rank(comm, 3, choose_once, a);
    sprax_matrix_destroy(&a);
}

RUN_RANK_TESTS(ON_RANKS(a_shuffled_mesh_is_moved_from_any_distribution),
               ON_RANKS(a_move_that_cannot_pay_is_not_made),
               ON_RANKS(a_graph_with_no_locality_stays), ON_RANKS(a_dealt_band_returns_to_blocks),
               ON_RANKS(split_nodes_are_joined_for_few_products_too),
               ON_RANKS(methods_on_loads_match_one_process),
               ON_RANKS(unequal_ranks_get_their_shares), ON_RANKS(hubs_and_loose_rows_are_balanced),
               ON_RANKS(an_allocation_may_fail_on_one_rank))
