/* Complete factorisations: one application must solve the system, with no refinement. */
#include "base/options.h"
#include "solve/direct/direct.h"
#include "solve/direct/order/order.h"
#include "support/inverses.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_inverts(const sprax_matrix *a, const sprax_matrix *m)
{
    const bool single = sprax_type_real(sprax_matrix_type(a)) == SPRAX_FLOAT;
    assert_near(inversion_error(a, m), 0, single ? 1e-4 : 1e-8);
}

/* Takes over `a`. `words` must be in the description. */
static void check(sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                  const char *settings, const char *words)
{
    sprax_matrix *m = NULL;
    assert_ok(factorise(a, kind, how, settings, &m));
    assert_described(m, words);
    assert_inverts(a, m);
    assert_int_equal(spx_direct_found_singular(m), strcmp(words, "singular") == 0);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

/* A sum of `rank` sparse outer products, with the first row and column `spread` times larger. */
static sprax_matrix *deficient(sprax_type type, int rows, int cols, int rank, double spread)
{
    triplets entries = {0};
    uint64_t seed = 3;
    const sprax_scalar turn = sprax_type_is_complex(type) ? I : -1;
    for (int k = 0; k < rank; k++) {
        const sprax_scalar weight = 2 + turn * round(8 * random_uniform(&seed)) / 8;
        for (int i = k; i < rows; i += rank)
            for (int j = k; j < cols; j += rank)
                for (int row = i; row < i + 2 && row < rows; row++) {
                    const double scale = (rows < cols ? row : j) == 0 ? spread : 1;
                    triplets_add(&entries, row, j,
                                 scale * weight * (j < rank ? 1 : turn) / (row > i ? 4 : 1));
                }
    }
    return triplets_finish(&entries, type, rows, cols, "");
}

/* A^+ A and A A^+ must be Hermitian, which with A A^+ A = A makes x shortest and least-squares. */
static void assert_projects(const sprax_matrix *first, const sprax_matrix *second, double error)
{
    sprax_vector *x = random_input(first, SPRAX_NO_TRANSPOSE);
    sprax_vector *y = product_of(first, SPRAX_NO_TRANSPOSE, x),
                 *z = product_of(second, SPRAX_NO_TRANSPOSE, y);
    sprax_vector *u = product_of(second, SPRAX_ADJOINT, x),
                 *v = product_of(first, SPRAX_ADJOINT, u);
    for (int64_t i = 0; i < sprax_vector_rows(x); i++)
        assert_near(vector_at(z, i), vector_at(v, i), error);
    sprax_vector *all[] = {x, y, z, u, v};
    for (int k = 0; k < COUNT(all); k++) sprax_vector_destroy(&all[k]);
}

static void check_pseudo_inverse(const sprax_preconditioner *how)
{
    const int shapes[][3] = {{30, 12, 12}, {12, 30, 12}, {30, 20, 9}, {20, 30, 9}, {7, 1, 1}};
    for (int s = 0; s < COUNT(shapes); s++)
        for (int variant = 0; variant < 4; variant++) {
            const sprax_type type = variant % 2 ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE;
            const double spread = variant < 2 ? 1 : 1e6;
            sprax_matrix *m = NULL,
                         *a = deficient(type, shapes[s][0], shapes[s][1], shapes[s][2], spread);
            assert_ok(factorise(a, GENERAL, how, "", &m));
            assert_inverts(a, m);
            assert_projects(a, m, 1e-10 * spread);
            assert_projects(m, a, 1e-10 * spread);
            sprax_matrix_destroy(&m);
            sprax_matrix_destroy(&a);
        }
}

TEST(dense_and_band_solve_in_every_type)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        const sprax_scalar wind = sprax_type_is_complex(all_types[t]) ? 3 + I : 3;
        check(hollow_matrix(all_types[t], 37, 2, GENERAL, 1), GENERAL, &spx_dense, "", "dense LU");
        check(hollow_matrix(all_types[t], 37, 2, GENERAL, 1), GENERAL, &spx_band_lu, "", "band");
        check(grid_matrix(all_types[t], 6, -3.7, wind), GENERAL, &spx_direct, "", "band");
        check(deficient(all_types[t], 8, 8, 4, 1), GENERAL, &spx_dense, "", "singular");
    }
    check_pseudo_inverse(&spx_dense);
}

