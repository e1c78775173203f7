#include "base/scope.h"
#include "tune/features.h"
#include "tune/matrices.h"

#include <stdlib.h>

/* Destroys the matrix. */
static spx_features features_of(sprax_matrix *a, int line_entries)
{
    spx_features features;
    const spx_scope outer = spx_scope_enter(a->options);
    assert_ok(spx_features_find(spx_matrix_csr(a), line_entries, &features));
    spx_scope_leave(outer);
    sprax_matrix_destroy(&a);
    return features;
}

static sprax_matrix *small(int n, const sprax_scalar *dense)
{
    triplets entries = {0};
    for (int k = 0; k < n * n; k++)
        if (dense[k] != 0) triplets_add(&entries, k / n, k % n, dense[k]);
    return triplets_finish(&entries, SPRAX_COMPLEX_DOUBLE, n, n, "");
}

TEST(sandhus_examples)
{
    const spx_features a =
        features_of(small(4, (sprax_scalar[]){1, 0, 6, 0, 0, 2, 0, 7, 0, 0, 3, 0, 5, 0, 0, 4}), 2);
    assert_near(a.dia_ratio, 1, 0);
    assert_near(a.ell_ratio, 8.0 / 7, 1e-15);
    assert_near(a.csr_locality, 71.4, 0.05);
    assert_true(a.reuse[0] == 0 && a.reuse[1] == 4 && a.reuse[2] == 1);
    assert_true(a.diagonals == 3 && a.lower_bandwidth == 3 && a.upper_bandwidth == 2);

    const spx_features b =
        features_of(small(4, (sprax_scalar[]){1, 0, 6, 0, [12] = 5, 0, 0, 0}), 2);
    assert_near(b.dia_ratio, 2.33, 0.005);
    assert_true(b.row_length.empty == 2 && b.col_length.empty == 2 && b.col_length.most == 2);
    assert_near(b.row_length.deviation, sqrt(11) / 4, 1e-15);
}

/* The percentage of entries whose line was last touched under 16 rows before, by the definition. */
static double plain_locality(const sprax_csr *a, bool as_ell)
{
    int64_t *last = calloc((size_t)a->cols, sizeof *last), near = 0, seen = 0;
    for (int64_t step = 1; seen < spx_csr_entries(a); step++) {
        const int64_t i = (step - 1) % a->rows, first = a->start[i] + (step - 1) / a->rows;
        for (int64_t k = first; k < a->start[i + 1] && (!as_ell || k == first); k++, seen++) {
            int64_t *touched = &last[a->col[k] / 8];
            near += *touched && step - *touched < 16;
            *touched = step;
        }
    }
    free(last);
    return 100.0 * (double)near / (double)seen;
}

TEST(threads_find_the_locality_of_the_definition)
{
    static const char *const specs[] = {"random:3000:2000:12", "mesh:2000:1:300",
                                        "random:7:2000:900", "power-law:4000",
                                        "random:300:60000:8"};
    for (int s = 0; s < COUNT(specs); s++) {
        sprax_matrix *a = generated(specs[s], "threads=5");
        const double csr = plain_locality(spx_matrix_csr(a), false),
                     ell = plain_locality(spx_matrix_csr(a), true);
        const spx_features threaded = features_of(a, 0),
                           alone = features_of(generated(specs[s], "threads=1"), 0);
        assert_near(threaded.csr_locality, csr, 1e-10);
        assert_near(threaded.ell_locality, ell, 1e-10);
        assert_memory_equal(threaded.reuse, alone.reuse, sizeof alone.reuse);
        assert_near(threaded.col_length.deviation, alone.col_length.deviation, 0);
        assert_near(threaded.pattern_symmetry, alone.pattern_symmetry, 0);
    }
}

TEST(unused_columns_cost_nothing)
{
    const int64_t cols = 2000000000;
    triplets entries = {0};
    for (int i = 0; i < 3; i++) triplets_add(&entries, i, cols - 1, 1);
    triplets_add(&entries, 2, 0, 1);
    const spx_features f = features_of(triplets_finish(&entries, SPRAX_DOUBLE, 3, cols, ""), 0);
    assert_true(f.col_length.most == 3 && f.col_length.least == 0 &&
                f.col_length.empty == cols - 2);
    assert_true(f.diagonals == 4 && f.lower_bandwidth == 2 && f.upper_bandwidth == cols - 1);
    assert_near(f.col_length.deviation, sqrt(10 / (double)cols), 1e-12);
    assert_near(f.dia_ratio, 7.0 / 4, 0);
    assert_near(f.csr_locality, 50, 0);
}

TEST(kinds_of_symmetry)
{
    static const struct {
        sprax_scalar dense[4];
        spx_mirror_kind kind;
    } cases[] = {{{1, I, I, 1}, SPX_MIRROR_EQUAL},    {{1, I, -I, 1}, SPX_MIRROR_CONJUGATE},
                 {{I, I, -I, 1}, SPX_MIRROR_PATTERN}, {{1, 1, 1 + 0x1p-52, 1}, SPX_MIRROR_NEARLY},
                 {{1, 2, 3, 1}, SPX_MIRROR_PATTERN},  {{1, 2, 0, 1}, SPX_MIRROR_NONE},
                 {{1, 0, 2, 1}, SPX_MIRROR_NONE}};
    for (int c = 0; c < COUNT(cases); c++)
        assert_int_equal(features_of(small(2, cases[c].dense), 0).symmetry, cases[c].kind);
}

TEST(sandhus_rules_in_order_of_priority)
{
    static const char *const cases[][2] = {{"banded:5000", "dia"},
                                           {"banded:50:1", "ell"},
                                           {"power-law:4000:2", "coo"},
                                           {"random:2000:2000:30", "csr"}};
    for (int c = 0; c < COUNT(cases); c++) {
        const spx_features features = features_of(generated(cases[c][0], ""), 0);
        assert_string_equal(spx_sandhu_choice(&features), cases[c][1]);
    }
}

TEST(blocks_and_empty_matrices)
{
    const spx_features mesh = features_of(generated("mesh:500:3", ""), 0);
    assert_true(mesh.blocks.rows == 3 && mesh.blocks.cols == 3);
    for (int shape = 0; shape < 4; shape++) {
        const spx_features f =
            features_of(triplets_finish(&(triplets){0}, SPRAX_FLOAT, shape / 2, shape % 2, ""), 0);
        double value;
        for (int k = 0; spx_feature_at(&f, k, &value); k++) assert_true(isfinite(value));
    }
}

RUN_TESTS(cmocka_unit_test(sandhus_examples),
          cmocka_unit_test(threads_find_the_locality_of_the_definition),
          cmocka_unit_test(unused_columns_cost_nothing), cmocka_unit_test(kinds_of_symmetry),
          cmocka_unit_test(sandhus_rules_in_order_of_priority),
          cmocka_unit_test(blocks_and_empty_matrices))
