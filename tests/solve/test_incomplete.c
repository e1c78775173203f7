/* Incomplete factorisations, sweeps, block Jacobi, and the matching before them. */
#include "base/memory.h"
#include "format/csr.h"
#include "solve/direct/matching.h"
#include "solve/incomplete/triangles.h"
#include "support/inverses.h"

static int64_t entries_of(const sprax_matrix *m)
{
    const sprax_preconditioner *kind = NULL;
    return spx_triangles_entries(spx_preconditioner_self(m, &kind));
}

/* Takes over `a`. */
static void assert_exact(sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                         const char *settings, const char *words)
{
    sprax_matrix *m = NULL;
    assert_ok(factorise(a, kind, how, settings, &m));
    assert_described(m, words);
    const bool single = sprax_type_real(sprax_matrix_type(a)) == SPRAX_FLOAT || words[0] == 's';
    assert_near(inversion_error(a, m), 0, single ? 1e-4 : 1e-10);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

/* Entries at the given distances from the diagonal, within blocks of order `block`. */
static sprax_matrix *banded(sprax_type type, int n, int left, int right, int block)
{
    triplets entries = {0};
    uint64_t seed = 1;
    const sprax_scalar turn = sprax_type_is_complex(type) ? I : 1;
    for (int i = 0; i < n; i++)
        for (int j = i < left ? 0 : i - left; j <= i + right && j < n; j++)
            if (i / block == j / block)
                triplets_add(&entries, i, j,
                             turn * random_uniform(&seed) + (i == j ? 2 * (left + right) : 0.5));
    return triplets_finish(&entries, type, n, n, "");
}

TEST(each_is_exact_where_nothing_is_dropped)
{
    for (int t = 0; t < COUNT(all_types); t++) {
        const sprax_type type = all_types[t];
        const sprax_scalar wind = sprax_type_is_complex(type) ? 0.2 * I : 0;
        assert_exact(banded(type, 40, 2, 3, 40), GENERAL, &spx_ilu, "", "");
        assert_exact(banded(type, 40, 3, 0, 40), GENERAL, &spx_sor, "", "");
        assert_exact(banded(type, 40, 0, 3, 40), GENERAL, &spx_ssor, "", "");
        assert_exact(banded(type, 40, 6, 6, 7), GENERAL, &spx_block_jacobi, "jacobi_block=7",
                     "order 7");
        assert_exact(grid_matrix(type, 6, 1, 0.5), GENERAL, &spx_ilu, "fill_level=20", "");
        assert_exact(grid_matrix(type, 6, 1, wind), HERMITIAN, &spx_ic, "drop_tolerance=0", "");
        assert_exact(grid_matrix(type, 6, -9, wind), HERMITIAN, &spx_ic, "fill_level=20", "");
        assert_exact(grid_matrix(type, 6, 1 + wind, 0), SYMMETRIC, &spx_ic, "fill_level=20", "");
        assert_exact(hollow_matrix(type, 50, 2, GENERAL, 1), GENERAL, &spx_ilut,
                     "drop_tolerance=0 max_fill=50", "");
    }
}

TEST(threads_drop_nothing)
{
    const sprax_type type = SPRAX_COMPLEX_DOUBLE;
    assert_exact(banded(type, 40000, 2, 2, 1 << 20), GENERAL, &spx_ilu,
                 "threads=3 drop_tolerance=1e-15 factor_precision=full", "3 parts");
    assert_exact(banded(type, 40000, 4, 4, 10), GENERAL, &spx_ilu, "threads=4 fill_level=20",
                 "single precision, in 4");
    assert_exact(grid_matrix(SPRAX_DOUBLE, 145, 1, 0.3), GENERAL, &spx_ilut,
                 "threads=2 drop_tolerance=0 max_fill=16", "2 parts");
}

TEST(zero_fill_is_level_zero)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 180, 0, 0.3), *plain = NULL, *general = NULL;
    assert_ok(factorise(a, GENERAL, &spx_ilu, "threads=3", &plain));
    assert_ok(
        factorise(a, GENERAL, &spx_ilu, "threads=3 fill_level=0 drop_tolerance=1e-30", &general));
    assert_described(plain, "3 parts");
    assert_int_equal(entries_of(plain), sprax_matrix_entries(a));
    sprax_vector *r = random_input(a, SPRAX_NO_TRANSPOSE);
    sprax_vector *x = product_of(plain, SPRAX_NO_TRANSPOSE, r),
                 *y = product_of(general, SPRAX_NO_TRANSPOSE, r);
    for (int64_t i = 0; i < sprax_vector_rows(r); i++)
        assert_near(vector_at(x, i), vector_at(y, i), 1e-12);
    sprax_vector *vectors[] = {r, x, y};
    sprax_matrix *matrices[] = {a, plain, general};
    for (int k = 0; k < 3; k++)
        sprax_vector_destroy(&vectors[k]), sprax_matrix_destroy(&matrices[k]);
}

