#include "base/scalar.h"
#include "format/symmetry.h"
#include "support/support.h"
#include "support/zoo.h"

static spx_symmetry symmetry_of(const sprax_csr *a)
{
    spx_symmetry symmetry;
    assert_ok(spx_csr_symmetry(a, &symmetry));
    return symmetry;
}

TEST(the_zoo_is_classified)
{
    for (const zoo_animal *animal = zoo; animal < zoo + zoo_size; animal++) {
        sprax_csr real = zoo_matrix(animal, SPRAX_FLOAT),
                  other = zoo_matrix(animal, SPRAX_COMPLEX_DOUBLE);
        assert_int_equal(symmetry_of(&real), animal->symmetry ? SPX_SYMMETRIC : SPX_UNSYMMETRIC);
        assert_int_equal(symmetry_of(&other), animal->symmetry);
        spx_csr_free(&real);
        spx_csr_free(&other);
    }
}

TEST(one_rounding_error_anywhere_is_seen)
{
    zoo_animal threaded = *zoo_find("symmetric band");
    threaded.rows = threaded.cols = 2000;
    sprax_csr a = zoo_matrix(&threaded, SPRAX_DOUBLE);
    double *value = a.value;
    for (int64_t i = 0; i < a.rows; i += 111)
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k += 3) {
            const double kept = value[k];
            value[k] = nextafter(kept, 2);
            assert_int_equal(symmetry_of(&a), a.col[k] == i ? SPX_SYMMETRIC : SPX_UNSYMMETRIC);
            value[k] = kept;
        }
    spx_csr_free(&a);
}

TEST(every_small_pattern_is_judged_rightly)
{
    enum { N = 4 };
    for (unsigned pattern = 0; pattern < 1U << N * N; pattern++) {
        int64_t start[N + 1] = {0};
        int32_t col[N * N];
        float zeros[N * N] = {0};
        bool symmetric = true;
        for (int i = 0; i < N; i++) {
            start[i + 1] = start[i];
            for (int j = 0; j < N; j++) {
                if (pattern >> (i * N + j) & 1) col[start[i + 1]++] = j;
                symmetric &= (pattern >> (i * N + j) & 1) == (pattern >> (j * N + i) & 1);
            }
        }
        const sprax_csr a = {SPRAX_FLOAT, N, N, start, col, zeros};
        assert_int_equal(symmetry_of(&a), symmetric ? SPX_SYMMETRIC : SPX_UNSYMMETRIC);
    }
}

TEST(a_hermitian_diagonal_is_real)
{
    sprax_csr a = zoo_matrix(zoo_find("dense"), SPRAX_COMPLEX_DOUBLE);
    spx_scalar_store(a.type, CMPLXL(1, 1e-30), a.value, 0);
    assert_int_equal(symmetry_of(&a), SPX_UNSYMMETRIC);
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(the_zoo_is_classified),
          cmocka_unit_test(one_rounding_error_anywhere_is_seen),
          cmocka_unit_test(every_small_pattern_is_judged_rightly),
          cmocka_unit_test(a_hermitian_diagonal_is_real))
