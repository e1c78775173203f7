/* Matrices from the caller's arrays. */
#include "support/support.h"

#include "format/csr.h"

#include <stdlib.h>
#include <string.h>

/* The rows (4, -1, 0), (-2, 5, -1) and (0, -3, 6). */
static const int64_t t_start[] = {0, 2, 5, 7};
static const int32_t t_col[] = {0, 1, 0, 1, 2, 1, 2};
static const double t_value[] = {4, -1, -2, 5, -1, -3, 6};
static const sprax_arrays t = {SPRAX_CSR,   SPRAX_DOUBLE, 3,       3,     7,
                               SPRAX_INT64, SPRAX_INT32,  t_start, t_col, t_value};

static sprax_status make_t(void *data)
{
    sprax_matrix *a = NULL;
    sprax_arrays own;
    const sprax_status status = sprax_matrix_from_arrays(data, SPRAX_BORROW, NULL, &a);
    if (status != SPRAX_OK) return status;
    assert_ok(sprax_matrix_arrays(a, &own));
    assert_memory_equal(own.row, t_start, sizeof t_start);
    assert_memory_equal(own.col, t_col, sizeof t_col);
    assert_memory_equal(own.value, t_value, sizeof t_value);
    sprax_matrix_destroy(&a);
    return status;
}

/* The arrays are constants, so a write to them would crash. */
TEST(every_layout_order_and_index_type_gives_the_same_matrix)
{
    static const int32_t repeated_start[] = {0, 3, 6, 8}, csc_row[] = {1, 0, 2, 0, 1, 2, 1};
    static const int64_t repeated_col[] = {0, 1, 0, 2, 1, 0, 2, 1};
    static const double repeated_value[] = {3, -1, 1, -1, 5, -2, 6, -3};
    static const double csc_value[] = {-2, 4, -3, -1, 5, 6, -1};
    static const int32_t triplet_row[] = {2, 1, 0, 1, 1, 0, 2, 2};
    static const int64_t triplet_col[] = {2, 2, 1, 0, 1, 0, 1, 2};
    static const double triplet_value[] = {2, -1, -1, -2, 5, 4, -3, 4};
    sprax_arrays forms[] = {
        t,
        {SPRAX_CSR, SPRAX_DOUBLE, 3, 3, 8, SPRAX_INT32, SPRAX_INT64, repeated_start, repeated_col,
         repeated_value},
        {SPRAX_CSC, SPRAX_DOUBLE, 3, 3, 7, SPRAX_INT32, SPRAX_INT64, csc_row, t_start, csc_value},
        {SPRAX_TRIPLETS, SPRAX_DOUBLE, 3, 3, 8, SPRAX_INT32, SPRAX_INT64, triplet_row, triplet_col,
         triplet_value},
    };
    for (int i = 0; i < COUNT(forms); i++) fail_each_allocation(make_t, &forms[i]);
}

TEST(borrowing_shares_the_arrays_and_copying_does_not)
{
    for (sprax_ownership how = SPRAX_COPY; how <= SPRAX_BORROW; how++) {
        sprax_matrix *a = NULL;
        sprax_arrays own;
        assert_ok(sprax_matrix_from_arrays(&t, how, NULL, &a));
        assert_ok(sprax_matrix_arrays(a, &own));
        assert_int_equal(own.value == t_value && own.col == t_col, how == SPRAX_BORROW);
        assert_ok(sprax_matrix_update(a, &own, SPRAX_BORROW));
        assert_ok(sprax_matrix_arrays(a, &own));
        assert_memory_equal(own.value, t_value, sizeof t_value);
        sprax_matrix_destroy(&a);
    }
}

static void refuse(sprax_arrays arrays, const char *words)
{
    sprax_matrix *a = NULL;
    assert_fails(sprax_matrix_from_arrays(&arrays, SPRAX_COPY, NULL, &a), SPRAX_ERROR_INPUT, words);
    assert_null(a);
}

