/* The band factoriser: it needs no ordering, so it wins on tiny and thin matrices. */
#include "base/memory.h"
#include "base/status.h"
#include "solve/direct/band_kernels.h"
#include "solve/direct/factoriser.h"

#include <string.h>

typedef struct {
    sprax_type type;
    spx_band band;
} banded;

static spx_band measure(const sprax_csr *a)
{
    spx_band band = {.n = a->rows};
    for (int64_t i = 0; i < a->rows; i++) {
        if (a->start[i] == a->start[i + 1]) continue;
        band.left = spx_max(band.left, i - a->col[a->start[i]]);
        band.right = spx_max(band.right, a->col[a->start[i + 1] - 1] - i);
    }
    return band;
}

spx_direct_cost spx_band_cost(const sprax_csr *a)
{
    const spx_band band = measure(a);
    const double n = (double)band.n, left = (double)band.left, right = (double)band.right;
    const double cut_by_corners = 1 - (left + right) / (3 * n + 1);
    return (spx_direct_cost){2 * n * left * right * cut_by_corners * spx_operation_weight(a->type),
                             n * (double)spx_band_width(&band) * 8 *
                                 (1 + sprax_type_is_complex(a->type))};
}

static void destroy(void *self)
{
    banded *f = self;
    spx_free(f->band.value);
    spx_free(f->band.swap);
    spx_free(f);
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    *cost = spx_band_cost(&system->a);
    *self = spx_duplicate(&(banded){system->a.type, measure(&system->a)}, 1, sizeof(banded));
    return *self ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    banded *f = self;
    spx_band *band = &f->band;
    const spx_band_kernels *kernels = spx_kernels(&spx_band_group, f->type);
    const int64_t entries = band->n * spx_band_width(band);
    spx_free(band->value);
    band->value = spx_alloc_zeroed(entries, sprax_type_size(f->type));
    if (!band->swap) band->swap = spx_alloc(2 * band->n, sizeof *band->swap);
    if (!band->value || !band->swap) return SPRAX_ERROR_MEMORY;
    band->height = band->swap + band->n;
    SPX_TRY(kernels->factorise(&system->a, band));
    if (band->least_pivot == 0) return spx_fail_singular("band LU");
    *report = (spx_factor_report){.how = "band LU",
                                  .entries = entries,
                                  .singular = spx_pivot_is_noise(system, band->least_pivot)};
    return SPRAX_OK;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    const banded *f = self;
    const spx_band_kernels *kernels = spx_kernels(&spx_band_group, f->type);
    memcpy(x, b, (size_t)f->band.n * sprax_type_size(f->type));
    if (adjoint) spx_conjugate_in_place(f->type, f->band.n, x);
    kernels->solve(&f->band, adjoint, x);
    if (adjoint) spx_conjugate_in_place(f->type, f->band.n, x);
    return SPRAX_OK;
}

const spx_factoriser spx_band_factoriser = {analyse, factorise, solve, destroy, NULL};
