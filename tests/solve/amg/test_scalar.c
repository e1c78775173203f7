/* Multigrid on problems with one unknown a node. */
#include "solve/amg/cycles.h"
#include "solve/amg/whirl.h"

typedef struct {
    int side, layers;
    double across; /* the conductance between layers */
    double scale;
    double held; /* what the first line of each layer adds to its diagonal */
    double contrast;
} slab;

static const slab plain = {.side = 14, .layers = 14, .across = 1, .scale = 1, .held = 1};

static triplets slab_entries(slab s)
{
    const int area = s.side * s.side;
    triplets entries = {0};
    for (int i = 0; i < area * s.layers; i++) {
        const int x = i % s.side, y = i % area / s.side;
        const double k = s.scale * exp(s.contrast * sin(0.5 * x) * cos(0.4 * y));
        if (x > 0) triplets_link(&entries, i, i - 1, k);
        if (y > 0) triplets_link(&entries, i, i - s.side, k);
        if (i >= area && s.across > 0) triplets_link(&entries, i, i - area, s.across * k);
        if (y == 0) triplets_add(&entries, i, i, s.held * k);
    }
    return entries;
}

static sprax_matrix *slab_matrix(slab s)
{
    triplets entries = slab_entries(s);
    const int n = s.side * s.side * s.layers;
    return triplets_finish(&entries, SPRAX_DOUBLE, n, n, "");
}

TEST(iterations_do_not_grow_with_the_mesh)
{
    for (int side = 20; side <= 320; side *= 4)
        assert_in_range(iterations(grid_matrix(SPRAX_DOUBLE, side, 0, 0), "cg", "", "of float"), 1,
                        12);
    slab s = plain;
    for (s.side = s.layers = 10; s.side <= 40; s.side = s.layers *= 2)
        assert_in_range(iterations(slab_matrix(s), "cg", "threads=3", "constants"), 1, 16);
}

TEST(every_type_and_symmetry_converges_quickly)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        const sprax_type type = all_types[t];
        assert_in_range(iterations(grid_matrix(type, 40, 0, 0), "cg", "", "levels"), 1, 12);
        assert_in_range(iterations(grid_matrix(type, 40, 0, 0.2), "bicgstab", "", "levels"), 1, 15);
        if (!sprax_type_is_complex(type)) continue;
        assert_in_range(iterations(grid_matrix(type, 40, 0, 0.02 * I), "cg", "", "levels"), 1, 15);
        assert_in_range(iterations(grid_matrix(type, 40, -0.1 - 0.02 * I, 0), "cocg", "", "levels"),
                        1, 30);
    }
}

TEST(sign_and_scale_change_nothing)
{
    const double scales[] = {-1, 0x1p-900, 0x1p900};
    const int64_t usual = iterations(slab_matrix(plain), "cg", "", "of float");
    for (int k = 0; k < COUNT(scales); k++) {
        slab s = plain;
        s.scale = scales[k];
        assert_in_range(iterations(slab_matrix(s), "cg", "", "of float"), usual - 1, usual + 1);
    }
}

TEST(hard_coefficients_cost_few_more_iterations)
{
    slab layered = plain, varied = plain, penalised = plain, floating = plain, apart = plain;
    layered.across = 1e-3;
    varied.contrast = 5;
    penalised.held = 1e30;
    floating.held = apart.held = apart.across = 0;
    const slab slabs[] = {layered, varied, penalised, floating, apart};
    for (int k = 0; k < COUNT(slabs); k++)
        assert_in_range(iterations(slab_matrix(slabs[k]), "cg", "", "levels"), 1, 22);
}

TEST(stiff_inclusions_are_not_tied_together)
{
    enum { SIDE = 120, BLOCK = 8, BLOCKS = SIDE / BLOCK, N = SIDE * SIDE };
    uint64_t seed = 1;
    double stiffness[BLOCKS * BLOCKS];
    for (int k = 0; k < COUNT(stiffness); k++)
        stiffness[k] = random_uniform(&seed) < -0.4 ? 1e6 : 1;
    triplets entries = {0};
    for (int i = 0; i < N; i++) {
        const int cell[3] = {i, i % SIDE ? i - 1 : i, i >= SIDE ? i - SIDE : i};
        double k[3];
        for (int c = 0; c < 3; c++)
            k[c] = stiffness[cell[c] / SIDE / BLOCK * BLOCKS + cell[c] % SIDE / BLOCK];
        for (int c = 1; c < 3; c++)
            if (cell[c] != i) triplets_link(&entries, i, cell[c], fmin(k[0], k[c]));
        if (i < SIDE) triplets_add(&entries, i, i, 1);
    }
    assert_in_range(iterations(triplets_finish(&entries, SPRAX_DOUBLE, N, N, ""), "cg", "", ""), 1,
                    12);
}

