#include "support/format_check.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "format/device/storage.h"
#include "format/driver.h"
#include "support/support.h"
#include "support/zoo.h"

#include <stdlib.h>
#include <string.h>

/* The last column of x holds infinities and NaNs, and must leave no trace in later products. */
enum { COLUMNS = SPRAX_BUNDLE + 1, LARGE = 10000 };

/* Seven parts leave some empty; on one thread they also show that threads change no result. */
static const struct {
    int parts, threads;
} sharings[] = {{1, 1}, {2, 2}, {7, 1}};

typedef struct {
    const char *name;
    sprax_csr a;
    void *x, *y, *streamed;
    double _Complex *expected;
    double *error; /* allowed */
    unsigned char *visits;
} trial;

static double _Complex element(sprax_type type, const void *values, int64_t i)
{
    if (type == SPRAX_DOUBLE) return ((const double *)values)[i];
    if (type == SPRAX_FLOAT) return ((const float *)values)[i];
    if (type == SPRAX_COMPLEX_FLOAT) return ((const float _Complex *)values)[i];
    if (type == SPRAX_COMPLEX_DOUBLE) return ((const double _Complex *)values)[i];
    return (double _Complex)spx_scalar_load(type, values, i);
}

static bool is_finite(double _Complex z)
{
    return isfinite(creal(z)) && isfinite(cimag(z));
}

static void expect_product(trial *t)
{
    const sprax_csr *a = &t->a;
    const double epsilon = fmax(spx_type_epsilon(a->type), spx_type_epsilon(SPRAX_DOUBLE));
    for (int64_t i = 0; i < a->rows * COLUMNS; i++) {
        const int64_t *start = a->start + i % a->rows;
        double _Complex sum = 0;
        double size = 0;
        for (int64_t k = start[0]; k < start[1]; k++) {
            const double _Complex term = element(a->type, a->value, k) *
                                         element(a->type, t->x, i / a->rows * a->cols + a->col[k]);
            sum += term;
            size += cabs(term);
        }
        t->expected[i] = sum;
        t->error[i] = (double)(start[1] - start[0] + 4) * epsilon * size;
    }
}

/* Takes over `a`. The arrays are exact in size, so that the sanitizers see any overrun. */
static trial trial_start(const char *name, sprax_csr a)
{
    const size_t size = sprax_type_size(a.type), results = (size_t)a.rows * COLUMNS;
    trial t = {name,
               a,
               malloc((size_t)a.cols * COLUMNS * size + !a.cols),
               malloc(results * size + !a.rows),
               malloc((size_t)a.rows * size + 1),
               calloc(results + 1, sizeof *t.expected),
               calloc(results + 1, sizeof *t.error),
               malloc((size_t)a.rows + 1)};
    uint64_t seed = 7;
    for (int64_t i = 0; i < a.cols * COLUMNS; i++) {
        double re = random_uniform(&seed);
        if (i / a.cols == COLUMNS - 1 && (i % a.cols == 0 || i % 97 == 3))
            re = i % 2 ? INFINITY : NAN;
        spx_scalar_store(a.type, CMPLXL(re, random_uniform(&seed)), t.x, i);
    }
    expect_product(&t);
    return t;
}

static void trial_end(trial *t)
{
    spx_csr_free(&t->a);
    free(t->x);
    free(t->y);
    free(t->streamed);
    free(t->expected);
    free(t->error);
    free(t->visits);
}

static void compare(const trial *t, const char *format, const char *how, const void *y,
                    int64_t first, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const double _Complex got = element(t->a.type, y, i), wanted = t->expected[first + i];
        const double error = fabs(creal(got - wanted)) + fabs(cimag(got - wanted));
        if (is_finite(wanted) ? error <= 2 * t->error[first + i] : !is_finite(got)) continue;
        fail_msg("%s, %s, '%s', %s, %s, %d threads: row %d of column %d is %g%+gi, not %g%+gi",
                 format, how, t->name, sprax_type_name(t->a.type), spx_isa_name(spx_active_isa()),
                 spx_threads(), (int)(i % t->a.rows), (int)((first + i) / t->a.rows), creal(got),
                 cimag(got), creal(wanted), cimag(wanted));
    }
}

