#include "support/support.h"

#include "base/hash.h"
#include "base/scalar.h"

#include <sprax/gallery.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const sprax_type all_types[6] = {SPRAX_FLOAT,          SPRAX_DOUBLE,
                                 SPRAX_LONG_DOUBLE,    SPRAX_COMPLEX_FLOAT,
                                 SPRAX_COMPLEX_DOUBLE, SPRAX_COMPLEX_LONG_DOUBLE};

void check_status(sprax_status got, sprax_status status, const char *words, const char *file,
                  int line)
{
    if (got == status && (status == SPRAX_OK || strstr(sprax_last_error(), words))) return;
    print_error("status %d, wanted %d with '%s': %s\n", got, status, words,
                got == SPRAX_OK ? "" : sprax_last_error());
    _fail(file, line);
}

void check_near(sprax_scalar value, sprax_scalar expected, long double error, const char *file,
                int line)
{
    if (value == expected || cabsl(value - expected) <= error) return;
    print_error("%.19Lg%+.19Lgi is not within %Lg of %.19Lg%+.19Lgi\n", creall(value),
                cimagl(value), error, creall(expected), cimagl(expected));
    _fail(file, line);
}

sprax_options *options_of(const char *format, ...)
{
    char settings[1024];
    sprax_options *options = NULL;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(settings, sizeof settings, format, arguments);
    va_end(arguments);
    assert_ok(sprax_options_create(NULL, &options));
    assert_ok(sprax_options_parse(options, settings));
    return options;
}

double random_uniform(uint64_t *seed)
{
    const uint64_t bits = spx_scramble(*seed);
    *seed += SPX_GOLDEN_STEP;
    return ldexp((double)(bits >> 11), -52) - 1;
}

static sprax_scalar random_scalar(sprax_type type, uint64_t *seed)
{
    const double re = random_uniform(seed);
    return re + (sprax_type_is_complex(type) ? random_uniform(seed) : 0) * I;
}

sprax_vector *random_vector(sprax_type type, int64_t rows, int64_t columns, uint64_t seed)
{
    sprax_vector *x = NULL;
    void *values = NULL;
    assert_ok(sprax_vector_create(type, rows, columns, &x));
    assert_ok(sprax_vector_access(x, NULL, SPRAX_WRITE_ONLY, &values));
    for (int64_t i = 0; i < rows * columns; i++)
        spx_scalar_store(type, random_scalar(type, &seed), values, i);
    sprax_vector_release(x, SPRAX_WRITE_ONLY);
    return x;
}

/* Valid while nothing else touches the vector. */
static void *host_values(const sprax_vector *x, sprax_access how)
{
    void *values = NULL;
    assert_ok(sprax_vector_access(x, NULL, how, &values));
    sprax_vector_release(x, how);
    return values;
}

sprax_scalar vector_at(const sprax_vector *x, int64_t index)
{
    return spx_scalar_load(sprax_vector_type(x), host_values(x, SPRAX_READ), index);
}

void vector_set(sprax_vector *x, int64_t index, sprax_scalar value)
{
    spx_scalar_store(sprax_vector_type(x), value, host_values(x, SPRAX_WRITE), index);
}

static void *grown(void *block, int64_t count, size_t size)
{
    void *larger = realloc(block, (size_t)(count + 1) * size);
    if (!larger) abort();
    return larger;
}

void triplets_add(triplets *entries, int64_t row, int64_t col, sprax_scalar value)
{
    if (entries->count == entries->room) {
        entries->room = 2 * entries->room + 64;
        entries->row = grown(entries->row, entries->room, sizeof *entries->row);
        entries->col = grown(entries->col, entries->room, sizeof *entries->col);
        entries->value = grown(entries->value, entries->room, sizeof *entries->value);
    }
    entries->row[entries->count] = row;
    entries->col[entries->count] = col;
    entries->value[entries->count++] = value;
}

sprax_matrix *triplets_finish(triplets *entries, sprax_type type, int64_t rows, int64_t cols,
                              const char *settings)
{
    void *values = grown(NULL, entries->count, sprax_type_size(type));
    for (int64_t k = 0; k < entries->count; k++)
        spx_scalar_store(type, entries->value[k], values, k);
    const sprax_arrays arrays = {SPRAX_TRIPLETS, type,        rows,        cols,
                                 entries->count, SPRAX_INT64, SPRAX_INT64, entries->row,
                                 entries->col,   values};
    sprax_options *options = options_of("%s", settings ? settings : "");
    sprax_matrix *a = NULL;
    assert_ok(sprax_matrix_from_arrays(&arrays, SPRAX_COPY, options, &a));
    sprax_options_destroy(&options);
    free(values);
    free(entries->row);
    free(entries->col);
    free(entries->value);
    *entries = (triplets){0};
    return a;
}

static int64_t random_below(int64_t n, uint64_t *seed)
{
    return (int64_t)((random_uniform(seed) + 1) / 2 * (double)n);
}

sprax_matrix *gallery(const char *spec)
{
    sprax_matrix *a = NULL;
    assert_ok(sprax_gallery(spec, NULL, &a));
    return a;
}

