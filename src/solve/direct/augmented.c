/* Least squares and minimum norm by the augmented system (Bartels, Golub and Saunders 1970): the
 * Hermitian matrix [I A; A^H 0], or [0 A; A^H I] for a wide A, goes to the multifrontal method.
 * Unlike QR this is not filled by a dense row and can be interrupted, but it needs full rank. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/csr.h"
#include "solve/direct/factoriser.h"

#include <string.h>

typedef struct {
    int64_t rows, cols; /* of A */
    spx_system system;
    void *frontal, *in, *out;
} augmented;

static const spx_factoriser *const inner = &spx_frontal_factoriser;

static void destroy(void *self)
{
    augmented *f = self;
    if (f->frontal) inner->destroy(f->frontal);
    spx_csr_free(&f->system.a);
    spx_free(f->in);
    spx_free(f->out);
    spx_free(f);
}

/* Appends the rows of `block`, from row `first` and column `left`, and perhaps the identity. */
static void append_rows(const sprax_csr *block, int64_t first, int64_t left, bool identity,
                        sprax_csr *k)
{
    for (int64_t i = 0; i < block->rows; i++) {
        const int64_t from = block->start[i], count = block->start[i + 1] - from;
        const int64_t begin = k->start[first + i], to = begin + (identity && first == 0);
        const int64_t diagonal = first == 0 ? begin : begin + count;
        for (int64_t e = 0; e < count; e++) k->col[to + e] = (int32_t)(left + block->col[from + e]);
        memcpy(spx_element(k->type, k->value, to), spx_element(k->type, block->value, from),
               (size_t)count * sprax_type_size(k->type));
        k->start[first + i + 1] = begin + count + identity;
        if (!identity) continue;
        k->col[diagonal] = (int32_t)(first + i);
        spx_scalar_store(k->type, 1, k->value, diagonal);
    }
}

static sprax_status assemble(augmented *f, const spx_system *outer)
{
    const sprax_csr *a = &outer->a;
    const int64_t n = a->rows + a->cols;
    spx_csr_free(&f->system.a);
    f->system = *outer;
    f->system.hermitian = true;
    SPX_TRY(spx_csr_allocate(a->type, n, n, 2 * spx_csr_entries(a) + spx_max(a->rows, a->cols),
                             &f->system.a));
    sprax_csr adjoint;
    SPX_TRY(spx_csr_transpose(a, true, &adjoint));
    append_rows(a, 0, a->rows, a->rows >= a->cols, &f->system.a);
    append_rows(&adjoint, a->rows, 0, a->rows < a->cols, &f->system.a);
    spx_csr_free(&adjoint);
    return SPRAX_OK;
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    const sprax_csr *a = &system->a;
    augmented *f = *self =
        spx_duplicate(&(augmented){.rows = a->rows, .cols = a->cols}, 1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->in = spx_alloc(a->rows + a->cols, sprax_type_size(a->type));
    f->out = spx_alloc(a->rows + a->cols, sprax_type_size(a->type));
    if (!f->in || !f->out) return SPRAX_ERROR_MEMORY;
    SPX_TRY(assemble(f, system));
    return inner->analyse(&f->system, &f->frontal, cost);
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    augmented *f = self;
    SPX_TRY(assemble(f, system));
    SPX_TRY(inner->factorise(f->frontal, &f->system, report));
    report->how = "multifrontal LDL of the augmented system";
    report->doubtful = true;
    return report->singular ? spx_fail_singular(report->how) : SPRAX_OK;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    const augmented *f = self;
    const sprax_type type = f->system.a.type;
    const size_t size = sprax_type_size(type);
    memset(f->in, 0, (size_t)(f->rows + f->cols) * size);
    memcpy(spx_element(type, f->in, adjoint ? f->rows : 0), b,
           (size_t)(adjoint ? f->cols : f->rows) * size);
    SPX_TRY(inner->solve(f->frontal, false, f->in, f->out));
    memcpy(x, spx_element(type, f->out, adjoint ? 0 : f->rows),
           (size_t)(adjoint ? f->rows : f->cols) * size);
    return SPRAX_OK;
}

const spx_factoriser spx_augmented_factoriser = {analyse, factorise, solve, destroy, NULL};
