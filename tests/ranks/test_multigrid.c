/* Multigrid on shared matrices, beside the same on one process. */
#include "linalg/ranks/nodes.h"
#include "solve/amg/across.h"
#include "solve/amg/bars.h"

/* Keeps the second level of these small problems on several ranks. */
static const char spread[] = "amg_rank_rows=50";

/* On a lattice, scattered rows cost what a random order costs one process: irregular aggregates. */
static void assert_as_alone(int64_t count, int64_t alone)
{
    assert_in_range(count, 1, 2 * alone);
}

/* `problem` is on one process, and its matrix is destroyed. */
static void compare(const sprax_comm *comm, sprax_problem problem, const char *method, int kind,
                    const char *settings, const char *words)
{
    sprax_matrix *whole = (sprax_matrix *)problem.a, *a = share_of(comm, whole, kind, kind);
    const int64_t alone = iterations_for(problem, method, settings, words);
    problem.a = a;
    assert_as_alone(iterations_for(problem, method, settings, words), alone);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(every_distribution_converges_as_one_process_does)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        compare(comm, definite(gallery("poisson5:64")), "cg", kind, spread, "constants");
        compare(comm, definite(bar_matrix((bar){2, 61, 19, .type = SPRAX_DOUBLE})), "cg", kind,
                "amg_rank_rows=50 amg_coarsening=standard", "recovered");
    }
}

/* y^H (M x) = (M^H y)^H x */
static void check_adjoint(const sprax_comm *comm, sprax_problem problem, int kind)
{
    sprax_matrix *a = share_of(comm, problem.a, kind, kind);
    problem.a = a;
    sprax_matrix *m = cycle_for(problem, "amg_precision=double amg_rank_rows=50");
    sprax_vector *x = random_share(a, 1), *y = random_share(a, 2), *z = random_share(a, 3);
    sprax_scalar left = 0, right = 0;
    assert_ok(sprax_matrix_multiply(m, x, z));
    assert_ok(sprax_vector_dot(y, z, &left));
    assert_ok(sprax_matrix_apply(m, SPRAX_ADJOINT, 1, y, 0, z));
    assert_ok(sprax_vector_dot(z, x, &right));
    assert_near(left, right, 1e-9 * cabsl(left));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_vector_destroy(&z);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

RANK_TEST(every_symmetry_converges_and_has_its_adjoint)
{
    const struct {
        sprax_problem problem;
        const char *method;
    } cases[] = {
        {{.a = grid_matrix(SPRAX_DOUBLE, 64, 0, 0.2)}, "bicgstab"},
        {{.a = grid_matrix(SPRAX_COMPLEX_DOUBLE, 40, 0, 0.02 * I), .hermitian = true}, "cg"},
        {{.a = grid_matrix(SPRAX_COMPLEX_DOUBLE, 64, -0.1 - 0.02 * I, 0), .symmetric = true},
         "cocg"},
        {{.a = grid_matrix(SPRAX_COMPLEX_LONG_DOUBLE, 30, 0.1 * I, 0.2 + 0.1 * I)}, "gmres"}};
    for (int k = 0; k < COUNT(cases); k++) {
        check_adjoint(comm, cases[k].problem, k);
        compare(comm, cases[k].problem, cases[k].method, k + 1, spread, "levels");
    }
}

RANK_TEST(nodes_are_found_and_joined_on_any_distribution)
{
    sprax_matrix *whole = bar_matrix((bar){3, 23, 5, .type = SPRAX_FLOAT});
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind++) {
        sprax_matrix *a = share_of(comm, whole, kind, kind);
        sprax_distribution *joined = NULL;
        int size = 0;
        assert_ok(spx_matrix_node_size(a, &size));
        assert_int_equal(size, 3);
        assert_ok(spx_distribution_join_nodes(a->rows.map, size, &joined));
        const sprax_distribution *d = joined ? joined : a->rows.map;
        assert_in_range(d->local, a->rows.local / 2, 2 * a->rows.local + 3);
        for (int64_t i = 0; i < d->local; i++)
            assert_int_equal(sprax_distribution_to_global(d, i),
                             sprax_distribution_to_global(d, i - i % 3) / 3 * 3 + i % 3);
        sprax_distribution_destroy(&joined);
        sprax_matrix_destroy(&a);
    }
    sprax_matrix_destroy(&whole);
}