TEST(rows_replaced_by_the_identity_stay_out_of_the_levels)
{
    slab s = plain;
    s.scale = 1e3;
    const int n = s.side * s.side * s.layers;
    triplets entries = slab_entries(s);
    for (int64_t k = 0; k < entries.count; k++)
        if (entries.row[k] < s.side * s.side) entries.value[k] = 0;
    for (int i = 0; i < s.side * s.side; i++) triplets_add(&entries, i, i, 1);
    assert_in_range(
        iterations(triplets_finish(&entries, SPRAX_DOUBLE, n, n, ""), "bicgstab", "", ""), 1, 12);
}

TEST(options_reach_the_levels)
{
    const int64_t usual =
        iterations(slab_matrix(plain), "cg", "amg_coarsening=standard", "of float");
    assert_true(iterations(slab_matrix(plain), "cg", "amg_coarsening=aggressive", "") > usual);
    assert_true(iterations(slab_matrix(plain), "cg", "amg_coarsening=standard amg_degree=5", "") <
                usual);
    iterations(slab_matrix(plain), "cg", "amg_precision=double", "of double");
}

TEST(a_diagonal_with_empty_rows_has_one_level)
{
    enum { N = 2000 };
    triplets entries = {0};
    for (int i = 0; i < N; i++)
        if (i % 100) triplets_add(&entries, i, i, 1 + i % 7);
    assert_in_range(
        iterations(triplets_finish(&entries, SPRAX_DOUBLE, N, N, ""), "cg", "", "1 level "), 1, 3);
}

TEST(a_dense_row_does_not_fill_the_levels)
{
    const slab s = {.side = 100, .layers = 1, .scale = 1, .held = 1};
    const int n = s.side * s.side;
    triplets entries = slab_entries(s);
    for (int i = 0; i < n; i++) triplets_link(&entries, i, n, 0.01);
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, n + 1, n + 1, "");
    assert_in_range(iterations(a, "cg", "", "complexity 1."), 1, 25);
}

/* Each line of the grid ignores a shift, as a component of a solid does. */
TEST(stretched_bilinear_elements_coarsen_along_their_stiff_axis)
{
    enum { SIDE = 60, N = SIDE * SIDE };
    const double stiffness[] = {-1, 2, -1}, mass[] = {1, 4, 1};
    triplets entries = {0};
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 9; k++) {
            const int u = k % 3, v = k / 3, x = i % SIDE + u - 1, y = i / SIDE + v - 1;
            if (x >= 0 && x < SIDE && y >= 0 && y < SIDE)
                triplets_add(&entries, i, y * SIDE + x,
                             stiffness[v] * mass[u] + 0.01 * mass[v] * stiffness[u]);
        }
    assert_in_range(iterations(triplets_finish(&entries, SPRAX_DOUBLE, N, N, ""), "cg", "", ""), 1,
                    13);
}

TEST(a_whirling_flow_converges_at_any_peclet_number)
{
    const double diffusion[] = {10, 1, 0.01, 1e-4};
    for (int k = 0; k < COUNT(diffusion); k++)
        assert_in_range(iterations(whirl(120, diffusion[k]), "bicgstab", "", ""), 1, 16);
}

/* Each vertex links to four earlier ones, of which the first are the likeliest. */
TEST(a_graph_with_hubs_needs_no_levels_but_may_have_them)
{
    enum { N = 12000 };
    uint64_t seed = 1;
    triplets entries = {0};
    triplets_add(&entries, 0, 0, 1);
    for (int k = 4; k < 4 * N; k++) {
        const int vertex = k / 4;
        triplets_link(&entries, vertex,
                      (int)(0.999 * vertex * pow((double)random_uniform(&seed), 2)), 1);
    }
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, N, N, "");
    sprax_solver *solver = solver_with(a, "");
    assert_in_range(iterations_on(solver, a), 1, 60);
    assert_false(explains(solver, "amg"));
    sprax_solver_destroy(&solver);
    assert_in_range(iterations(a, "cg", "", "levels"), 1, 15);
}

