/* Compressed sparse columns: the CSR arrays of A^T, multiplied by their transpose. */
#include "base/memory.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/plain.h"

typedef struct {
    sprax_csr transposed;
    void *product;
} csc;

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    csc *m = *self = spx_alloc_zeroed(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    SPX_TRY(spx_csr_transpose(a, false, &m->transposed));
    return spx_format_transposed.create(&m->transposed, schedule, &m->product);
}

static void multiply(void *self, const void *x, void *y)
{
    spx_format_transposed.multiply(((csc *)self)->product, x, y);
}

static void destroy(void *self)
{
    csc *m = self;
    if (m->product) spx_format_transposed.destroy(m->product);
    spx_csr_free(&m->transposed);
    spx_free(m);
}

const sprax_format spx_format_csc = {
    .name = "csc", .create = create, .multiply = multiply, .destroy = destroy};