/* The nodes' positions or, with three columns, the rigid motions of a flat bar. */
static sprax_vector *hint_for(bar b, bool as_modes)
{
    const int nodes = nodes_of(b);
    sprax_vector *x = random_vector(SPRAX_DOUBLE, as_modes ? 2 * nodes : nodes, 2 + as_modes, 1);
    for (int k = 0; k < 2 * nodes && !as_modes; k++)
        vector_set(x, k, 1e6 + position(b, k % nodes, k / nodes));
    for (int k = 0; k < 2 * nodes && as_modes; k++) {
        vector_set(x, k, k % 2);
        vector_set(x, 2 * nodes + k, 1 - k % 2);
        vector_set(x, 4 * nodes + k, (k % 2 ? 1 : -1) * position(b, k / 2, 1 - k % 2));
    }
    return x;
}

RANK_TEST(hints_follow_nodes_that_were_split)
{
    const bar b = {2, 45, 9, .type = SPRAX_DOUBLE};
    sprax_matrix *whole = bar_matrix(b), *a = share_of(comm, whole, CYCLIC_ROWS, CYCLIC_ROWS);
    for (int as_modes = 0; as_modes < 2; as_modes++) {
        sprax_vector *all = hint_for(b, as_modes), *own = NULL;
        sprax_distribution *d = test_distribution(comm, CYCLIC_ROWS, all->rows.global);
        sprax_problem problem = definite(whole);
        const sprax_vector **hint = as_modes ? &problem.near_null_space : &problem.coordinates;
        const char *words = as_modes ? "given vectors" : "rigid-body modes:";
        *hint = all;
        const int64_t alone = iterations_for(problem, "cg", "", words);
        assert_ok(sprax_vector_redistribute(all, d, &own));
        *hint = own;
        problem.a = a;
        assert_as_alone(iterations_for(problem, "cg", "", words), alone);
        sprax_distribution_destroy(&d);
        sprax_vector_destroy(&all);
        sprax_vector_destroy(&own);
    }
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(coordinates_go_to_the_ranks_of_whole_nodes)
{
    const bar b = {2, 45, 9, .type = SPRAX_DOUBLE};
    sprax_matrix *whole = bar_matrix(b), *a = NULL;
    sprax_vector *all = hint_for(b, false), *own = NULL;
    sprax_distribution *rows = NULL,
                       *nodes = test_distribution(comm, CYCLIC_ROWS, all->rows.global);
    assert_ok(sprax_distribution_cyclic(comm, whole->rows.global, 400, &rows));
    assert_ok(sprax_matrix_redistribute(whole, rows, NULL, &a));
    assert_ok(sprax_vector_redistribute(all, nodes, &own));
    sprax_problem problem = definite(whole);
    problem.coordinates = all;
    const int64_t alone = iterations_for(problem, "cg", "", "rigid-body modes:");
    problem.a = a;
    problem.coordinates = own;
    assert_as_alone(iterations_for(problem, "cg", "", "rigid-body modes:"), alone);
    sprax_distribution_destroy(&rows);
    sprax_distribution_destroy(&nodes);
    sprax_vector_destroy(&all);
    sprax_vector_destroy(&own);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(a_refresh_follows_new_values)
{
    for (int modes = 1; modes <= 2; modes++) {
        sprax_matrix *first = gallery("diffusion7:16:16:16:1"), *next = gallery("poisson7:16");
        sprax_matrix *a = share_of(comm, first, CYCLIC_ROWS, CYCLIC_ROWS);
        sprax_matrix *later = share_of(comm, next, CYCLIC_ROWS, CYCLIC_ROWS);
        const char *settings = modes == 1 ? "amg_rank_rows=50 amg_coarsening=standard"
                                          : "amg_block_size=2 amg_rotations=off";
        const sprax_problem problem = definite(later);
        sprax_matrix *m = cycle_for(definite(a), settings);
        spx_collective_begin(comm);
        assert_ok(spx_collective_end(comm, spx_preconditioner_refresh(m, &problem)));
        assert_as_alone(iterations_with(later, m, "cg"),
                        iterations_for(problem, "cg", settings, ""));
        sprax_matrix **made[] = {&m, &a, &later, &first, &next};
        for (int k = 0; k < COUNT(made); k++) sprax_matrix_destroy(made[k]);
    }
}

/* Row `hub` is linked to all others, or with no hub the matrix is diagonal. */
static sprax_matrix *star(int n, int hub)
{
    triplets entries = {0};
    for (int i = 0; i < n; i++) {
        triplets_add(&entries, i, i, i == hub ? n : 1.01);
        if (hub < 0 || i == hub) continue;
        triplets_add(&entries, i, hub, -1);
        triplets_add(&entries, hub, i, -1);
    }
    return triplets_finish(&entries, SPRAX_DOUBLE, n, n, "");
}

RANK_TEST(tiny_and_odd_graphs_work)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS; kind += 3) {
        compare(comm, definite(star(1, -1)), "cg", kind, "", "1 level");
        compare(comm, definite(star(3, 1)), "cg", kind, "", "level");
        compare(comm, definite(star(50, -1)), "cg", kind, "", "1 level");
        compare(comm, definite(star(900, 450)), "cg", kind, "", "level");
    }
}

