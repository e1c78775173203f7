/* What the C tests share: cmocka, seeded matrices, and plain loops to compare with. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <complex.h>
#include <math.h>
#include <sprax/plugin.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Runs the listed cmocka_unit_test entries. */
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) check_status(call, SPRAX_OK, "", __FILE__, __LINE__)
/* The call fails with this status and a message that contains `words`. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_near(value, expected, error) check_near(value, expected, error, __FILE__, __LINE__)

void check_status(sprax_status got, sprax_status status, const char *words, const char *file,
                  int line);
void check_near(sprax_scalar value, sprax_scalar expected, long double error, const char *file,
                int line);

extern const sprax_type all_types[6];

/* Options from a printf-style list of settings: options_of("threads=%d", 3). */
sprax_options *options_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Uniform in [-1, 1), advancing the seed. */
double random_uniform(uint64_t *seed);
sprax_vector *random_vector(sprax_type type, int64_t rows, int64_t columns, uint64_t seed);

/* Element `index`, counting through the columns. */
sprax_scalar vector_at(const sprax_vector *x, int64_t index);
void vector_set(sprax_vector *x, int64_t index, sprax_scalar value);

/* Collects entries; repeated ones add up. Start from {0}. */
typedef struct {
    int64_t count, room;
    int64_t *row, *col;
    sprax_scalar *value;
} triplets;

void triplets_add(triplets *entries, int64_t row, int64_t col, sprax_scalar value);

/* The matrix, with the given settings. Frees the entries. */
sprax_matrix *triplets_finish(triplets *entries, sprax_type type, int64_t rows, int64_t cols,
                              const char *settings);

sprax_matrix *gallery(const char *spec);

/* Up to `longest` entries a row, in random columns; some rows are empty. */
sprax_matrix *random_matrix(sprax_type type, int64_t rows, int64_t cols, int longest, uint64_t seed,
                            const char *settings);

/* The 5-point Laplacian on a square grid, plus `shift` on the diagonal, with `wind` added to the
 * east neighbour and taken from the west one. An imaginary wind keeps it Hermitian. */
sprax_matrix *grid_matrix(sprax_type type, int64_t side, sprax_scalar shift, sprax_scalar wind);

/* op(A) x for one column by the plain loop in long double. `size`, unless NULL, receives the sums
 * of the terms' magnitudes, which bound the rounding errors. Free the result with free(). */
sprax_scalar *plain_product(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                            int64_t column, long double **size);

/* Asserts that y = op(A) x in every column, to the rounding error of the type. */
void assert_product(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                    const sprax_vector *y);

/* The largest ||b - op(A) x|| / ||b|| over the columns, by the plain loop. */
double true_residual(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                     const sprax_vector *b);

/* This thread's calls are interrupted once they have polled that many times. */
void interrupt_after(int polls);
void interrupt_never(void);

/* Runs `work` again and again, failing its first allocation, then its second, and so on until it
 * needs no more. Each run must return SPRAX_ERROR_MEMORY or succeed; the sanitizers find leaks. */
void fail_each_allocation(sprax_status (*work)(void *data), void *data);

/* This thread's allocation fails when the count passes 0. */
extern _Thread_local long allocations_left_on_thread;

#endif