/* Runs of steps with and without exchanges alternate. */
TEST(tridiagonal_elimination_pivots_where_it_must)
{
    enum { N = 300 };
    for (int t = 0; t < COUNT(all_types); t++) {
        triplets entries = {0};
        for (int i = 0; i < N; i++) {
            triplets_add(&entries, i, i, i % 7 < 2 ? 0 : 4);
            if (i > 0)
                triplets_add(&entries, i, i - 1, sprax_type_is_complex(all_types[t]) ? I : 1);
            if (i + 1 < N) triplets_add(&entries, i, i + 1, -2);
        }
        check(triplets_finish(&entries, all_types[t], N, N, ""), GENERAL, &spx_band_lu, "", "band");
    }
}

TEST(empty_and_zero_matrices_give_zero)
{
    const int shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {40, 40}, {5, 3}, {3, 5}};
    for (int s = 0; s < COUNT(shapes); s++) {
        sprax_matrix *m = NULL, *a = triplets_finish(&(triplets){0}, SPRAX_DOUBLE, shapes[s][0],
                                                     shapes[s][1], "");
        assert_ok(factorise(a, GENERAL, &spx_direct, "", &m));
        sprax_vector *b = random_input(m, SPRAX_NO_TRANSPOSE),
                     *x = product_of(m, SPRAX_NO_TRANSPOSE, b);
        for (int i = 0; i < shapes[s][1]; i++) assert_near(vector_at(x, i), 0, 0);
        sprax_vector_destroy(&b);
        sprax_vector_destroy(&x);
        sprax_matrix_destroy(&m);
        sprax_matrix_destroy(&a);
    }
}

#ifdef SPX_HAVE_SUITESPARSE

TEST(each_sparse_factorisation_solves_in_every_type)
{
    const sprax_preconditioner *general[] = {&spx_lu, &spx_klu, &spx_umfpack, &spx_qr, &spx_direct};
    for (int t = 0; t < COUNT(all_types); t++) {
        const sprax_type type = all_types[t];
        const sprax_scalar wind = sprax_type_is_complex(type) ? 0.1 * I : 0;
        for (int g = 0; g < COUNT(general); g++)
            check(hollow_matrix(type, 300, 2, GENERAL, 1), GENERAL, general[g], "", "");
        check(hollow_matrix(type, 300, 2, SYMMETRIC, 1), SYMMETRIC, &spx_ldl, "", "LDL");
        check(hollow_matrix(type, 300, 2, HERMITIAN, 1), HERMITIAN, &spx_direct, "", "LDL");
        check(grid_matrix(type, 20, 1, wind), HERMITIAN, &spx_cholesky, "", "CHOLMOD");
        check(grid_matrix(type, 20, -9, wind), HERMITIAN, &spx_cholesky, "", "CHOLMOD");
    }
}

/* The last fronts here have several panels, and are shared among threads. */
TEST(large_fronts_on_each_instruction_set)
{
    for (int i = 0; sprax_instruction_set(i); i++)
        for (symmetry kind = GENERAL; kind <= HERMITIAN; kind++) {
            char settings[64];
            snprintf(settings, sizeof settings, "threads=3 isa=%s", sprax_instruction_set(i));
            check(hollow_matrix(SPRAX_DOUBLE, 900, 4, kind, 1), kind, &spx_lu, settings, "frontal");
            check(hollow_matrix(SPRAX_COMPLEX_DOUBLE, 700, 4, kind, 1), kind, &spx_lu, settings,
                  "frontal");
        }
}

/* Several columns are solved without sharing a column's work, so they show the factors' own bits.
 */