/* The stiff rows' neighbours are all on other ranks. */
RANK_TEST(contrast_between_ranks_gets_double_precision)
{
    enum { N = 300 };
    triplets entries = {0};
    for (int i = 0; i < N; i++) {
        triplets_add(&entries, i, i, i % 2 ? 1e6 : 2);
        if (i > 0) triplets_add(&entries, i, i - 1, -1);
        if (i + 1 < N) triplets_add(&entries, i, i + 1, -1);
    }
    compare(comm, definite(triplets_finish(&entries, SPRAX_DOUBLE, N, N, "")), "cg", CYCLIC_ROWS,
            "", "of double");
}

RANK_TEST(the_last_level_takes_a_size_and_a_solver)
{
    sprax_matrix *whole = gallery("poisson5:70"), *m = NULL;
    sprax_matrix *a = share_of(comm, whole, BLOCK_ROWS, BLOCK_ROWS);
    const int64_t exact =
        iterations_for(definite(a), "cg", "amg_coarsest_rows=2000 amg_rank_rows=50", "2 levels");
    const int64_t rough = iterations_for(
        definite(a), "cg", "amg_coarsest_rows=2000 amg_rank_rows=50 amg_coarsest=jacobi",
        "last level by jacobi");
    assert_true(exact <= 10 && rough > 2 * exact);
    assert_in_range(
        iterations_for(definite(a), "cg", "amg_coarsest_rows=2000 amg_coarsest=amg", ""), exact,
        2 * exact);
    assert_fails(try_cycle(definite(a), "amg_coarsest=sor", &m), SPRAX_ERROR_INPUT, "unsymmetric");
    assert_fails(try_cycle(definite(a), "amg_coarsest=jacoby", &m), SPRAX_ERROR_INPUT, "jacoby");
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

static sprax_status set_up(const sprax_comm *comm, void *a)
{
    sprax_matrix *m = NULL;
    const sprax_status status = sprax_preconditioner_create(a, "amg", NULL, &m);
    (void)comm;
    sprax_matrix_destroy(&m);
    return status;
}

RANK_TEST(set_up_survives_failed_allocations)
{
    if (comm->size != 2) return;
    sprax_matrix *whole = bar_matrix((bar){2, 9, 4, .type = SPRAX_FLOAT});
    sprax_matrix *a = share_of(comm, whole, CYCLIC_ROWS, CYCLIC_ROWS);
    fail_allocations_on_one_rank(comm, 7, set_up, a);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

RUN_RANK_TESTS(ON_RANKS(every_distribution_converges_as_one_process_does),
               ON_RANKS(every_symmetry_converges_and_has_its_adjoint),
               ON_RANKS(nodes_are_found_and_joined_on_any_distribution),
               ON_RANKS(hints_follow_nodes_that_were_split),
               ON_RANKS(coordinates_go_to_the_ranks_of_whole_nodes),
               ON_RANKS(a_refresh_follows_new_values), ON_RANKS(tiny_and_odd_graphs_work),
               ON_RANKS(contrast_between_ranks_gets_double_precision),
               ON_RANKS(the_last_level_takes_a_size_and_a_solver),
               ON_RANKS(set_up_survives_failed_allocations))
