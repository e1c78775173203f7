/* Ranks that differ in what all must give alike get one error, and can go on. */
#include "solving.h"

#include <sprax/sprax.h>
#include <sprax/transport.h>

static twins grid_twins(const sprax_comm *comm)
{
    return twins_of(comm, system_of(grid_matrix(SPRAX_DOUBLE, 5, 4, 0), false), 1);
}

#define assert_refused(call, what) assert_fails(call, SPRAX_ERROR_INPUT, "disagree on " what)

RANK_TEST(an_option_that_differs_is_named)
{
    if (sprax_comm_size(comm) == 1) return;
    twins t = grid_twins(comm);
    sprax_options *odd = options_of("overlap=%d", is_last(comm));
    sprax_solver *solver = NULL;
    sprax_matrix *m = NULL;
    sprax_vector *x = NULL;
    assert_refused(sprax_solver_create(t.shared.a, odd, &solver), "the option 'overlap'");
    assert_refused(sprax_preconditioner_create(t.shared.a, "ic", odd, &m), "the option 'overlap'");
    assert_refused(sprax_pagerank(t.shared.a, NULL, odd, &x, NULL), "the option 'overlap'");
    assert_refused(sprax_gallery_shared(comm, "poisson5:3", odd, &m), "the option 'overlap'");
    assert_refused(sprax_vector_read_shared(comm, "x.mtx", odd, &x), "the option 'overlap'");
    assert_refused(sprax_vector_write(t.shared.b, "x.mtx", odd), "the option 'overlap'");
    sprax_options_destroy(&odd);
    twins_free(&t);
}

RANK_TEST(a_ranks_own_options_and_spellings_may_differ)
{
    twins t = grid_twins(comm);
    const char *own = is_last(comm) ? "rtol=1e-9 threads=2 format=ell restart=30" : "rtol=0.1e-8";
    assert_true(solve_once(&t.shared, SPRAX_NO_TRANSPOSE, own).converged);
    twins_free(&t);
}

/* One rank pins a format in the matrix, and another names one for the call. */
RANK_TEST(formats_may_differ)
{
    sprax_options *pin = options_of("format=%s", is_last(comm) ? "coo" : "auto");
    sprax_options *own = options_of("format=%s method=cg", sprax_comm_rank(comm) ? "auto" : "ell");
    sprax_matrix *a = NULL;
    sprax_vector *b = NULL, *x = NULL, *scores[2] = {NULL, NULL};
    sprax_result result;
    assert_ok(sprax_gallery_shared(comm, "poisson5:5", pin, &a));
    assert_ok(sprax_vector_from_local(SPRAX_DOUBLE, sprax_matrix_row_distribution(a), 1, NULL,
                                      SPRAX_COPY, &b));
    assert_ok(sprax_vector_fill(1, b));
    assert_ok(sprax_vector_clone(b, &x));
    assert_ok(sprax_solve(a, b, own, x, &result));
    assert_true(result.converged);
    sprax_matrix_destroy(&a);

    assert_ok(sprax_gallery_shared(comm, "power-law:50", pin, &a));
    assert_ok(sprax_pagerank(a, NULL, NULL, &scores[0], NULL));
    assert_ok(sprax_pagerank(a, NULL, own, &scores[1], NULL));
    for (int64_t i = 0; i < sprax_distribution_owned(sprax_vector_distribution(scores[0])); i++)
        assert_near(vector_at(scores[1], i), vector_at(scores[0], i), 1e-12);
    for (int k = 0; k < 2; k++) sprax_vector_destroy(&scores[k]);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    sprax_matrix_destroy(&a);
    sprax_options_destroy(&pin);
    sprax_options_destroy(&own);
}

RANK_TEST(names_and_paths_must_be_alike)
{
    if (sprax_comm_size(comm) == 1) return;
    twins t = grid_twins(comm);
    const bool last = is_last(comm);
    const char *path = last ? "part1.mtx" : "part0.mtx";
    sprax_matrix *m = NULL;
    assert_refused(sprax_matrix_read_shared(comm, path, NULL, &m, NULL), "the file to read");
    assert_refused(sprax_matrix_write(t.shared.a, path, NULL), "the file to write");
    assert_refused(sprax_gallery_shared(comm, last ? "poisson7:3" : "poisson27:3", NULL, &m),
                   "the matrix to generate");
    assert_refused(sprax_preconditioner_create(t.shared.a, last ? "amg" : "ic", NULL, &m),
                   "the preconditioner");
    assert_refused(sprax_matrix_copy(t.shared.a, SPRAX_NO_TRANSPOSE,
                                     last ? SPRAX_FLOAT : SPRAX_DOUBLE, NULL, &m),
                   "the copy's type");
    assert_refused(sprax_matrix_polynomial(t.shared.a, (sprax_scalar[]){1, 2, 3}, 2 + last,
                                           t.shared.b, t.shared.x),
                   "the number of coefficients");
    twins_free(&t);
}