sprax_matrix *random_matrix(sprax_type type, int64_t rows, int64_t cols, int longest, uint64_t seed,
                            const char *settings)
{
    triplets entries = {0};
    for (int64_t i = 0; i < rows && cols > 0; i++)
        for (int64_t k = random_below(longest + 1, &seed); k > 0; k--) {
            const int64_t j = random_below(cols, &seed);
            triplets_add(&entries, i, j, random_scalar(type, &seed));
        }
    return triplets_finish(&entries, type, rows, cols, settings);
}

sprax_matrix *grid_matrix(sprax_type type, int64_t side, sprax_scalar shift, sprax_scalar wind)
{
    triplets entries = {0};
    const int64_t n = side * side;
    for (int64_t i = 0; i < n; i++) {
        if (i >= side) triplets_add(&entries, i, i - side, -1);
        if (i % side > 0) triplets_add(&entries, i, i - 1, -1 - wind);
        triplets_add(&entries, i, i, 4 + shift);
        if (i % side < side - 1) triplets_add(&entries, i, i + 1, -1 + wind);
        if (i + side < n) triplets_add(&entries, i, i + side, -1);
    }
    return triplets_finish(&entries, type, n, n, NULL);
}

static long double rough_size(sprax_scalar value)
{
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

sprax_scalar *plain_product(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                            int64_t column, long double **size)
{
    sprax_arrays m;
    assert_ok(sprax_matrix_arrays(a, &m));
    const bool plain = op == SPRAX_NO_TRANSPOSE,
               real = !sprax_type_is_complex(sprax_vector_type(x));
    const int64_t *start = m.row, n = plain ? m.rows : m.cols;
    const void *values = host_values(x, SPRAX_READ);
    sprax_scalar *y = calloc((size_t)n + 1, sizeof *y);
    long double *sizes = calloc((size_t)n + 1, sizeof *sizes);
    if (!y || !sizes) abort();
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) {
            const int64_t j = ((const int32_t *)m.col)[k];
            const sprax_scalar entry = spx_scalar_load(m.type, m.value, k);
            const sprax_scalar factor = spx_scalar_load(
                sprax_vector_type(x), values, column * sprax_vector_rows(x) + (plain ? j : i));
            const sprax_scalar term = real ? creall(entry) * creall(factor)
                                           : (op == SPRAX_ADJOINT ? conjl(entry) : entry) * factor;
            y[plain ? i : j] += term;
            sizes[plain ? i : j] += rough_size(term);
        }
    if (size)
        *size = sizes;
    else
        free(sizes);
    return y;
}

void assert_product(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                    const sprax_vector *y)
{
    const sprax_type type = sprax_vector_type(y);
    const int64_t rows = sprax_vector_rows(y);
    const long double rounding = 32 * spx_type_epsilon(type);
    const void *values = host_values(y, SPRAX_READ);
    for (int64_t j = 0; j < sprax_vector_columns(x); j++) {
        long double *size = NULL;
        sprax_scalar *expected = plain_product(a, op, x, j, &size);
        for (int64_t i = 0; i < rows; i++)
            assert_near(spx_scalar_load(type, values, j * rows + i), expected[i],
                        rounding * size[i]);
        free(expected);
        free(size);
    }
}

double true_residual(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x,
                     const sprax_vector *b)
{
    const int64_t rows = sprax_vector_rows(b);
    const void *values = host_values(b, SPRAX_READ);
    double worst = 0;
    for (int64_t j = 0; j < sprax_vector_columns(b); j++) {
        sprax_scalar *ax = plain_product(a, op, x, j, NULL);
        long double error = 0, size = 0;
        for (int64_t i = 0; i < rows; i++) {
            const sprax_scalar wanted = spx_scalar_load(sprax_vector_type(b), values, j * rows + i);
            error += creall((wanted - ax[i]) * conjl(wanted - ax[i]));
            size += creall(wanted * conjl(wanted));
        }
        free(ax);
        const double relative = (double)sqrtl(size > 0 ? error / size : error);
        if (!isnan(worst) && !(relative <= worst)) worst = relative;
    }
    return worst;
}

/* The linker sends the library's calls of spx_heap_take here. */
static atomic_long allocations_left = -1;

_Thread_local long allocations_left_on_thread = -1;

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_spx_heap_take(size_t bytes);
void *__wrap_spx_heap_take(size_t bytes);

void *__wrap_spx_heap_take(size_t bytes)
{
    const bool fails = allocations_left-- == 0 || allocations_left_on_thread-- == 0;
    return fails ? NULL : __real_spx_heap_take(bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

static bool count_down(void *left)
{
    return --*(int *)left < 0;
}

void interrupt_after(int polls)
{
    static _Thread_local int left;
    left = polls;
    sprax_set_interrupt(count_down, &left);
}

void interrupt_never(void)
{
    sprax_set_interrupt(NULL, NULL);
}

void fail_each_allocation(sprax_status (*work)(void *data), void *data)
{
    for (long failing = 0;; failing++) {
        allocations_left = failing;
        const sprax_status status = work(data);
        const bool failed = atomic_exchange(&allocations_left, -1) < 0;
        if (!failed || status != SPRAX_ERROR_MEMORY) assert_ok(status);
        if (!failed) return;
    }
}
