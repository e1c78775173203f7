/* Multigrid on lattices of springs, whose rigid motions are those of any solid. */
#include "solve/amg/cycles.h"

typedef struct {
    int axes, length, width; /* a bar of length x width (x width) nodes */
    bool floats;             /* otherwise springs hold one end */
    bool uncoupled;          /* springs resist every direction alike, so nothing can turn */
    sprax_type type;
} bar;

static int nodes_of(bar b)
{
    return b.length * b.width * (b.axes == 3 ? b.width : 1);
}

static int position(bar b, int node, int axis)
{
    const int section = nodes_of(b) / b.length;
    return axis == 0 ? node / section : (axis == 1 ? node : node / b.width) % b.width;
}

/* The spring from `node` along `step`, as it acts on that node. */
static void add_spring(bar b, int node, const int *step, triplets *entries)
{
    const int section = nodes_of(b) / b.length,
              other = node + step[0] * section + step[1] + step[2] * b.width;
    for (int axis = 0; axis < b.axes; axis++) {
        const int there = position(b, node, axis) + step[axis];
        if (there >= (axis ? b.width : b.length) || (there < 0 && (axis || b.floats))) return;
    }
    for (int u = 0; u < b.axes; u++)
        for (int v = 0; v < b.axes; v++) {
            const double stiffness = b.uncoupled ? u == v : 0.3 * step[u] * step[v];
            triplets_add(entries, b.axes * node + u, b.axes * node + v, stiffness);
            if (other >= 0)
                triplets_add(entries, b.axes * node + u, b.axes * other + v, -stiffness);
        }
}

static sprax_matrix *bar_matrix(bar b)
{
    triplets entries = {0};
    for (int node = 0; node < nodes_of(b); node++)
        for (int near = 0; near < 27; near++) {
            const int step[3] = {near / 9 - 1, near / 3 % 3 - 1, near % 3 - 1};
            const int reach = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
            if (reach > 0 && reach < 3 && (b.axes == 3 || !step[2]))
                add_spring(b, node, step, &entries);
        }
    const int n = b.axes * nodes_of(b);
    return triplets_finish(&entries, b.type, n, n, "");
}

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
          cmocka_unit_test(no_rotations_are_made_up),
          cmocka_unit_test(a_slender_bar_gets_double_precision),
          cmocka_unit_test(near_null_vectors_undo_a_scaling_of_the_unknowns),
          cmocka_unit_test(recovery_survives_failed_allocations))