RANK_TEST(hints_are_given_by_all_or_by_none)
{
    if (sprax_comm_size(comm) == 1) return;
    twins t = grid_twins(comm);
    const sprax_vector *hint = is_last(comm) ? NULL : t.shared.b;
    sprax_solver *solver = solver_with(t.shared.a, "");
    sprax_vector *scores = NULL;
    sprax_result result;
    int64_t count = is_last(comm) ? 2 : 1, vertex[2];
    double score[2];
    assert_refused(sprax_solver_set_hint(solver, SPRAX_NEAR_NULL_SPACE, hint), "which hint");
    assert_refused(sprax_solver_set_preconditioner(solver, hint ? t.shared.a : NULL), "whether");
    assert_refused(sprax_pagerank(t.shared.a, hint, NULL, &scores, NULL), "whether");
    assert_refused(sprax_pagerank_leaders(t.shared.b, &count, vertex, score), "the number");
    assert_ok(sprax_solver_solve(solver, t.shared.b, NULL, t.shared.x, &result));
    assert_true(result.converged);
    sprax_solver_destroy(&solver);
    twins_free(&t);
}

RANK_TEST(partitions_are_asked_for_alike)
{
    if (sprax_comm_size(comm) == 1) return;
    twins t = grid_twins(comm);
    const bool last = is_last(comm);
    const sprax_partition_request method = {.method = last ? "sgbnz" : "balanced"};
    const sprax_partition_request weights = {.parts = 2, .weights = (double[]){1, 1 + last}};
    sprax_partition_study *study = NULL;
    sprax_distribution *better = NULL;
    int part[25];
    assert_refused(sprax_partition(t.shared.a, &method, part), "the partition's request");
    assert_refused(sprax_partition(t.shared.a, &weights, part), "the parts' weights");
    assert_refused(sprax_partition_compare(t.shared.a, NULL, 1, last, NULL, &study), "what to");
    assert_refused(sprax_matrix_rebalance(t.shared.a, 1, last ? 1 : 1000000, 1, &better, NULL),
                   "the products");
    twins_free(&t);
}

RANK_TEST(a_first_product_is_transposed_by_all_or_by_none)
{
    if (sprax_comm_size(comm) == 1) return;
    twins t = grid_twins(comm);
    const sprax_transpose op = is_last(comm) ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE;
    assert_refused(sprax_matrix_apply(t.shared.a, op, 1, t.shared.b, 0, t.shared.x), "the product");
    assert_multiplies(t.shared.a, t.whole.a, SPRAX_TRANSPOSE, SPRAX_DOUBLE, 1);
    twins_free(&t);
}

static void leave_alone(void *self)
{
    (void)self;
}

/* A failure on one communicator would not wake the ranks that wait on the other. */
RANK_TEST(another_communicator_of_the_same_size_is_refused)
{
    if (sprax_comm_size(comm) == 1) return;
    sprax_transport borrowed = *sprax_comm_transport(comm);
    borrowed.destroy = leave_alone;
    sprax_comm *other = NULL;
    assert_ok(sprax_comm_from_transport(&borrowed, &other));
    twins t = grid_twins(comm), u = grid_twins(other);
    assert_fails(sprax_matrix_multiply(t.shared.a, u.shared.b, t.shared.x), SPRAX_ERROR_INPUT,
                 "another communicator");
    assert_fails(sprax_vector_add(1, u.shared.b, 1, t.shared.x), SPRAX_ERROR_INPUT,
                 "different communicators");
    twins_free(&t);
    twins_free(&u);
    sprax_comm_destroy(&other);
}

RUN_RANK_TESTS(ON_RANKS(an_option_that_differs_is_named),
               ON_RANKS(a_ranks_own_options_and_spellings_may_differ), ON_RANKS(formats_may_differ),
               ON_RANKS(names_and_paths_must_be_alike), ON_RANKS(hints_are_given_by_all_or_by_none),
               ON_RANKS(partitions_are_asked_for_alike),
               ON_RANKS(a_first_product_is_transposed_by_all_or_by_none),
               ON_RANKS(another_communicator_of_the_same_size_is_refused))
