/* The solver's own distribution and order, on a matrix that is large enough to get both. */
#include "solving.h"

#include <sprax/gallery.h>

enum { NODE = 2 };

/* The hints are each unknown's node v, then A v; and each node's number as its coordinate. */
static sprax_status check_hints(const sprax_problem *problem, void **self)
{
    sprax_vector *v = NULL, *av = NULL, *gap = NULL;
    const double *number = NULL, *coordinate = NULL;
    long double size = 0, error = 0;
    assert_non_null(problem->order);
    assert_ok(sprax_vector_view(problem->near_null_space, 0, 1, &v));
    assert_ok(sprax_vector_view(problem->near_null_space, 1, 1, &av));
    assert_ok(sprax_vector_clone(av, &gap));
    assert_ok(sprax_matrix_apply(problem->a, SPRAX_NO_TRANSPOSE, -1, v, 1, gap));
    assert_ok(sprax_vector_norm(av, SPRAX_NORM_2, &size));
    assert_ok(sprax_vector_norm(gap, SPRAX_NORM_2, &error));
    assert_true(error < 1e-12 * size);

    assert_ok(sprax_vector_access(v, NULL, SPRAX_READ, (void **)&number));
    assert_ok(sprax_vector_access(problem->coordinates, NULL, SPRAX_READ, (void **)&coordinate));
    for (int64_t i = 0; i < sprax_distribution_owned(sprax_vector_distribution(v)); i++)
        if (number[i] != coordinate[i / NODE]) fail_msg("row %d has left its node", (int)i);
    assert_ok(sprax_vector_release(v, SPRAX_READ));
    assert_ok(sprax_vector_release(problem->coordinates, SPRAX_READ));
    sprax_vector_destroy(&v);
    sprax_vector_destroy(&av);
    sprax_vector_destroy(&gap);
    *self = (void *)problem->a;
    return SPRAX_OK;
}

static sprax_status copy(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    (void)self, (void)op;
    return sprax_vector_assign(1, r, z);
}

static void keep(void *self)
{
    (void)self;
}

static const sprax_preconditioner inspector = {.name = "inspector",
                                               .across_ranks = true,
                                               .create = check_hints,
                                               .apply = copy,
                                               .destroy = keep};

static void give_hints(const sprax_matrix *whole, sprax_solver *solver)
{
    const int64_t n = sprax_matrix_rows(whole);
    sprax_vector *both = random_vector(SPRAX_DOUBLE, n, 2, 1), *v = NULL, *av = NULL;
    sprax_vector *coordinates = random_vector(SPRAX_DOUBLE, n / NODE, 1, 1);
    for (int64_t node = 0; node < n / NODE; node++) {
        vector_set(coordinates, node, node);
        for (int k = 0; k < NODE; k++) vector_set(both, NODE * node + k, node);
    }
    assert_ok(sprax_vector_view(both, 0, 1, &v));
    assert_ok(sprax_vector_view(both, 1, 1, &av));
    assert_ok(sprax_matrix_multiply(whole, v, av));
    assert_ok(sprax_solver_set_hint(solver, SPRAX_NEAR_NULL_SPACE, both));
    assert_ok(sprax_solver_set_hint(solver, SPRAX_COORDINATES, coordinates));
    sprax_vector_destroy(&v);
    sprax_vector_destroy(&av);
    sprax_vector_destroy(&both);
    sprax_vector_destroy(&coordinates);
}

RANK_TEST(vectors_and_hints_follow_the_rows_and_their_order)
{
    if (sprax_comm_size(comm) != 2) return;
    sprax_matrix *a = NULL;
    assert_ok(sprax_gallery("mesh:100001:2:100001:4", NULL, &a));
    twins t = twins_of(comm, system_of(a, false), 0);
    assert_ok(sprax_register_preconditioner(&inspector));
    sprax_solver *solver =
        solver_with(t.shared.a, "method=cg preconditioner=inspector rtol=0 max_iterations=1000000");
    sprax_options *few = options_of("max_iterations=3");
    sprax_result result;
    give_hints(a, solver);
    assert_ok(sprax_solver_solve(solver, t.shared.b, &(sprax_request){.options = few}, t.shared.x,
                                 &result));
    assert_explains(solver, "moved its rows");
    assert_explains(solver, "reordered");
    solve_once(&t.whole, SPRAX_NO_TRANSPOSE,
               "method=cg preconditioner=none rtol=0 max_iterations=3");
    assert_near(distance_between(&t), 0, 1e-10);
    sprax_options_destroy(&few);
    sprax_solver_destroy(&solver);
    twins_free(&t);
}

RUN_RANK_TESTS(ON_RANKS(vectors_and_hints_follow_the_rows_and_their_order))