TEST(fill_follows_level_and_limit)
{
    enum { SIDE = 30 };
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0), *m = NULL;
    assert_ok(factorise(a, HERMITIAN, &spx_ic, "fill_level=1", &m));
    assert_int_equal(entries_of(m), sprax_matrix_entries(a) + 2 * (SIDE - 1) * (SIDE - 1));
    const double level_one = inversion_error(a, m);
    sprax_matrix_destroy(&m);
    assert_ok(factorise(a, GENERAL, &spx_ilu, "drop_tolerance=0 max_fill=3", &m));
    assert_in_range(entries_of(m), 2 * sprax_matrix_entries(a), 3 * sprax_matrix_entries(a));
    assert_true(inversion_error(a, m) < level_one);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

/* For [4 -1; -1 4] and r = (1, 0), by hand. */
TEST(omega_enters_as_in_the_textbook)
{
    triplets entries = {0};
    for (int k = 0; k < 4; k++) triplets_add(&entries, k / 2, k % 2, k % 3 ? -1 : 4);
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, 2, 2, ""), *m = NULL;
    sprax_vector *r = random_input(a, SPRAX_NO_TRANSPOSE);
    vector_set(r, 0, 1);
    vector_set(r, 1, 0);
    const double d = 1.5 / 4, expected[2][2] = {{d, d * d}, {0.5 * (d + d * d * d), 0.5 * d * d}};
    for (int both = 0; both < 2; both++) {
        assert_ok(factorise(a, HERMITIAN, both ? &spx_ssor : &spx_sor, "omega=1.5", &m));
        sprax_vector *z = product_of(m, SPRAX_NO_TRANSPOSE, r);
        for (int i = 0; i < 2; i++) assert_near(vector_at(z, i), expected[both][i], 1e-15);
        sprax_vector_destroy(&z);
        sprax_matrix_destroy(&m);
    }
    sprax_vector_destroy(&r);
    sprax_matrix_destroy(&a);
}

TEST(breakdowns_shift_or_name_the_row)
{
    sprax_matrix *m = NULL, *indefinite = grid_matrix(SPRAX_DOUBLE, 9, -2, 0);
    sprax_matrix *hollow = hollow_matrix(SPRAX_DOUBLE, 30, 1, GENERAL, 1);
    assert_ok(factorise(indefinite, HERMITIAN, &spx_ic, "", &m));
    assert_described(m, "shifted");
    sprax_matrix_destroy(&m);
    assert_ok(factorise(hollow, GENERAL, &spx_ilu, "", &m));
    assert_described(m, "shifted");
    sprax_matrix_destroy(&m);
    assert_fails(factorise(hollow, GENERAL, &spx_ssor, "", &m), SPRAX_ERROR_NUMERIC, "ssor: row 0");
    assert_fails(factorise(hollow, GENERAL, &spx_ic, "", &m), SPRAX_ERROR_NUMERIC, "symmetric");
    assert_fails(factorise(hollow, GENERAL, &spx_block_jacobi, "jacobi_block=1", &m),
                 SPRAX_ERROR_NUMERIC, "row 0");
    sprax_matrix_destroy(&indefinite);
    sprax_matrix_destroy(&hollow);
}

TEST(factors_too_large_for_single_precision_are_widened)
{
    triplets entries = {0};
    triplets_add(&entries, 0, 0, 1e-60);
    triplets_add(&entries, 1, 0, 1);
    triplets_add(&entries, 1, 1, 1);
    assert_exact(triplets_finish(&entries, SPRAX_DOUBLE, 2, 2, ""), GENERAL, &spx_ilu,
                 "factor_precision=single", "entries, in 1");
}