TEST(the_factors_do_not_depend_on_threads)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 120, -0.3, 0.2), *m = NULL;
    sprax_vector *b = random_vector(SPRAX_DOUBLE, sprax_matrix_rows(a), 3, 1), *x[2];
    for (int k = 0; k < 2; k++) {
        const sprax_preconditioner *kind = NULL;
        assert_ok(factorise(a, GENERAL, &spx_lu, k ? "threads=4" : "threads=1", &m));
        assert_inverts(a, m);
        assert_ok(sprax_vector_clone(b, &x[k]));
        assert_ok(spx_lu.apply(spx_preconditioner_self(m, &kind), SPRAX_NO_TRANSPOSE, b, x[k]));
        sprax_matrix_destroy(&m);
    }
    for (int64_t i = 0; i < sprax_vector_rows(b); i++)
        assert_near(vector_at(x[0], i), vector_at(x[1], i), 0);
    sprax_vector_destroy(&x[0]);
    sprax_vector_destroy(&x[1]);
    sprax_vector_destroy(&b);
    sprax_matrix_destroy(&a);
}

TEST(several_columns_go_together)
{
    enum { N = 200, COLUMNS = 11 };
    for (int t = 0; t < COUNT(all_types); t++)
        for (int variant = 0; variant < 9; variant++) {
            const sprax_transpose op = variant / 3;
            const sprax_preconditioner *how = t == 1 ? &spx_klu : &spx_direct, *kind = NULL;
            sprax_matrix *m = NULL, *a = hollow_matrix(all_types[t], N, 3, variant % 3, 1);
            sprax_vector *b = random_vector(all_types[t], N, COLUMNS, 1),
                         *x = random_vector(all_types[t], N, COLUMNS, 2);
            assert_ok(factorise(a, variant % 3, how, "threads=2", &m));
            assert_ok(how->apply(spx_preconditioner_self(m, &kind), op, b, x));
            assert_near(true_residual(a, op, x, b), 0, t % 3 ? 1e-6 : 1e-3);
            sprax_vector_destroy(&b);
            sprax_vector_destroy(&x);
            sprax_matrix_destroy(&m);
            sprax_matrix_destroy(&a);
        }
}

TEST(extreme_scales_are_harmless)
{
    for (symmetry kind = GENERAL; kind <= SYMMETRIC; kind++) {
        check(hollow_matrix(SPRAX_COMPLEX_DOUBLE, 200, 2, kind, 1e-290), kind, &spx_direct, "", "");
        check(hollow_matrix(SPRAX_COMPLEX_DOUBLE, 200, 2, kind, 1e290), kind, &spx_direct, "", "");
        check(hollow_matrix(SPRAX_LONG_DOUBLE, 200, 2, kind, sqrtl(LDBL_MAX) / 1e20), kind,
              &spx_direct, "", "");
    }
}

TEST(singular_matrices_solve_and_say_so)
{
    const sprax_preconditioner *able[] = {&spx_direct, &spx_qr};
    for (int k = 0; k < COUNT(able); k++) {
        check(deficient(SPRAX_DOUBLE, 400, 400, 150, 1), GENERAL, able[k], "", "singular");
        check(deficient(SPRAX_COMPLEX_DOUBLE, 400, 400, 150, 1), GENERAL, able[k], "", "singular");
        check(random_matrix(SPRAX_DOUBLE, 500, 500, 4, 1, ""), GENERAL, able[k], "", "singular");
    }
    /* Without its diagonal, the grid has a null vector for each point of a side. */
    check(grid_matrix(SPRAX_DOUBLE, 40, -4, 0), HERMITIAN, &spx_ldl, "", "singular");
    check_pseudo_inverse(&spx_qr);
}

/* Differences along a chain, and one sum of everything, which would make R dense. */
TEST(a_dense_row_goes_to_the_augmented_system)
{
    enum { N = 2000 };
    for (int variant = 0; variant < 4; variant++) {
        const bool wide = variant % 2;
        const sprax_type type = variant < 2 ? SPRAX_DOUBLE : SPRAX_COMPLEX_DOUBLE;
        const sprax_scalar turn = variant < 2 ? -1 : I;
        triplets entries = {0};
        for (int j = 0; j < N; j++) {
            const int row[] = {j, j + 1, N + 1};
            for (int k = 0; k < 3; k++)
                triplets_add(&entries, wide ? j : row[k], wide ? row[k] : j, k ? turn : 3);
        }
        sprax_matrix *m = NULL,
                     *a = triplets_finish(&entries, type, wide ? N : N + 2, wide ? N + 2 : N, "");
        assert_ok(factorise(a, GENERAL, &spx_direct, "", &m));
        assert_described(m, "augmented");
        assert_inverts(a, m);
        assert_projects(a, m, 1e-9);
        assert_projects(m, a, 1e-9);
        sprax_matrix_destroy(&m);
        if (variant == 0)
            assert_survives_failures(a, GENERAL, &spx_direct, "");
        else
            sprax_matrix_destroy(&a);
    }
}

