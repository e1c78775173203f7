/* Algebraic multigrid as a preconditioner: one cycle, on levels of reduced precision. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "solve/amg/modes.h"
#include "solve/amg/positions.h"
#include "solve/driver/survey.h"
#include "solve/preconditioner.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

/* Where neighbouring rows differ this much in scale, single precision rounds away the weak links
 * that hold a stiff region in place. */
static bool has_sharp_contrast(const sprax_csr *a)
{
    enum { SAMPLED_ROWS = 1000, MOST_LINKS = 16 };
    const long double sharp = 3e4;
    for (int64_t i = 0; i < a->rows; i += a->rows / SAMPLED_ROWS | 1) {
        const int64_t own = spx_csr_find(a, i, (int32_t)i);
        for (int64_t k = a->start[i];
             own >= 0 && k < spx_min(a->start[i + 1], a->start[i] + MOST_LINKS); k++) {
            const int64_t other = spx_csr_find(a, a->col[k], a->col[k]);
            if (other >= 0 && cabsl(spx_scalar_load(a->type, a->value, own)) >
                                  sharp * cabsl(spx_scalar_load(a->type, a->value, other)))
                return true;
        }
    }
    return false;
}

/* A power of two brings the values into range and changes no digit, so repeated rows and exact
 * symmetry survive for the formats. */
static void choose_precision(const sprax_problem *problem, spx_hierarchy *h)
{
    const long double widest_in_single = 1e16L;
    const sprax_csr *a = spx_matrix_csr(problem->a);
    const spx_row_tally tally = spx_tally_rows(a);
    bool single = spx_option_is(problem->options, SPX_OPTION_AMG_PRECISION, "single");
    if (spx_option_is(problem->options, SPX_OPTION_AMG_PRECISION, "auto"))
        single = !spx_rows_differ_widely(&tally) ||
                 (tally.largest < widest_in_single * tally.smallest && !has_sharp_contrast(a));
    h->type = spx_type_with_precision(a->type, single ? SPRAX_FLOAT : SPRAX_DOUBLE);
    h->scale =
        tally.largest > 0 ? ldexpl(1, -(ilogbl(tally.largest) + ilogbl(tally.smallest)) / 2) : 1;
}

static sprax_status inspect_nodes(const sprax_problem *problem, spx_hierarchy *h, int *size)
{
    SPX_TRY(spx_block_size_of(problem, size));
    if (problem->coordinates || problem->near_null_space ||
        spx_option_is(problem->options, SPX_OPTION_AMG_ROTATIONS, "off"))
        return SPRAX_OK;
    return spx_recover_positions(problem, *size, h->scale, &h->positions);
}

static sprax_status build(const sprax_problem *problem, int block_size, spx_hierarchy *h)
{
    sprax_problem hinted = *problem;
    spx_modes modes = {0};
    if (h->positions) hinted.coordinates = h->positions;
    const sprax_status status =
        spx_modes_create(&hinted, block_size, h->type, &modes, &h->modes_from);
    if (h->positions) h->modes_from = "rigid-body modes recovered from the matrix";
    if (status == SPRAX_OK) return spx_hierarchy_build(problem, block_size, modes, h);
    spx_free(modes.value);
    return status;
}

/* A slender solid bends so easily that rounding to single precision can make it unstable. Its
 * levels have orthonormal bases, so the last has about A's least eigenvalue: inverse iteration
 * finds it. */
static sprax_status bends_too_easily(const spx_hierarchy *h, bool *too_easily)
{
    enum { STEPS = 3 };
    const spx_level *last = h->level + h->count - 1;
    long double growth = 1;
    *too_easily = false;
    if (!h->dense || last->aggregates.size <= h->level->aggregates.size) return SPRAX_OK;
    SPX_TRY(sprax_vector_fill(1, last->x));
    for (int step = 0; step < STEPS && growth > 0; step++) {
        SPX_TRY(sprax_vector_assign(1 / growth, last->x, last->b));
        SPX_TRY(spx_factors_apply(h->dense, SPRAX_NO_TRANSPOSE, last->b, last->x));
        SPX_TRY(sprax_vector_norm(last->x, SPRAX_NORM_2, &growth));
    }
    *too_easily = h->dense->report.singular || !(growth * spx_type_epsilon(h->type) < 1);
    return SPRAX_OK;
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    spx_hierarchy *h = self;
    const sprax_type wide = spx_type_with_precision(problem->a->type, SPRAX_DOUBLE);
    int block_size = h->level[0].aggregates.size;
    h->hermitian = problem->hermitian;
    h->symmetric = problem->symmetric;
    choose_precision(problem, h);
    if (h->slender) h->type = wide;
    if (block_size == 0) SPX_TRY(inspect_nodes(problem, h, &block_size));
    SPX_TRY(build(problem, block_size, h));
    if (h->type == wide || !spx_option_is(problem->options, SPX_OPTION_AMG_PRECISION, "auto"))
        return SPRAX_OK;
    SPX_TRY(bends_too_easily(h, &h->slender));
    if (!h->slender) return SPRAX_OK;
    h->type = wide;
    return build(problem, block_size, h);
}

static void destroy(void *self)
{
    sprax_vector_destroy(&((spx_hierarchy *)self)->positions);
    spx_hierarchy_clear(self);
    spx_free(self);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    if (problem->a->rows.global != problem->a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "amg needs a square matrix");
    spx_hierarchy *h = spx_alloc_zeroed(1, sizeof *h);
    if (!h) return SPRAX_ERROR_MEMORY;
    const sprax_status status = refresh(h, problem);
    if (status == SPRAX_OK)
        *self = h;
    else
        destroy(h);
    return status;
}

/* The cycle's own symmetry gives one of the transpose and the adjoint, and conjugation the other.
 */
static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    spx_hierarchy *h = self;
    const bool transposed = op != SPRAX_NO_TRANSPOSE && !h->hermitian && !h->symmetric;
    if (!sprax_type_is_complex(r->type) || op != (h->hermitian ? SPRAX_TRANSPOSE : SPRAX_ADJOINT))
        return spx_cycle(h, transposed, r, z);
    SPX_TRY(spx_vector_conjugate(r, z));
    SPX_TRY(spx_cycle(h, transposed, z, z));
    return spx_vector_conjugate(z, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const spx_hierarchy *h = self;
    double entries = 0;
    int used = spx_format(line, size, "%d level%s of %s for %s:", h->count,
                          h->count == 1 ? "" : "s", sprax_type_name(h->type), h->modes_from);
    for (const spx_level *level = h->level; level < h->level + h->count; level++) {
        entries += (double)level->a->entry_count;
        if ((size_t)used < size)
            used += spx_format(line + used, size - (size_t)used, " %" PRId64 " (%s)",
                               level->a->rows.global, sprax_matrix_format(level->a));
    }
    if ((size_t)used < size)
        spx_format(line + used, size - (size_t)used, " rows; operator complexity %.2f",
                   entries / fmax(1, (double)h->level->a->entry_count));
}

const sprax_preconditioner spx_amg = {.name = "amg",
                                      .on_device = true,
                                      .create = create,
                                      .apply = apply,
                                      .refresh = refresh,
                                      .describe = describe,
                                      .destroy = destroy};