static void collect(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const trial *t = data;
    (void)part;
    memcpy(spx_element(t->a.type, t->streamed, begin), ax,
           (size_t)(end - begin) * sprax_type_size(t->a.type));
    for (int64_t i = begin; i < end; i++) t->visits[i]++;
}

static void check_columns(trial *t, spx_storage *s, int first, int count)
{
    const int64_t rows = t->a.rows;
    memset(t->y, 0x7f, (size_t)(count * rows) * sprax_type_size(t->a.type)); /* huge in any type */
    assert_ok(
        spx_storage_multiply(s, count, spx_element(t->a.type, t->x, first * t->a.cols), t->y));
    compare(t, spx_storage_format(s), "multiply", t->y, first * rows, count * rows);
}

/* A bundle and one more vector; or else a bundle that is not finite, and one that is not full. */
static void check_storage(trial *t, spx_storage *s, bool full_bundle)
{
    const int64_t rows = t->a.rows;
    s->bundles_pay = true; /* however few the entries */
    if (full_bundle) {
        check_columns(t, s, 0, COLUMNS);
    } else {
        check_columns(t, s, COLUMNS - 3, 3);
        check_columns(t, s, 0, 3);
    }

    memset(t->visits, 0, (size_t)rows);
    assert_ok(spx_storage_stream(s, t->x, full_bundle ? NULL : t->y, collect, t));
    compare(t, spx_storage_format(s), "stream", t->streamed, 0, rows);
    for (int64_t i = 0; i < rows; i++)
        if (t->visits[i] != 1)
            fail_msg("%s streams a row %d times", spx_storage_format(s), t->visits[i]);
}

static spx_scope enter(const char *isa, int threads)
{
    sprax_options *options = options_of("isa=%s threads=%d", isa, threads);
    const spx_scope outer = spx_scope_enter(options);
    sprax_options_destroy(&options);
    return outer;
}

static void check_each_format(trial *t, int parts, const char *const *names, int count, bool *held)
{
    for (int f = 0; f < count; f++) {
        spx_storage *s = NULL;
        const sprax_status status = spx_storage_create_in_parts(&t->a, names[f], parts, &s);
        if (status == SPRAX_ERROR_UNSUPPORTED) continue;
        assert_ok(status);
        /* To save time, a storage that is nearly all padding is multiplied in one sharing only. */
        if (parts == 2 || spx_storage_bytes(s) < 200 * (spx_csr_entries(&t->a) + t->a.rows))
            check_storage(t, s, parts != 2);
        spx_storage_destroy(&s);
        held[f] = true;
    }
}

/* Takes over `a`. To save time, a large matrix takes its sharings in turn. */
static void check_matrix(const char *name, sprax_csr a, int turn, const char *const *names,
                         int count, bool *held)
{
    trial t = trial_start(name, a);
    for (int isa = 0; sprax_instruction_set(isa) && !(isa && spx_type_is_long(a.type)); isa++)
        for (int k = 0; k < COUNT(sharings); k++) {
            if (a.rows > LARGE && k != (turn + isa) % COUNT(sharings)) continue;
            const spx_scope outer = enter(sprax_instruction_set(isa), sharings[k].threads);
            check_each_format(&t, sharings[k].parts, names, count, held);
            spx_scope_leave(outer);
        }
    trial_end(&t);
}

void check_format_on(const char *format, const char *name, const sprax_csr *a)
{
    for (int type = 0; type < COUNT(all_types); type++) {
        if (spx_type_is_long(all_types[type])) continue;
        const sprax_scalar scale = sprax_type_is_complex(all_types[type]) ? CMPLXL(0.6, 0.8) : 1;
        sprax_csr copy;
        assert_ok(spx_csr_copy(a, all_types[type], scale, &copy));
        bool held = false;
        check_matrix(name, copy, type, &format, 1, &held);
        if (!held) fail_msg("%s refused '%s'", format, name);
    }
}