TEST(refusals_name_the_cause)
{
    sprax_matrix *m = NULL, *indefinite = grid_matrix(SPRAX_DOUBLE, 9, -1, 0);
    sprax_matrix *singular = random_matrix(SPRAX_DOUBLE, 50, 50, 2, 1, "");
    sprax_matrix *tall = random_matrix(SPRAX_DOUBLE, 9, 5, 2, 1, "");
    const sprax_status numeric = SPRAX_ERROR_NUMERIC;
    assert_fails(factorise(indefinite, HERMITIAN, &spx_cholesky, "", &m), numeric, "not definite");
    assert_fails(factorise(singular, GENERAL, &spx_cholesky, "", &m), numeric, "Hermitian");
    assert_fails(factorise(singular, GENERAL, &spx_ldl, "", &m), numeric, "symmetric");
    assert_fails(factorise(singular, GENERAL, &spx_klu, "", &m), numeric, "singular");
    assert_fails(factorise(singular, GENERAL, &spx_umfpack, "", &m), numeric, "singular");
    assert_fails(factorise(tall, GENERAL, &spx_lu, "", &m), SPRAX_ERROR_INPUT, "square");
    sprax_matrix_destroy(&indefinite);
    sprax_matrix_destroy(&singular);
    sprax_matrix_destroy(&tall);
}

TEST(refresh_follows_values_and_symmetry)
{
    const sprax_preconditioner *all[] = {&spx_direct, &spx_cholesky, &spx_klu,  &spx_umfpack,
                                         &spx_qr,     &spx_band_lu,  &spx_dense};
    for (int k = 0; k < COUNT(all); k++) {
        const int side = k ? 12 : 50;
        sprax_matrix *m = NULL, *a = grid_matrix(SPRAX_DOUBLE, side, 1, 0);
        assert_ok(factorise(a, HERMITIAN, all[k], "", &m));
        for (int step = 0; step < (all[k] == &spx_cholesky ? 1 : 2); step++) {
            sprax_matrix_destroy(&a);
            a = grid_matrix(SPRAX_DOUBLE, side, -20, 0.5 * step);
            assert_ok(spx_preconditioner_refresh(m, &(sprax_problem){.a = a, .hermitian = !step}));
            assert_inverts(a, m);
        }
        sprax_matrix_destroy(&m);
        sprax_matrix_destroy(&a);
    }
}

TEST(a_budget_is_kept_and_the_estimate_is_near)
{
    sprax_matrix *m = NULL, *a = grid_matrix(SPRAX_DOUBLE, 205, 0, 0);
    const sprax_problem problem = {.a = a, .options = spx_options_default(), .hermitian = true};
    spx_direct_cost cost, rough;
    assert_ok(spx_direct_create_within(&problem, INFINITY, &cost, &m));
    assert_inverts(a, m);
    sprax_matrix_destroy(&m);
    const sprax_csr *csr = spx_matrix_csr(a);
    const spx_fill_graph graph = {
        .n = (int32_t)csr->rows, .start = csr->start, .adjacent = csr->col};
    spx_fill_estimate fill;
    assert_ok(spx_estimate_fill(&graph, INFINITY, &fill));
    assert_true(fill.operations > cost.operations / 3 && fill.operations < cost.operations * 3);
    const double budgets[] = {0, cost.operations / 100, cost.operations / 2};
    for (int k = 0; k < COUNT(budgets); k++) {
        assert_ok(spx_direct_create_within(&problem, budgets[k], &rough, &m));
        assert_true(!m && rough.operations > budgets[k]);
    }
    sprax_matrix_destroy(&a);
}

