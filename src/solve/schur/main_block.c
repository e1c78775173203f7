#include "solve/schur/main_block.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/survey.h"
#include "solve/precond/power.h"
#include "solve/preconditioner.h"

#include <complex.h>
#include <math.h>

enum { POWER_STEPS = 3 };

/* A hint's rows for the main block. Coordinates must be those of its nodes alone. */
static sprax_status restrict_hint(const spx_split *split, spx_extent main, const sprax_vector *hint,
                                  sprax_vector **own)
{
    int32_t *order = NULL;
    if (!hint) return SPRAX_OK;
    SPX_TRY(spx_vector_allocate(hint->type, main, hint->columns, own));
    sprax_status status = spx_split_own_order(split, &order);
    for (int64_t c = 0; status == SPRAX_OK && c < hint->columns; c++) {
        const sprax_vector from = spx_vector_columns(hint, c, 1);
        sprax_vector to = spx_vector_columns(*own, c, 1);
        status = spx_vector_gather(order, &from, &to);
    }
    spx_free(order);
    return status;
}

static sprax_status precondition(sprax_problem *inner, sprax_matrix **inverse)
{
    const char *name = spx_option_text(inner->options, SPX_OPTION_PRECONDITIONER);
    if (spx_option_is(inner->options, SPX_OPTION_PRECONDITIONER, "auto")) name = "amg";
    const sprax_preconditioner *kind = spx_registry_find(spx_preconditioners(), name);
    if (!kind) return spx_registry_fail(spx_preconditioners(), name);
    if (!inner->hermitian) { /* a block may have the symmetry that the whole lacks */
        spx_survey survey;
        SPX_TRY(spx_survey_matrix(inner->a, &survey));
        SPX_TRY(spx_survey_confirm(inner->a, &survey));
        inner->hermitian = survey.mirror.hermitian;
        inner->symmetric = survey.mirror.symmetric;
    }
    return spx_preconditioner_create(kind, inner, inverse);
}

sprax_status spx_schur_invert_block(const sprax_problem *problem, const spx_split *split,
                                    const spx_side *side, const spx_block *block,
                                    sprax_matrix **inverse)
{
    const bool is_main = side->is_main;
    const bool in_order =
        !problem->order && (problem->a->shared || !spx_is_distributed(problem->a));
    const sprax_vector *coordinates = is_main && in_order ? problem->coordinates : NULL;
    sprax_options *options = NULL;
    sprax_matrix *a = NULL;
    sprax_vector *modes = NULL;
    sprax_csr csr;
    if (coordinates && coordinates->rows.global * coordinates->columns != side->extent.global)
        coordinates = NULL;

    sprax_status status = spx_options_inner(problem->options, &options);
    if (status == SPRAX_OK && is_main)
        status = restrict_hint(split, side->extent, problem->near_null_space, &modes);
    if (status == SPRAX_OK) status = spx_split_block(split, block, &csr);
    if (status == SPRAX_OK) status = spx_sides_matrix(split, side, side, &csr, options, &a);
    sprax_problem inner = {
        a, options, problem->hermitian, problem->symmetric, modes, .coordinates = coordinates};
    if (status == SPRAX_OK) status = precondition(&inner, inverse);
    sprax_vector_destroy(&modes);
    sprax_matrix_destroy(&a);
    sprax_options_destroy(&options);
    if (status == SPRAX_OK) return status;
    return spx_fail_within(status, "schur, on %s", is_main ? "the main block" : "the constraints");
}

static sprax_status multiply_probe(const sprax_matrix *k, const int32_t *order, sprax_vector *x,
                                   sprax_vector *y, sprax_vector *probe)
{
    sprax_vector head = spx_vector_part(y, 0, probe->rows);
    SPX_TRY(sprax_vector_fill(0, y));
    SPX_TRY(spx_fill_with_noise(&head));
    SPX_TRY(spx_vector_scatter(order, y, x));
    SPX_TRY(sprax_matrix_multiply(k, x, y));
    return spx_vector_gather(order, y, probe);
}

sprax_status spx_schur_probe(const sprax_matrix *k, const int32_t *order, spx_extent main,
                             sprax_vector **probe)
{
    sprax_vector *x = NULL, *y = NULL;
    sprax_status status = spx_vector_allocate(k->type, main, 1, probe);
    if (status == SPRAX_OK) status = spx_matrix_output(k, SPRAX_NO_TRANSPOSE, &x);
    if (status == SPRAX_OK) status = spx_vector_like(x, &y);
    if (status == SPRAX_OK) status = multiply_probe(k, order, x, y, *probe);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    return status;
}

/* The rows where two vectors differ by more than `share` of `scale`. */
static sprax_status count_changes(const sprax_vector *x, const sprax_vector *y, double share,
                                  const sprax_vector *scale, int64_t *count)
{
    spx_accesses open = {0};
    const void *first = spx_open(&open, x, SPRAX_READ), *second = spx_open(&open, y, SPRAX_READ);
    const void *size = spx_open(&open, scale, SPRAX_READ);
    for (int64_t i = 0; open.status == SPRAX_OK && i < x->rows.local; i++) {
        const sprax_scalar change =
            spx_scalar_load(x->type, first, i) - spx_scalar_load(x->type, second, i);
        *count += change != 0 && cabsl(change) > share * cabsl(spx_scalar_load(x->type, size, i));
    }
    SPX_TRY(spx_close(&open));
    return spx_comm_reduce_integers(x->rows.comm, SPRAX_SUM, 1, count);
}

sprax_status spx_schur_inherit(const spx_schur_main *earlier, double drift, int64_t changes,
                               spx_schur_main *now)
{
    const double noticeable = 0.1;
    int64_t drifted = 0, changed = 0;
    if (!earlier || earlier->probe->type != now->probe->type ||
        !spx_extents_match(earlier->probe->rows, now->probe->rows))
        return SPRAX_OK;
    SPX_TRY(count_changes(earlier->probe, now->probe, drift, now->diagonal, &drifted));
    SPX_TRY(count_changes(earlier->diagonal, now->diagonal, noticeable, now->diagonal, &changed));
    if (drifted > 0 || changed > changes) return SPRAX_OK;

    SPX_TRY(sprax_vector_assign(1, earlier->probe, now->probe));
    SPX_TRY(sprax_vector_assign(1, earlier->diagonal, now->diagonal));
    now->inverse = spx_matrix_retain(earlier->inverse);
    now->theta = earlier->theta;
    now->served = earlier->served;
    return SPRAX_OK;
}

static sprax_status times_diagonal(void *d, sprax_transpose op, const sprax_vector *x,
                                   sprax_vector *y)
{
    (void)op;
    return sprax_vector_multiply(d, x, y);
}

sprax_status spx_schur_find_theta(spx_schur_main *a)
{
    if (a->theta > 0) return SPRAX_OK;
    const spx_extent rows = a->diagonal->rows;
    const sprax_operator op = {a->diagonal->type, .apply = times_diagonal, .data = a->diagonal};
    sprax_matrix *d = NULL;
    long double largest = 0;
    sprax_status status = spx_matrix_from_operator(&op, rows, rows, spx_options_default(), &d);
    if (status == SPRAX_OK) status = spx_dominant_eigenvalue(d, a->inverse, POWER_STEPS, &largest);
    sprax_matrix_destroy(&d);
    a->theta = isnormal(largest) ? fmin(1, (double)(1 / fabsl(largest))) : 0;
    return status;
}
