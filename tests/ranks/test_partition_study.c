#include "linalg/ranks/shared.h"
#include "shares.h"
#include "tune/partition/study.h"

#include <sprax/sprax.h>
#include <string.h>

enum { MANY = 100000 };

static sprax_matrix *shared_gallery(const sprax_comm *comm, const char *spec, const char *settings)
{
    sprax_options *options = options_of("profile=built-in threads=1 %s", settings);
    sprax_matrix *a;
    assert_ok(sprax_gallery_shared(comm, spec, options, &a));
    sprax_options_destroy(&options);
    return a;
}

static sprax_partition_study *compared(const sprax_matrix *a, sprax_partition_request request,
                                       double seconds)
{
    sprax_partition_study *study;
    assert_ok(sprax_partition_compare(a, &request, 1000, seconds, NULL, &study));
    return study;
}

RANK_TEST(counts_are_the_same_on_any_ranks)
{
    const char *const specs[] = {"power-law:400:3", "random:150:260:4"};
    for (int k = 0; k < 2 * COUNT(specs); k++) {
        sprax_matrix *whole = shared_gallery(NULL, specs[k / 2], "");
        sprax_matrix *a = shared_gallery(comm, specs[k / 2], "distribution=cyclic");
        const sprax_partition_request request = {"sgbnz", 4, .by_columns = k % 2};
        sprax_partition_study *alone = compared(whole, request, 0), *all = compared(a, request, 0);
        assert_memory_equal(alone->best->tally, all->best->tally, 4 * sizeof(spx_tally));
        const double expected = sprax_partition_study_choice(alone).predicted_seconds;
        assert_near(sprax_partition_study_choice(all).predicted_seconds, expected, 0.1 * expected);
        sprax_partition_study_destroy(&alone);
        sprax_partition_study_destroy(&all);
        sprax_matrix_destroy(&whole);
        sprax_matrix_destroy(&a);
    }
}

RANK_TEST(counts_are_those_of_the_real_exchange)
{
    sprax_matrix *a = shared_gallery(comm, "power-law:600:3", ""), *b;
    sprax_partition_study *study = compared(a, (sprax_partition_request){.method = "clusters"}, 0);
    sprax_distribution *d;
    assert_ok(
        sprax_distribution_by_owner(a->rows.map, sprax_partition_study_choice(study).part, &d));
    assert_ok(sprax_matrix_redistribute(a, d, NULL, &b));
    const spx_tally *t = &study->best->tally[comm->rank];
    assert_int_equal(t->entries, sprax_matrix_local_entries(b));
    assert_int_equal(t->ghosts, b->shared ? b->shared->exchange->ghosts : 0);
    assert_int_equal(t->sends, b->shared ? b->shared->exchange->sends : 0);
    sprax_partition_study_destroy(&study);
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&b);
}

RANK_TEST(every_form_is_timed_on_every_rank)
{
    for (int side = 0; side < 2 && comm->size <= 3; side++) {
        sprax_matrix *a = shared_gallery(comm, side ? "random:40:2:2" : "matrow:50", "");
        sprax_partition_study *study =
            compared(a, (sprax_partition_request){"block", .by_columns = side}, 1e-9);
        for (spx_form form = 0; form < SPX_FORMS; form++) {
            const double *measured = study->best->form[form].measured;
            assert_true((measured != NULL) == (spx_form_is_by_columns(form) == side));
            for (int r = 0; r < comm->size && measured; r++) assert_true(measured[r] > 0);
        }
        sprax_partition_study_destroy(&study);
        sprax_matrix_destroy(&a);
    }
}

/* The last rank takes `slowness` times as long as the others. */
static sprax_distribution *rebalanced(const sprax_matrix *a, double slowness, int64_t products,
                                      const char *words)
{
    const sprax_comm *comm = a->rows.map->comm;
    const double seconds = 1e-9 * (double)sprax_matrix_local_entries(a) *
                           (comm->rank == comm->size - 1 ? slowness : 1);
    sprax_distribution *d;
    char *why;
    assert_ok(sprax_matrix_rebalance(a, seconds, products, 1, &d, &why));
    assert_non_null(strstr(why, comm->size > 1 ? words : "one rank"));
    sprax_text_destroy(&why);
    return d;
}

