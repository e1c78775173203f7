#include "support/generated.h"

#include "format/storage.h"
#include "gallery/gallery.h"
#include "support/support.h"

#include <stdlib.h>

sprax_csr generated(const char *spec)
{
    sprax_csr a;
    assert_ok(spx_gallery_generate(spec, SPRAX_DOUBLE, &a));
    return a;
}

void revalue(sprax_csr *a, double (*value)(int64_t row, int64_t col, double old))
{
    double *values = a->value;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            values[k] = value(i, a->col[k], values[k]);
}

double bytes_an_entry(const char *format, const sprax_csr *a)
{
    spx_storage *s;
    assert_ok(spx_storage_create_in_parts(a, format, 2, &s));
    const double bytes = (double)spx_storage_bytes(s);
    spx_storage_destroy(&s);
    return bytes / (double)spx_csr_entries(a);
}

void assert_refused(const char *format, const char *spec, const char *words)
{
    sprax_csr a = generated(spec);
    spx_storage *s;
    assert_fails(spx_storage_create(&a, format, &s), SPRAX_ERROR_UNSUPPORTED, words);
    spx_csr_free(&a);
}

void assert_no_overflow(const char *format, const sprax_csr *a, double huge)
{
    double *x = malloc((size_t)(a->cols + a->rows) * sizeof *x), *y = x + a->cols;
    for (int64_t j = 0; j < a->cols; j++) x[j] = huge;
    spx_storage *s;
    assert_ok(spx_storage_create(a, format, &s));
    assert_ok(spx_storage_multiply(s, 1, x, y));
    for (int64_t i = 0; i < a->rows; i++) assert_true(isfinite(y[i]));
    spx_storage_destroy(&s);
    free(x);
}

typedef struct {
    const char *format;
    const sprax_csr *a;
} conversion;

static sprax_status convert(void *data)
{
    const conversion *job = data;
    spx_storage *s;
    const sprax_status status = spx_storage_create_in_parts(job->a, job->format, 3, &s);
    spx_storage_destroy(&s);
    return status;
}

void convert_without_memory(const char *format, const sprax_csr *a)
{
    fail_each_allocation(convert, &(conversion){format, a});
}
