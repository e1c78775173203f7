/* The band factoriser: it needs no ordering, so it wins on tiny and thin matrices. */
#include "base/memory.h"
#include "base/parallel.h"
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

static spx_direct_cost cost_of(const sprax_csr *a, spx_band band)
{
    const double n = (double)band.n, left = (double)band.left, right = (double)band.right;
    const double cut_by_corners = 1 - (left + right) / (3 * n + 1);
    return (spx_direct_cost){2 * n * left * right * cut_by_corners * spx_operation_weight(a->type),
                             n * (double)spx_band_width(&band) * 8 *
                                 (1 + sprax_type_is_complex(a->type))};
}

spx_direct_cost spx_band_cost(const sprax_csr *a)
{
    return cost_of(a, measure(a));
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
    const spx_band band = measure(&system->a);
    *cost = cost_of(&system->a, band);
    *self = spx_duplicate(&(banded){system->a.type, band}, 1, sizeof(banded));
    return *self ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

typedef struct {
    const spx_band_kernels *kernels;
    const sprax_csr *a;
    const spx_band *band;
} loading;

static void load_part(void *data, spx_part part)
{
    const loading *job = data;
    job->kernels->load(job->a, part.begin, part.end, job->band);
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    banded *f = self;
    spx_band *band = &f->band;
    const spx_band_kernels *kernels = spx_kernels(&spx_band_group, f->type);
    const int64_t entries = band->n * spx_band_width(band);
    if (!band->value) band->value = spx_alloc(entries, sprax_type_size(f->type));
    if (!band->swap) band->swap = spx_alloc(2 * band->n, sizeof *band->swap);
    if (!band->value || !band->swap) return SPRAX_ERROR_MEMORY;
    band->height = band->swap + band->n;
    spx_parallel_for(spx_parts_for(entries), band->n, load_part,
                     &(loading){kernels, &system->a, band});
    SPX_TRY(kernels->factorise(band));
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