TEST(an_interrupt_stops_the_numerical_phase)
{
    sprax_matrix *m = NULL, *a = grid_matrix(SPRAX_DOUBLE, 100, 0, 0);
    interrupt_after(5);
    const sprax_status status = factorise(a, HERMITIAN, &spx_direct, "threads=2", &m);
    interrupt_never();
    assert_int_equal(status, SPRAX_ERROR_INTERRUPTED);
    sprax_matrix_destroy(&a);
}

/* Leaving out a column from the middle of this chain makes the others grow exponentially. */
TEST(singular_factors_that_blow_up_are_shifted)
{
    enum { N = 2000 };
    triplets entries = {0};
    for (int i = 0; i < N; i++)
        for (int j = i; j < i + 3; j++) {
            triplets_add(&entries, N + 2 + i, j, j == i + 1 ? 4 : 1);
            triplets_add(&entries, j, N + 2 + i, j == i + 1 ? 4 : 1);
        }
    check(triplets_finish(&entries, SPRAX_DOUBLE, 2 * N + 2, 2 * N + 2, ""), HERMITIAN, &spx_ldl,
          "", "singular");
}

TEST(every_allocation_may_fail)
{
    const sprax_type type = SPRAX_DOUBLE;
    assert_survives_failures(grid_matrix(type, 5, 0, 0), HERMITIAN, &spx_cholesky, "");
    assert_survives_failures(hollow_matrix(type, 90, 1, HERMITIAN, 1), HERMITIAN, &spx_ldl, "");
    assert_survives_failures(random_matrix(type, 200, 200, 3, 1, ""), GENERAL, &spx_direct, "");
    assert_survives_failures(grid_matrix(type, 5, 0, 1), GENERAL, &spx_klu, "");
    assert_survives_failures(grid_matrix(type, 5, 0, 1), GENERAL, &spx_umfpack, "");
    assert_survives_failures(grid_matrix(type, 5, 0, 1), GENERAL, &spx_band_lu, "");
    assert_survives_failures(deficient(type, 8, 12, 4, 1), GENERAL, &spx_qr, "");
    assert_survives_failures(deficient(type, 12, 8, 4, 1), GENERAL, &spx_dense, "");
}

RUN_TESTS(cmocka_unit_test(tridiagonal_elimination_pivots_where_it_must),
          cmocka_unit_test(dense_and_band_solve_in_every_type),
          cmocka_unit_test(empty_and_zero_matrices_give_zero),
          cmocka_unit_test(each_sparse_factorisation_solves_in_every_type),
          cmocka_unit_test(large_fronts_on_each_instruction_set),
          cmocka_unit_test(the_factors_do_not_depend_on_threads),
          cmocka_unit_test(several_columns_go_together),
          cmocka_unit_test(extreme_scales_are_harmless),
          cmocka_unit_test(singular_matrices_solve_and_say_so),
          cmocka_unit_test(a_dense_row_goes_to_the_augmented_system),
          cmocka_unit_test(refusals_name_the_cause),
          cmocka_unit_test(refresh_follows_values_and_symmetry),
          cmocka_unit_test(a_budget_is_kept_and_the_estimate_is_near),
          cmocka_unit_test(an_interrupt_stops_the_numerical_phase),
          cmocka_unit_test(singular_factors_that_blow_up_are_shifted),
          cmocka_unit_test(every_allocation_may_fail))

#else

TEST(a_missing_package_is_named)
{
    sprax_matrix *m = NULL, *a = hollow_matrix(SPRAX_DOUBLE, 9000, 1, GENERAL, 1);
    assert_ok(factorise(a, GENERAL, &spx_direct, "", &m));
    sprax_matrix_destroy(&m);
    assert_fails(factorise(a, GENERAL, &spx_qr, "", &m), SPRAX_ERROR_UNSUPPORTED,
                 "libsuitesparse-dev");
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(tridiagonal_elimination_pivots_where_it_must),
          cmocka_unit_test(dense_and_band_solve_in_every_type),
          cmocka_unit_test(empty_and_zero_matrices_give_zero),
          cmocka_unit_test(a_missing_package_is_named))

#endif