/* Scanning the first row once for each other one would take minutes. */
TEST(a_dense_first_row_is_searched_not_scanned)
{
    enum { N = 200000 };
    triplets entries = {0};
    triplets_add(&entries, 0, 0, N);
    for (int i = 1; i < N; i++) {
        triplets_add(&entries, 0, i, 1);
        triplets_add(&entries, i, 0, 1);
        triplets_add(&entries, i, i, 2);
    }
    sprax_matrix *m = NULL, *a = triplets_finish(&entries, SPRAX_DOUBLE, N, N, "");
    const sprax_preconditioner *kind = NULL;
    assert_ok(factorise(a, GENERAL, &spx_ilu, "factor_precision=full", &m));
    const spx_triangles *factors = spx_preconditioner_self(m, &kind);
    assert_near(1 / ((const double *)factors->inverse)[N - 1], 2 - 1.0 / N, 1e-14);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
}

/* A scaling with no entry above those on the diagonal proves that their product is the largest. */
TEST(matching_scales_its_entries_to_the_top)
{
    enum { N = 300 };
    triplets entries = {0};
    uint64_t seed = 2;
    for (int i = 0; i < N; i++)
        for (int k = 0; k < 4; k++)
            triplets_add(&entries, i,
                         k ? (int)((random_uniform(&seed) + 1) * N / 2) : (7 * i + 1) % N,
                         pow(10, 8 * random_uniform(&seed)));
    sprax_matrix *matrix = triplets_finish(&entries, SPRAX_DOUBLE, N, N, "");
    const sprax_csr *a = spx_matrix_csr(matrix);
    const double *value = a->value;
    int32_t order[N], used[N] = {0};
    double row[N], col[N];
    assert_ok(spx_match_rows(a, order, row, col));
    for (int32_t j = 0; j < N; j++) {
        const int64_t at = spx_csr_find(a, order[j], j);
        assert_true(at >= 0 && used[order[j]]++ == 0 && row[order[j]] * value[at] * col[j] > 0.4);
        for (int64_t k = a->start[j]; k < a->start[j + 1]; k++)
            assert_true(row[j] * value[k] * col[a->col[k]] < 2.5);
    }
    sprax_matrix_destroy(&matrix);
}

TEST(ilut_takes_singular_matrices)
{
    sprax_matrix *m = NULL, *all[] = {grid_matrix(SPRAX_DOUBLE, 12, -4, 0),
                                      random_matrix(SPRAX_DOUBLE, 60, 60, 8, 4, "")};
    for (int k = 0; k < COUNT(all); k++) {
        assert_ok(factorise(all[k], GENERAL, &spx_ilut, "drop_tolerance=1e-10 max_fill=20", &m));
        assert_near(inversion_error(all[k], m), 0, 1e-3);
        sprax_matrix_destroy(&m);
        sprax_matrix_destroy(&all[k]);
    }
}

TEST(every_allocation_may_fail)
{
    const sprax_preconditioner *all[] = {&spx_ilu, &spx_ic, &spx_ilut, &spx_ssor,
                                         &spx_block_jacobi};
    for (int k = 0; k < COUNT(all); k++)
        assert_survives_failures(grid_matrix(SPRAX_DOUBLE, 5, 0, 0), HERMITIAN, all[k],
                                 k ? "fill_level=1" : "");
}

RUN_TESTS(cmocka_unit_test(each_is_exact_where_nothing_is_dropped),
          cmocka_unit_test(threads_drop_nothing), cmocka_unit_test(zero_fill_is_level_zero),
          cmocka_unit_test(fill_follows_level_and_limit),
          cmocka_unit_test(omega_enters_as_in_the_textbook),
          cmocka_unit_test(breakdowns_shift_or_name_the_row),
          cmocka_unit_test(factors_too_large_for_single_precision_are_widened),
          cmocka_unit_test(a_dense_first_row_is_searched_not_scanned),
          cmocka_unit_test(matching_scales_its_entries_to_the_top),
          cmocka_unit_test(ilut_takes_singular_matrices),
          cmocka_unit_test(every_allocation_may_fail))