/* y^H (M x) = (M^H y)^H x, and likewise without conjugates for the transpose. */
static void check_transposes(sprax_matrix *a)
{
    const int64_t n = sprax_matrix_rows(a);
    const sprax_type type = sprax_matrix_type(a);
    sprax_options *options = options_of("amg_precision=double");
    sprax_vector *x = random_vector(type, n, 1, 1), *y = random_vector(type, n, 1, 2);
    sprax_vector *mx = random_vector(type, n, 1, 3), *my = random_vector(type, n, 1, 4);
    sprax_matrix *m = NULL;
    assert_ok(sprax_preconditioner_create(a, "amg", options, &m));
    assert_ok(sprax_matrix_multiply(m, x, mx));
    for (sprax_transpose op = SPRAX_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
        sprax_scalar left = 0, right = 0;
        assert_ok(sprax_matrix_apply(m, op, 1, y, 0, my));
        for (int64_t i = 0; i < n; i++) {
            left +=
                (op == SPRAX_ADJOINT ? conjl(vector_at(y, i)) : vector_at(y, i)) * vector_at(mx, i);
            right += (op == SPRAX_ADJOINT ? conjl(vector_at(my, i)) : vector_at(my, i)) *
                     vector_at(x, i);
        }
        assert_near(left, right, 1e-9 * cabsl(left));
    }
    sprax_vector **vectors[] = {&x, &y, &mx, &my};
    for (int k = 0; k < COUNT(vectors); k++) sprax_vector_destroy(vectors[k]);
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

TEST(the_transposed_cycle_is_the_cycles_transpose)
{
    check_transposes(grid_matrix(SPRAX_DOUBLE, 40, 0, 0));
    check_transposes(grid_matrix(SPRAX_DOUBLE, 40, 0, 0.3));
    check_transposes(whirl(40, 0.01));
    check_transposes(grid_matrix(SPRAX_COMPLEX_DOUBLE, 40, 0, 0.02 * I));
    check_transposes(grid_matrix(SPRAX_COMPLEX_DOUBLE, 40, -0.1 - 0.02 * I, 0));
    check_transposes(grid_matrix(SPRAX_COMPLEX_DOUBLE, 40, 0.1 * I, 0.2 + 0.1 * I));
}

TEST(a_refreshed_hierarchy_follows_the_new_values)
{
    slab drifted = plain;
    drifted.contrast = 1.5;
    drifted.scale = 1e50;
    sprax_matrix *a = slab_matrix(plain), *later = slab_matrix(drifted);
    sprax_solver *solver = multigrid_on(a, "cg", "reuse=refresh");
    const int64_t first = iterations_on(solver, a);
    assert_ok(sprax_solver_update(solver, later));
    sprax_matrix_destroy(&a);
    assert_in_range(iterations_on(solver, later), 1, first + 3);
    assert_true(explains(solver, "refreshed"));
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&later);
}

TEST(set_up_survives_failed_allocations_and_interrupts)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 14, 0, 0);
    fail_each_allocation(set_up_multigrid, a);
    interrupt_after(0);
    const sprax_status status = set_up_multigrid(a);
    interrupt_never();
    assert_int_equal(status, SPRAX_ERROR_INTERRUPTED);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(iterations_do_not_grow_with_the_mesh),
          cmocka_unit_test(every_type_and_symmetry_converges_quickly),
          cmocka_unit_test(sign_and_scale_change_nothing),
          cmocka_unit_test(hard_coefficients_cost_few_more_iterations),
          cmocka_unit_test(stiff_inclusions_are_not_tied_together),
          cmocka_unit_test(rows_replaced_by_the_identity_stay_out_of_the_levels),
          cmocka_unit_test(options_reach_the_levels),
          cmocka_unit_test(a_diagonal_with_empty_rows_has_one_level),
          cmocka_unit_test(a_dense_row_does_not_fill_the_levels),
          cmocka_unit_test(stretched_bilinear_elements_coarsen_along_their_stiff_axis),
          cmocka_unit_test(a_whirling_flow_converges_at_any_peclet_number),
          cmocka_unit_test(a_graph_with_hubs_needs_no_levels_but_may_have_them),
          cmocka_unit_test(the_transposed_cycle_is_the_cycles_transpose),
          cmocka_unit_test(a_refreshed_hierarchy_follows_the_new_values),
          cmocka_unit_test(set_up_survives_failed_allocations_and_interrupts))
