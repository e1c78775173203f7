/* Multigrid on solids. */
#include "solve/amg/bars.h"
#include "solve/amg/cycles.h"

static int64_t iterations_with_coordinates(bar b, const char *words)
{
    sprax_matrix *a = bar_matrix(b);
    sprax_solver *solver = multigrid_on(a, "cg", "");
    sprax_vector *x = random_vector(SPRAX_DOUBLE, nodes_of(b), b.axes, 1);
    for (int k = 0; k < b.axes * nodes_of(b); k++)
        vector_set(x, k, 1e6 + position(b, k % nodes_of(b), k / nodes_of(b)));
    assert_ok(sprax_solver_set_hint(solver, SPRAX_COORDINATES, x));
    const int64_t count = iterations_on(solver, a);
    assert_true(explains(solver, words));
    sprax_vector_destroy(&x);
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&a);
    return count;
}

TEST(recovered_rotations_serve_nearly_as_well_as_coordinates)
{
    const bar bars[] = {{3, 30, 7, .type = SPRAX_DOUBLE},
                        {3, 30, 7, .floats = true, .type = SPRAX_DOUBLE},
                        {2, 150, 16, .type = SPRAX_LONG_DOUBLE}};
    for (int k = 0; k < COUNT(bars); k++) {
        const int64_t without =
            iterations(bar_matrix(bars[k]), "cg", "amg_rotations=off", "constants");
        const int64_t recovered = iterations(bar_matrix(bars[k]), "cg", "", "recovered");
        const int64_t given = iterations_with_coordinates(bars[k], "rigid-body modes:");
        assert_true(3 * recovered < 2 * without && recovered < 2 * given);
    }
}

static int64_t place_by_field(bar b, int64_t i)
{
    return i % b.axes * nodes_of(b) + i / b.axes;
}

TEST(unknowns_listed_by_field_are_regrouped)
{
    const bar bars[] = {{3, 24, 6, .type = SPRAX_DOUBLE}, {2, 60, 16, .type = SPRAX_DOUBLE}};
    for (int k = 0; k < COUNT(bars); k++) {
        sprax_matrix *by_node = bar_matrix(bars[k]);
        sprax_arrays a;
        triplets entries = {0};
        assert_ok(sprax_matrix_arrays(by_node, &a));
        const int64_t *start = a.row;
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t e = start[i]; e < start[i + 1]; e++)
                triplets_add(&entries, place_by_field(bars[k], i),
                             place_by_field(bars[k], ((const int32_t *)a.col)[e]),
                             ((const double *)a.value)[e]);
        sprax_matrix *by_field = triplets_finish(&entries, SPRAX_DOUBLE, a.rows, a.rows, "");
        const int64_t usual = iterations(by_node, "cg", "", "recovered");
        assert_in_range(iterations(by_field, "cg", "", "regrouped"), 1, usual + 2);
    }
}

TEST(no_rotations_are_made_up)
{
    const bar b = {3, 12, 6, .uncoupled = true, .type = SPRAX_DOUBLE};
    assert_in_range(iterations(bar_matrix(b), "cg", "amg_block_size=3", "constants"), 1, 15);
}

TEST(a_slender_bar_gets_double_precision)
{
    assert_in_range(iterations_with_coordinates((bar){2, 20, 8, .type = SPRAX_DOUBLE}, "of float"),
                    1, 25);
    assert_in_range(
        iterations_with_coordinates((bar){2, 400, 8, .type = SPRAX_DOUBLE}, "of double"), 1, 25);
}

TEST(near_null_vectors_undo_a_scaling_of_the_unknowns)
{
    enum { N = 3000 };
    sprax_vector *mode = random_vector(SPRAX_DOUBLE, N, 1, 1);
    triplets entries = {0};
    for (int i = 0; i < N; i++) vector_set(mode, i, exp(2 * (double)creall(vector_at(mode, i))));
    for (int i = 0; i < N; i++)
        for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < N; j++)
            triplets_add(&entries, i, j,
                         (i == j ? 2 : -1) / (vector_at(mode, i) * vector_at(mode, j)));
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, N, N, "");
    sprax_solver *solver = multigrid_on(a, "cg", "");
    assert_ok(sprax_solver_set_hint(solver, SPRAX_NEAR_NULL_SPACE, mode));
    assert_in_range(iterations_on(solver, a), 1, 25);
    sprax_vector_destroy(&mode);
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&a);
}

TEST(recovery_survives_failed_allocations)
{
    sprax_matrix *a = bar_matrix((bar){2, 12, 4, .type = SPRAX_FLOAT});
    fail_each_allocation(set_up_multigrid, a);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(recovered_rotations_serve_nearly_as_well_as_coordinates),
          cmocka_unit_test(unknowns_listed_by_field_are_regrouped),
          cmocka_unit_test(no_rotations_are_made_up),
          cmocka_unit_test(a_slender_bar_gets_double_precision),
          cmocka_unit_test(near_null_vectors_undo_a_scaling_of_the_unknowns),
          cmocka_unit_test(recovery_survives_failed_allocations))
