#include "support/support.h"

#include "base/scope.h"
#include "format/csr.h"
#include "linalg/matrix.h"

/* Wide enough to be sorted by bands, of which the last is short; column 7 is full. */
enum { ROWS = 60000, COLS = (1 << 18) + 1234 };

static sprax_matrix *scattered(void)
{
    triplets entries = {0};
    uint64_t seed = 1;
    for (int64_t i = 0; i < ROWS; i++)
        for (int k = 0; k < 6; k++)
            triplets_add(&entries, i, k ? (int64_t)((random_uniform(&seed) + 1) / 2 * COLS) : 7,
                         random_uniform(&seed) + I * k);
    return triplets_finish(&entries, SPRAX_COMPLEX_FLOAT, ROWS, COLS, "");
}

static sprax_status check_adjoint(void *data)
{
    const sprax_csr *a = data;
    sprax_csr b;
    const sprax_status status = spx_csr_transpose(a, true, &b);
    if (status != SPRAX_OK) return status;
    const float _Complex *given = a->value, *got = b.value;
    assert_true(b.rows == COLS && b.start[0] == 0 && spx_csr_entries(&b) == spx_csr_entries(a));
    for (int32_t j = 0; j < COLS; j++)
        for (int64_t k = b.start[j]; k < b.start[j + 1]; k++) {
            const int64_t mirror = spx_csr_find(a, b.col[k], j);
            assert_true(k == b.start[j] || b.col[k - 1] < b.col[k]);
            assert_true(mirror >= 0 && got[k] == conjf(given[mirror]));
        }
    spx_csr_free(&b);
    return SPRAX_OK;
}

TEST(scattered_columns_are_transposed_by_bands)
{
    sprax_matrix *a = scattered();
    sprax_options *options = options_of("threads=3");
    const spx_scope outer = spx_scope_enter(options);
    fail_each_allocation(check_adjoint, (void *)spx_matrix_csr(a));
    spx_scope_leave(outer);
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(scattered_columns_are_transposed_by_bands))
