/* One sweep of Kaczmarz's projections from z = 0 (Kaczmarz 1937; Saad 2003, section 8.2.1). It is
 * Gauss-Seidel on A A^H, so it converges for any consistent system, and runs on one thread. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "solve/precond/rows_kernels.h"
#include "solve/preconditioner.h"

typedef struct {
    const sprax_csr *a;
    const spx_rows_kernels *kernels;
    void *d, *w; /* inverse row norms, and room for the transposed sweep */
} kaczmarz;

static void invert_part(void *data, spx_part part)
{
    const kaczmarz *k = data;
    k->kernels->invert_row_norms(k->a, part.begin, part.end, k->d);
}

static void destroy(void *self)
{
    kaczmarz *k = self;
    spx_free(k->d);
    spx_free(k->w);
    spx_free(k);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    const sprax_csr *a = NULL;
    SPX_TRY(spx_matrix_need_csr(problem->a, "kaczmarz", &a));
    kaczmarz *k = spx_alloc(1, sizeof *k);
    if (!k) return SPRAX_ERROR_MEMORY;
    const size_t size = sprax_type_size(a->type);
    *k = (kaczmarz){a, spx_kernels(&spx_rows_group, a->type), spx_alloc(a->rows, size),
                    spx_alloc(a->cols, size)};
    if (!k->d || !k->w) {
        destroy(k);
        return SPRAX_ERROR_MEMORY;
    }
    spx_parallel_rows(spx_parts_for(spx_csr_entries(a)), a->rows, a->start, invert_part, k);
    *self = k;
    return SPRAX_OK;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const kaczmarz *k = self;
    const size_t bytes = (size_t)k->a->cols * sprax_type_size(k->a->type);
    spx_accesses open = {0};
    void *to = spx_open(&open, z, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, r, SPRAX_READ);
    if (open.status == SPRAX_OK && op == SPRAX_NO_TRANSPOSE) {
        spx_parallel_clear(to, bytes);
        k->kernels->project(k->a, k->d, from, to);
    } else if (open.status == SPRAX_OK) {
        spx_parallel_copy(k->w, from, bytes);
        k->kernels->project_back(k->a, k->d, op == SPRAX_ADJOINT, k->w, to);
    }
    return spx_close(&open);
}

const sprax_preconditioner spx_kaczmarz = {
    .name = "kaczmarz", .one_sided = true, .create = create, .apply = apply, .destroy = destroy};