void check_formats(const char *const *names, int count)
{
    bool *held = calloc((size_t)count, sizeof *held);
    for (int n = 0; n < zoo_size * COUNT(all_types); n++) {
        const zoo_animal *animal = &zoo[n / COUNT(all_types)];
        check_matrix(animal->name, zoo_matrix(animal, all_types[n % COUNT(all_types)]), n, names,
                     count, held);
    }
    for (int f = 0; f < count; f++)
        if (!held[f]) fail_msg("%s refused every matrix", names[f]);
    free(held);
}

void check_listed_formats(void)
{
    const char *names[64] = {"csr+reorder"}; /* where the inner format borrows */
    int count = 1;
    while (count < COUNT(names) && (names[count] = spx_format_name(count - 1))) count++;
    assert_true(count < COUNT(names));
    check_formats(names, count);
}

static void check_transposes_of(const char *name, sprax_csr a)
{
    for (int conjugate = 0; conjugate < 2; conjugate++) {
        sprax_csr transposed;
        assert_ok(spx_csr_transpose(&a, conjugate, &transposed));
        trial t = trial_start(name, transposed);
        for (int isa = 0; sprax_instruction_set(isa); isa++) {
            const spx_scope outer = enter(sprax_instruction_set(isa), 3);
            spx_storage *s = NULL;
            assert_ok(spx_storage_transposed(&a, conjugate, &s));
            check_storage(&t, s, true);
            spx_storage_destroy(&s);
            spx_scope_leave(outer);
        }
        trial_end(&t);
    }
    spx_csr_free(&a);
}

void check_transposed_products(void)
{
    zoo_animal threaded = *zoo_find("constant unsymmetric stencil");
    threaded.has = zoo_find("symmetric band")->has;
    threaded.rows = threaded.cols = 3000;
    for (int type = 0; type < COUNT(all_types); type++) {
        for (int n = 0; n < zoo_size; n++)
            check_transposes_of(zoo[n].name, zoo_matrix(&zoo[n], all_types[type]));
        check_transposes_of("long band", zoo_matrix(&threaded, all_types[type]));
    }
}

/* y = A x for one column of the trial, through device memory that starts poisoned. */
static void check_device_column(const sprax_context *device, trial *t, const spx_device_storage *s,
                                int column)
{
    const sprax_csr *a = &t->a;
    const size_t size = sprax_type_size(a->type), y_bytes = (size_t)a->rows * size;
    void *x, *y;
    assert_ok(device->allocate(device, (size_t)a->cols * size, &x));
    assert_ok(device->allocate(device, y_bytes, &y));
    memset(t->y, 0x7f, y_bytes);
    assert_ok(device->upload(device, spx_element(a->type, t->x, column * a->cols),
                             (size_t)a->cols * size, x));
    assert_ok(device->upload(device, t->y, y_bytes, y));
    assert_ok(spx_device_product(spx_context_stream(device), s, x,
                                 &(spx_update){.alpha.factor = 1, .z = y}));
    assert_ok(device->download(device, y, y_bytes, t->y));
    compare(t, spx_device_storage_format(s), device->name, t->y, column * a->rows, a->rows);
    device->free(device, x);
    device->free(device, y);
}

unsigned check_device_formats_on(const sprax_context *device, const char *name, sprax_csr a)
{
    trial t = trial_start(name, a);
    unsigned held = 0;
    for (int f = 0; spx_device_format_name(f); f++) {
        spx_device_storage *s = NULL;
        const sprax_status status =
            spx_device_storage_create(device, &t.a, spx_device_format_name(f), &s);
        if (status == SPRAX_ERROR_UNSUPPORTED) continue;
        assert_ok(status);
        check_device_column(device, &t, s, COLUMNS - 1);
        check_device_column(device, &t, s, 0);
        spx_device_storage_destroy(&s);
        held |= 1U << f;
    }
    trial_end(&t);
    return held;
}