TEST(malformed_arrays_are_refused_with_the_culprit)
{
    static const int64_t bad_index[] = {3, -1, (INT64_C(1) << 32) + 1};
    sprax_arrays bad = t;
    for (int i = 0; i < COUNT(bad_index); i++)
        for (int place = 0; place < 7; place += 6) {
            int64_t col[] = {0, 1, 0, 1, 2, 1, 2};
            col[place] = bad_index[i];
            bad.col = col;
            bad.col_type = SPRAX_INT64;
            refuse(bad, place ? "entry 6 has column index" : "entry 0 has column index");
        }
    bad = t;
    bad.row = (int64_t[]){0, 5, 2, 7};
    refuse(bad, "fall from 5 to 2");
    bad.row = (int64_t[]){1, 2, 5, 7};
    refuse(bad, "begin at 1");
    bad = t;
    bad.entries = 6;
    refuse(bad, "end at 7, but there are 6");
    bad = t;
    bad.value = (double[]){4, -1, -2, 5, NAN, -3, 6};
    refuse(bad, "row 1, column 2 is not finite");
    bad.value = NULL;
    refuse(bad, "'value' is NULL");
    refuse((sprax_arrays){SPRAX_TRIPLETS, SPRAX_FLOAT, 1, 1, 2, SPRAX_INT32, SPRAX_INT32,
                          (int32_t[]){0, 0}, (int32_t[]){0, 0}, (float[]){3e38F, 3e38F}},
           "add up to more than float");
}

TEST(empty_matrices_need_no_arrays)
{
    for (sprax_layout layout = SPRAX_CSR; layout <= SPRAX_TRIPLETS; layout++)
        for (int64_t rows = 0; rows <= 4; rows += 4) {
            const sprax_arrays none = {.layout = layout, .type = SPRAX_FLOAT, rows, 3};
            sprax_vector *x = random_vector(SPRAX_FLOAT, 3, 1, 1);
            sprax_vector *y = random_vector(SPRAX_FLOAT, rows, 1, 2);
            sprax_matrix *a = NULL;
            assert_ok(sprax_matrix_from_arrays(&none, SPRAX_BORROW, NULL, &a));
            assert_ok(sprax_matrix_multiply(a, x, y));
            assert_product(a, SPRAX_NO_TRANSPOSE, x, y);
            assert_ok(sprax_matrix_apply(a, SPRAX_TRANSPOSE, 1, y, 0, x));
            assert_near(vector_at(x, 2), 0, 0);
            sprax_vector_destroy(&x);
            sprax_vector_destroy(&y);
            sprax_matrix_destroy(&a);
        }
}

/* Rows long enough for either way of sorting, and enough entries for several threads. */
TEST(scattered_repeats_add_up_as_in_a_dense_table)
{
    enum { ROWS = 40, COLS = 500 };
    static double table[ROWS][COLS];
    triplets entries = {0};
    uint64_t seed = 5;
    for (int k = 0; k < 30000; k++) {
        const int i = (int)(pow((random_uniform(&seed) + 1) / 2, 6) * ROWS);
        const int j = (int)((random_uniform(&seed) + 1) / 2 * COLS);
        const double value = random_uniform(&seed);
        table[i][j] += value;
        triplets_add(&entries, i, j, value);
    }
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, ROWS, COLS, "threads=3");
    sprax_arrays own;
    assert_ok(sprax_matrix_arrays(a, &own));
    int64_t k = 0;
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLS; j++) {
            if (table[i][j] == 0) continue;
            assert_int_equal(((const int32_t *)own.col)[k], j);
            assert_near(((const double *)own.value)[k++], table[i][j], 0);
        }
        assert_int_equal(((const int64_t *)own.row)[i + 1], k);
    }
    sprax_matrix_destroy(&a);
}

TEST(a_permutation_moves_rows_and_columns)
{
    const sprax_csr a = {SPRAX_DOUBLE, 3, 3, (int64_t *)t_start, (int32_t *)t_col, (void *)t_value};
    const int32_t order[] = {2, 0, 1};
    sprax_csr b;
    assert_ok(spx_csr_permute(&a, order, order, &b));
    assert_memory_equal(b.col, ((int32_t[]){0, 2, 1, 2, 0, 1, 2}), sizeof t_col);
    assert_memory_equal(b.value, ((double[]){6, -3, 4, -1, -1, -2, 5}), sizeof t_value);
    spx_csr_free(&b);
}

RUN_TESTS(cmocka_unit_test(every_layout_order_and_index_type_gives_the_same_matrix),
          cmocka_unit_test(borrowing_shares_the_arrays_and_copying_does_not),
          cmocka_unit_test(malformed_arrays_are_refused_with_the_culprit),
          cmocka_unit_test(empty_matrices_need_no_arrays),
          cmocka_unit_test(scattered_repeats_add_up_as_in_a_dense_table),
          cmocka_unit_test(a_permutation_moves_rows_and_columns))
