/* Null spaces, declared or found, and naming a failure whose cause is the system itself. */
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/column.h"

#include <math.h>

/* A share of b that nobody would accept as the tolerance. */
static const double gross_residual = 1e-3;

static sprax_status project(spx_column_solve *s, const spx_null_space *space, long double *removed)
{
    const spx_column *column = s->watch.column;
    s->null_space = space;
    if (!s->b) SPX_TRY(sprax_vector_clone(column->b, &s->b));
    SPX_TRY(spx_null_space_remove(space, s->b, removed));
    /* What is left of a b that lay in the null space is rounding, and counts as nothing. */
    const long double noise = 8 * spx_type_epsilon(s->r->type) * *removed;
    return spx_judge_goal(s->watch.judge, s->b, column->rtol, fmaxl(column->atol, noise),
                          &s->watch.goal);
}

sprax_status spx_column_project_found(spx_column_solve *s, bool *did)
{
    const spx_null_space *found = s->watch.solver->constant;
    const spx_goal *goal = &s->watch.goal;
    long double share = 0;
    if (!found || s->fixed_work) return SPRAX_OK;
    SPX_TRY(spx_null_space_share(found, goal->b, &share));
    *did = share > fmaxl(goal->target, 8 * spx_type_epsilon(s->r->type) * goal->size);
    if (!*did) return SPRAX_OK;
    s->unreachable = hypotl(s->unreachable, share);
    return project(s, found, &share);
}

sprax_status spx_column_project_declared(spx_column_solve *s, long double *removed)
{
    const spx_null_space *declared = s->watch.solver->null_space;
    if (!declared) return SPRAX_OK;
    if (declared->basis && s->watch.column->request->op == SPRAX_TRANSPOSE &&
        sprax_type_is_complex(s->r->type))
        return sprax_fail(
            SPRAX_ERROR_UNSUPPORTED,
            "with a complex null space, solve the adjoint system, not the transposed");
    return project(s, declared, removed);
}

sprax_status spx_column_blame_floating_parts(spx_column_solve *s, bool *blamed)
{
    spx_watch *watch = &s->watch;
    sprax_solver *solver = watch->solver;
    SPX_TRY(spx_solver_seek_parts(solver));
    if (s->unreachable > 0) s->null_space = solver->constant;
    SPX_TRY(spx_column_project_found(s, blamed));
    if (!*blamed) return SPRAX_OK;
    watch->verdict = spx_judge_zero(watch->judge, &watch->goal);
    s->x_is_zero = s->r_is_spent = true;
    return sprax_vector_fill(0, watch->column->x);
}

sprax_status spx_column_blame_declaration(spx_column_solve *s)
{
    enum { MARGIN = 16 };
    const spx_watch *watch = &s->watch;
    long double share = 0, size = 0;
    if (!s->null_space || s->unreachable > 0 || watch->verdict.at_rounding) return SPRAX_OK;
    SPX_TRY(spx_column_restore_residual(s));
    SPX_TRY(spx_null_space_share(s->null_space, s->r, &share));
    SPX_TRY(sprax_vector_norm(watch->column->x, SPRAX_NORM_2, &size));
    const long double rounding =
        spx_type_epsilon(s->r->type) * (watch->goal.size + watch->judge->largest * size);
    s->false_null_space = !s->fixed_work && share > MARGIN * fmaxl(watch->goal.target, rounding);
    if (s->false_null_space) spx_column_finish(s, SPRAX_REASON_SINGULAR);
    return SPRAX_OK;
}

sprax_status spx_column_is_inflated(const spx_column_solve *s, const sprax_vector *x,
                                    const spx_verdict *verdict, bool *is)
{
    const spx_watch *watch = &s->watch;
    long double size = 0;
    *is = false;
    if (!watch->solver->singular || watch->judge->weights || watch->judge->least_squares ||
        verdict->converged || !(verdict->residual > gross_residual * watch->goal.size))
        return SPRAX_OK;
    SPX_TRY(sprax_vector_norm(x, SPRAX_NORM_2, &size));
    *is = sqrt(spx_type_epsilon(x->type)) * watch->judge->largest * size > watch->goal.size;
    return SPRAX_OK;
}

sprax_status spx_column_blame_range(spx_column_solve *s)
{
    sprax_solver *solver = s->watch.solver;
    spx_corrector *corrector = &solver->corrector;
    const spx_route *chosen = &solver->strategy.route[solver->route];
    const sprax_method *method = corrector->route.method;
    bool inconsistent = false;
    if (chosen->method || !method || !method->least_squares) return SPRAX_OK;
    SPX_TRY(spx_column_restore_residual(s));
    SPX_TRY(spx_judge_inconsistent(s->watch.judge, s->r, &inconsistent));
    if (!inconsistent) return SPRAX_OK;
    spx_corrector_use_method(NULL, corrector);
    corrector->route.patience = chosen->patience;
    spx_column_finish(s, SPRAX_REASON_SINGULAR);
    return SPRAX_OK;
}

sprax_status spx_column_diagnose(spx_column_solve *s)
{
    const spx_watch *watch = &s->watch;
    const bool failed = s->reason == SPRAX_REASON_STAGNATED || s->reason == SPRAX_REASON_DIVERGED ||
                        s->reason == SPRAX_REASON_BREAKDOWN;
    bool inconsistent = false;
    if (!failed) return SPRAX_OK;
    SPX_TRY(spx_column_restore_residual(s));
    SPX_TRY(spx_judge_inconsistent(watch->judge, s->r, &inconsistent));
    /* Null pivots make x so large that b's share outside the range passes for rounding. */
    const bool inflated = watch->solver->singular && !watch->judge->weights &&
                          !watch->judge->least_squares &&
                          watch->verdict.residual > gross_residual * watch->goal.size;
    if (watch->verdict.at_rounding && !inconsistent && !inflated)
        s->reason = SPRAX_REASON_ROUNDING;
    else if (inconsistent || (watch->solver->singular && !watch->judge->least_squares))
        s->reason = SPRAX_REASON_SINGULAR;
    return SPRAX_OK;
}

void spx_column_count_unreachable(const spx_column_solve *s, spx_column_outcome *outcome)
{
    const bool stopped = s->reason == SPRAX_REASON_MAX_ITERATIONS ||
                         s->reason == SPRAX_REASON_CANCELLED || s->reason == SPRAX_REASON_CRITERION;
    *outcome = (spx_column_outcome){
        .reason = stopped && !outcome->converged ? s->reason : SPRAX_REASON_SINGULAR,
        .iterations = outcome->iterations,
        .residual = hypotl(outcome->residual, s->unreachable),
        .size = hypotl(outcome->size, s->unreachable),
        .removed = outcome->removed,
        .floats = outcome->converged || outcome->residual < gross_residual * s->unreachable};
}
