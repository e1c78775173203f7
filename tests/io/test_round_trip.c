#include "files.h"

#include <float.h>

static const char *const names[] = {
    "a.mtx", "a.npy",    "a.petsc",
#if defined SPX_HAVE_LIBARCHIVE && defined SPX_HAVE_ZLIB
    "a.npz", "a.mtx.gz", "a.mtx.bz2", "a.npy.xz", "a.petsc.zst",
#endif
};

static sprax_options *options_for(sprax_type type, int threads)
{
    static const char *const precisions[] = {"single", "double", "extended"};
    return options_of("precision=%s threads=%d", precisions[sprax_type_real(type)], threads);
}

static bool fits(const char *name, sprax_type type)
{
    return !strstr(name, "petsc") || !spx_type_is_long(type);
}

/* Every digit is used, and the exponents span the type's range, subnormal numbers included. */
static sprax_scalar awkward_value(sprax_type type, uint64_t *seed)
{
    static const int ranges[] = {FLT_MAX_EXP, DBL_MAX_EXP, LDBL_MAX_EXP};
    long double parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = ldexpl((2 + random_uniform(seed)) / 7.0L,
                          (int)(random_uniform(seed) * (ranges[sprax_type_real(type)] + 4)) - 4);
    return sprax_type_is_complex(type) ? CMPLXL(parts[0], -parts[1]) : parts[0];
}

static sprax_matrix *awkward_matrix(sprax_type type, int64_t rows, int64_t cols)
{
    uint64_t seed = 5;
    triplets entries = {0};
    for (int64_t i = 1; i < rows - 1; i++)
        for (int64_t j = i % 3; j < cols; j += 1 + i % 7)
            triplets_add(&entries, i, j, awkward_value(type, &seed));
    return triplets_finish(&entries, type, rows, cols, "");
}

static void check_matrix(const sprax_matrix *a, const char *name, int threads)
{
    sprax_options *options = options_for(sprax_matrix_type(a), threads);
    sprax_matrix *back = NULL;
    assert_ok(sprax_matrix_write(a, name, options));
    assert_ok(sprax_matrix_read(name, options, &back, NULL));
    assert_same_matrix(a, back);
    sprax_matrix_destroy(&back);
    sprax_options_destroy(&options);
    empty_scratch();
}

TEST(matrices_read_back_exactly)
{
    const int64_t shapes[][2] = {{23, 17}, {2, 5}, {0, 0}, {0, 3}, {3, 0}};
    for (int t = 0; t < COUNT(all_types); t++)
        for (int s = 0; s < (t == 1 ? COUNT(shapes) : 1); s++) {
            sprax_matrix *a = awkward_matrix(all_types[t], shapes[s][0], shapes[s][1]);
            for (int n = 0; n < COUNT(names); n++)
                if (fits(names[n], all_types[t])) check_matrix(a, names[n], 1);
            sprax_matrix_destroy(&a);
        }
}

TEST(a_file_of_several_rounds_reads_back_on_any_threads)
{
    sprax_matrix *a = random_matrix(SPRAX_DOUBLE, 40000, 50000, 14, 3, "");
    for (int threads = 1; threads <= 3; threads++) check_matrix(a, "a.mtx", threads);
#ifdef SPX_HAVE_LIBARCHIVE
    check_matrix(a, "a.mtx.zst", 2); /* a stream, which is fetched ahead */
#endif
    sprax_matrix_destroy(&a);
}

static void check_vector(sprax_type type, int64_t columns, const char *name)
{
    enum { ROWS = 19 };
    uint64_t seed = 9;
    sprax_options *options = options_for(type, 1);
    sprax_vector *x = random_vector(type, ROWS, columns, seed), *back = NULL;
    for (int64_t k = 0; k < ROWS * columns; k++)
        vector_set(x, k, k ? awkward_value(type, &seed) : 0);
    assert_ok(sprax_vector_write(x, name, options));
    assert_ok(sprax_vector_read(name, options, &back));
    assert_int_equal(sprax_vector_type(back), type);
    assert_int_equal(sprax_vector_rows(back), ROWS);
    assert_int_equal(sprax_vector_columns(back), columns);
    for (int64_t k = 0; k < ROWS * columns; k++) assert_true(vector_at(back, k) == vector_at(x, k));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&back);
    sprax_options_destroy(&options);
    empty_scratch();
}

TEST(vectors_read_back_exactly)
{
    for (int t = 0; t < COUNT(all_types); t++)
        for (int64_t columns = 1; columns <= 3; columns += 2) {
            for (int n = 0; n < COUNT(names); n++)
                if (fits(names[n], all_types[t])) check_vector(all_types[t], columns, names[n]);
            if (!sprax_type_is_complex(all_types[t])) check_vector(all_types[t], columns, "x.txt");
        }
}

TEST(a_format_that_would_lose_digits_refuses)
{
    sprax_matrix *a = awkward_matrix(SPRAX_LONG_DOUBLE, 5, 5);
    sprax_vector *z = random_vector(SPRAX_COMPLEX_DOUBLE, 3, 1, 1);
    assert_fails(sprax_matrix_write(a, "a.petsc", NULL), SPRAX_ERROR_INPUT, "exactly");
    assert_fails(sprax_vector_write(z, "z.txt", NULL), SPRAX_ERROR_INPUT, "complex");
    assert_int_equal(empty_scratch(), 0);
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&z);
}

typedef struct {
    const sprax_matrix *a;
    const char *name;
} trip;

static sprax_status write_and_read(void *data)
{
    const trip *t = data;
    sprax_matrix *back = NULL;
    sprax_status status = sprax_matrix_write(t->a, t->name, NULL);
    const bool written = status == SPRAX_OK;
    if (written) status = sprax_matrix_read(t->name, NULL, &back, NULL);
    if (status == SPRAX_OK) assert_same_matrix(t->a, back);
    assert_int_equal(empty_scratch(), written);
    sprax_matrix_destroy(&back);
    return status;
}

TEST(every_allocation_can_fail)
{
    sprax_matrix *a = awkward_matrix(SPRAX_DOUBLE, 6, 5);
    for (int n = 0; n < COUNT(names); n++)
        fail_each_allocation(write_and_read, &(trip){a, names[n]});
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(matrices_read_back_exactly),
          cmocka_unit_test(a_file_of_several_rounds_reads_back_on_any_threads),
          cmocka_unit_test(vectors_read_back_exactly),
          cmocka_unit_test(a_format_that_would_lose_digits_refuses),
          cmocka_unit_test(every_allocation_can_fail))