RANK_TEST(a_slow_rank_gives_up_rows_where_that_pays)
{
    sprax_matrix *a =
        shared_gallery(comm, "diffusion7:6:6:900", comm->rank == 1 ? "format=coo" : "");
    assert_null(rebalanced(a, 1, MANY, "as given"));
    assert_null(rebalanced(a, 1.08, MANY, "as given"));
    assert_null(rebalanced(a, 3, 2, "as given"));
    sprax_distribution *d = rebalanced(a, 3, MANY, "shifted");
    if (comm->size > 1) {
        const double share = (comm->rank == comm->size - 1 ? 1.0 : 3.0) / (3 * comm->size - 2);
        assert_near((double)d->local / (double)d->global, share, 0.03 * share);
        assert_true(spx_distribution_is_consecutive(d));
    }
    sprax_distribution_destroy(&d);
    sprax_matrix_destroy(&a);
}

RANK_TEST(an_empty_rank_is_given_rows)
{
    sprax_matrix *whole = shared_gallery(NULL, "banded:30000", ""), *a;
    sprax_distribution *uneven;
    assert_ok(sprax_distribution_sized(comm, comm->rank == 0 ? 30000 : 0, &uneven));
    assert_ok(sprax_matrix_redistribute(whole, uneven, NULL, &a));
    sprax_distribution *d = rebalanced(a, 1, MANY, "shifted");
    if (comm->size > 1) assert_near(d->local, 30000.0 / comm->size, 10);
    sprax_distribution_destroy(&d);
    sprax_distribution_destroy(&uneven);
    sprax_matrix_destroy(&whole);
    sprax_matrix_destroy(&a);
}

RANK_TEST(a_matrix_that_is_replicated_on_one_side_is_refused)
{
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 4, 0, 0);
    for (int side = 0; side < 2 && sprax_comm_size(comm) > 1; side++) {
        sprax_matrix *a = share_of(comm, whole, side ? REPLICATED : 1, side ? 1 : REPLICATED);
        sprax_partition_study *study = NULL;
        assert_fails(sprax_partition_compare(a, NULL, 10, 0, NULL, &study), SPRAX_ERROR_UNSUPPORTED,
                     "both replicated");
        sprax_matrix_destroy(&a);
    }
    sprax_matrix_destroy(&whole);
}

RANK_TEST(a_bad_time_on_one_rank_fails_on_all)
{
    sprax_matrix *a = shared_gallery(comm, "banded:50", "");
    sprax_distribution *d;
    double seconds;
    assert_fails(sprax_matrix_rebalance(a, comm->rank == 0 ? NAN : 1, MANY, 1, &d, NULL),
                 SPRAX_ERROR_INPUT, "time of rank 0");
    assert_fails(sprax_matrix_time_rank(a, comm->rank == 0 ? -1 : 0, &seconds), SPRAX_ERROR_INPUT,
                 "negative");
    assert_ok(sprax_matrix_time_rank(a, 0, &seconds));
    assert_true(seconds > 0);
    sprax_matrix_destroy(&a);
}

static sprax_status study_and_rebalance(const sprax_comm *comm, void *a)
{
    sprax_partition_study *study;
    sprax_distribution *d = NULL;
    sprax_status status = sprax_partition_compare(a, &(sprax_partition_request){.method = "sgbnz"},
                                                  10, 0, NULL, &study);
    if (status == SPRAX_OK)
        status = sprax_matrix_rebalance(a, 1 + 9 * comm->rank, MANY, 1, &d, NULL);
    sprax_partition_study_destroy(&study);
    sprax_distribution_destroy(&d);
    return status;
}

RANK_TEST(an_allocation_may_fail_on_one_rank)
{
    sprax_matrix *a = shared_gallery(comm, "random:60", "");
    if (comm->size <= 2) fail_allocations_on_one_rank(comm, 2, study_and_rebalance, a);
    sprax_matrix_destroy(&a);
}

RUN_RANK_TESTS(ON_RANKS(counts_are_the_same_on_any_ranks),
               ON_RANKS(counts_are_those_of_the_real_exchange),
               ON_RANKS(every_form_is_timed_on_every_rank),
               ON_RANKS(a_slow_rank_gives_up_rows_where_that_pays),
               ON_RANKS(an_empty_rank_is_given_rows),
               ON_RANKS(a_matrix_that_is_replicated_on_one_side_is_refused),
               ON_RANKS(a_bad_time_on_one_rank_fails_on_all),
               ON_RANKS(an_allocation_may_fail_on_one_rank))
