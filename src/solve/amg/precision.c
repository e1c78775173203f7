/* The precision of the levels: single, unless that would lose what holds the problem together. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "solve/amg/hierarchy.h"
#include "solve/driver/survey.h"

#include <complex.h>
#include <math.h>

/* NaN where there is none, which then differs from no other. */
static long double diagonal_size(const sprax_csr *a, int32_t i)
{
    const int64_t k = spx_csr_find(a, i, i);
    return k < 0 ? NAN : cabsl(spx_scalar_load(a->type, a->value, k));
}

/* Whether a sampled row's diagonal far exceeds that of a neighbour in `part`, whose diagonals are
 * `ghost`, or for NULL in `local`. */
static bool stands_out(const sprax_csr *local, const sprax_csr *part, const long double *ghost)
{
    enum { SAMPLED_ROWS = 1000, MOST_LINKS = 16 };
    const long double sharp = 3e4;
    for (int64_t i = 0; i < local->rows; i += local->rows / SAMPLED_ROWS | 1) {
        const long double own = diagonal_size(local, (int32_t)i);
        const int64_t end = spx_min(part->start[i + 1], part->start[i] + MOST_LINKS);
        for (int64_t k = part->start[i]; k < end; k++)
            if (own > sharp * (ghost ? ghost[part->col[k]] : diagonal_size(local, part->col[k])))
                return true;
    }
    return false;
}

/* Where neighbouring rows differ sharply in scale, single precision rounds away the weak links that
 * hold a stiff region in place. */
static sprax_status find_contrast(const sprax_matrix *a, bool *sharp)
{
    const sprax_csr *local = spx_matrix_csr(spx_matrix_local(a));
    *sharp = stands_out(local, local, NULL);
    if (!a->shared) return SPRAX_OK;
    const spx_exchange *plan = a->shared->exchange;
    long double *size = spx_alloc(local->rows + plan->ghosts, sizeof *size);
    if (!size) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < plan->sends; k++)
        size[plan->sent[k]] = diagonal_size(local, plan->sent[k]);
    const sprax_status status = spx_append_ghosts(plan, sizeof *size, size);
    if (status == SPRAX_OK) *sharp |= stands_out(local, &a->shared->halo, size + local->rows);
    spx_free(size);
    return status == SPRAX_OK ? spx_comm_any(a->rows.comm, sharp) : status;
}

/* A power of two brings the values into range and changes no digit, so repeated rows and exact
 * symmetry survive for the formats. */
sprax_status spx_hierarchy_choose_precision(const sprax_problem *problem, spx_hierarchy *h)
{
    const long double widest_in_single = 1e16L;
    bool wide = spx_option_is(problem->options, SPX_OPTION_AMG_PRECISION, "double") || h->slender;
    spx_row_tally tally = {.smallest = problem->smallest_row, .largest = problem->largest_row};
    if (tally.largest == 0) SPX_TRY(spx_tally_matrix(problem->a, &tally));
    if (!wide && spx_option_is(problem->options, SPX_OPTION_AMG_PRECISION, "auto") &&
        spx_rows_differ_widely(&tally)) {
        wide = !(tally.largest < widest_in_single * tally.smallest);
        if (!wide) SPX_TRY(find_contrast(problem->a, &wide));
    }
    h->type = spx_type_with_precision(problem->a->type, wide ? SPRAX_DOUBLE : SPRAX_FLOAT);
    h->scale =
        tally.largest > 0 ? ldexpl(1, -(ilogbl(tally.largest) + ilogbl(tally.smallest)) / 2) : 1;
    return SPRAX_OK;
}

/* A slender solid bends so easily that rounding to single precision can make it unstable. Its
 * levels have orthonormal bases, so the last has about A's least eigenvalue: inverse iteration
 * finds it. */
sprax_status spx_hierarchy_check_precision(const sprax_options *options, spx_hierarchy *h,
                                           bool *too_coarse)
{
    enum { STEPS = 3 };
    const spx_level *last = h->level + h->count - 1;
    const spx_factors *dense = h->coarsest.dense;
    long double growth = 1;
    *too_coarse = false;
    if (sprax_type_real(h->type) != SPRAX_FLOAT ||
        !spx_option_is(options, SPX_OPTION_AMG_PRECISION, "auto") ||
        !spx_coarsest_exists(&h->coarsest) || last->aggregates.size <= h->level->aggregates.size)
        return SPRAX_OK;
    SPX_TRY(sprax_vector_fill(1, last->x));
    for (int step = 0; step < STEPS && growth > 0; step++) {
        SPX_TRY(sprax_vector_assign(1 / growth, last->x, last->b));
        SPX_TRY(spx_coarsest_solve(&h->coarsest, SPRAX_NO_TRANSPOSE, last));
        SPX_TRY(sprax_vector_norm(last->x, SPRAX_NORM_2, &growth));
    }
    *too_coarse = (dense && dense->report.singular) || !(growth * spx_type_epsilon(h->type) < 1);
    SPX_TRY(spx_comm_any(last->a->rows.comm, too_coarse));
    h->slender = *too_coarse;
    return SPRAX_OK;
}
