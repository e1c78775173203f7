/* Comparing shared vectors and matrices with ones that every rank holds whole. */
#ifndef TESTS_RANKS_SHARES_H
#define TESTS_RANKS_SHARES_H

#include "base/scalar.h"
#include "support/ranks.h"

#include <stdlib.h>
#include <string.h>

enum { REPLICATED = TEST_DISTRIBUTIONS, KINDS };

static inline sprax_distribution *any_distribution(const sprax_comm *comm, int kind, int64_t n)
{
    sprax_distribution *d = NULL;
    if (kind != REPLICATED) return test_distribution(comm, kind, n);
    assert_ok(sprax_distribution_replicated(comm, n, &d));
    return d;
}

static inline sprax_matrix *share_of(const sprax_comm *comm, const sprax_matrix *whole,
                                     int row_kind, int col_kind)
{
    sprax_distribution *rows = any_distribution(comm, row_kind, sprax_matrix_rows(whole));
    sprax_distribution *cols = any_distribution(comm, col_kind, sprax_matrix_cols(whole));
    sprax_matrix *a = NULL;
    assert_ok(sprax_matrix_redistribute(whole, rows, cols, &a));
    sprax_distribution_destroy(&rows);
    sprax_distribution_destroy(&cols);
    return a;
}

/* Asserts that `a` multiplies as `whole` does. With one column, -(-A x) goes through a sink. */
static inline void assert_multiplies(const sprax_matrix *a, const sprax_matrix *whole,
                                     sprax_transpose op, sprax_type type, int64_t columns)
{
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    const sprax_distribution *rows = sprax_matrix_row_distribution(a);
    const sprax_distribution *cols = sprax_matrix_col_distribution(a);
    sprax_vector *all_x =
        random_vector(type, sprax_distribution_size(plain ? cols : rows), columns, 7);
    sprax_vector *x = NULL, *y = NULL, *all_y = NULL;
    assert_ok(sprax_vector_redistribute(all_x, plain ? cols : rows, &x));
    assert_ok(sprax_vector_from_local(type, plain ? rows : cols, columns, NULL, SPRAX_COPY, &y));
    for (int sign = 1; sign >= -1; sign -= 2) {
        assert_ok(sprax_vector_fill(NAN, y));
        assert_ok(sprax_matrix_apply(a, op, sign, x, 0, y));
        assert_ok(sprax_vector_redistribute(y, NULL, &all_y));
        assert_ok(sprax_vector_assign(sign, all_y, all_y));
        assert_product(whole, op, all_x, all_y);
        sprax_vector_destroy(&all_y);
    }
    sprax_vector_destroy(&all_x);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

/* Asserts that the entries are the same, to the bit. */
static inline void assert_holds(const sprax_matrix *a, const sprax_matrix *whole)
{
    sprax_matrix *gathered = NULL;
    sprax_arrays got, wanted;
    assert_ok(sprax_matrix_redistribute(a, NULL, NULL, &gathered));
    assert_null(sprax_matrix_row_distribution(gathered));
    assert_ok(sprax_matrix_arrays(gathered, &got));
    assert_ok(sprax_matrix_arrays(whole, &wanted));
    assert_int_equal(sprax_matrix_entries(a), wanted.entries);
    assert_true(got.rows == wanted.rows && got.cols == wanted.cols && got.type == wanted.type);
    assert_memory_equal(got.row, wanted.row, (size_t)(got.rows + 1) * sizeof(int64_t));
    assert_memory_equal(got.col, wanted.col, (size_t)got.entries * sizeof(int32_t));
    for (int64_t k = 0; k < got.entries; k++)
        assert_true(spx_scalar_load(got.type, got.value, k) ==
                    spx_scalar_load(got.type, wanted.value, k));
    sprax_matrix_destroy(&gathered);
}

#endif
