/* Keeping a solver in step with its matrix: what is built first, and what an update keeps. */
#include "base/clock.h"
#include "base/options.h"
#include "base/status.h"
#include "linalg/device.h"
#include "solve/driver/solver.h"
#include "solve/preconditioner.h"

#include <inttypes.h>
#include <math.h>

/* A refresh takes about as long as this many iterations with the preconditioner. */
enum { REFRESH_ITERATIONS = 8 };

static void forget_values(sprax_solver *solver)
{
    for (int op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
        spx_judge_clear(&solver->judge[op]);
    spx_null_space_destroy(&solver->constant);
    if (solver->null_space && solver->null_space->parts.part)
        spx_null_space_destroy(&solver->null_space);
    solver->journal.count = 0;
}

void spx_solver_forget(sprax_solver *solver)
{
    forget_values(solver);
    spx_solver_rewind(solver);
    spx_corrector_clear(&solver->corrector);
    spx_null_space_destroy(&solver->null_space);
    solver->surveyed = false;
}

sprax_status spx_solver_judge(sprax_solver *solver, sprax_transpose op, const spx_judge **judge)
{
    spx_judge *own = &solver->judge[op];
    *judge = own;
    return own->a ? SPRAX_OK : spx_judge_create(solver->system.a, &solver->system.survey, op, own);
}

static sprax_status check_hints(const spx_given *system)
{
    static const char *const names[] = {"null space", "near null space", "coordinates"};
    const int64_t n = system->a->cols.global;
    for (int which = 0; which <= SPRAX_COORDINATES; which++) {
        const int64_t rows = system->hint[which] ? system->hint[which]->rows.global : n;
        if (rows == n || (which == SPRAX_COORDINATES && rows > 0 && n % rows == 0)) continue;
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the %" PRId64 " rows of the %s do not match the %" PRId64 " unknowns",
                          rows, names[which], n);
    }
    const sprax_matrix *m = system->preconditioner;
    if (m && m->rows.global == n && m->cols.global == n &&
        !(spx_extents_match(m->rows, system->a->cols) &&
          spx_extents_match(m->cols, system->a->cols)))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the preconditioner must be on the distribution of the unknowns");
    if (!m || (m->rows.global == n && m->cols.global == n && m->type == system->a->type))
        return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the preconditioner must be %" PRId64 " x %" PRId64 " and hold %s", n, n,
                      sprax_type_name(system->a->type));
}

static sprax_status survey(sprax_solver *solver)
{
    spx_given *system = &solver->system;
    system->version = system->a->version;
    system->pattern_version = system->a->pattern_version;
    SPX_TRY(spx_device_for(system->options, system->a->type, &system->device));
    system->on_device = system->device != NULL;
    SPX_TRY(spx_comm_any(system->a->rows.comm, &system->on_device));
    SPX_TRY(spx_survey_matrix(system->a, &system->survey));
    SPX_TRY(spx_survey_constraints(system->a, &system->survey));
    const sprax_vector *declared = system->hint[SPRAX_NULL_SPACE];
    if (declared || spx_option_is(system->options, SPX_OPTION_NULL_SPACE, "constant"))
        return solver->null_space ? SPRAX_OK
                                  : spx_null_space_create(system->a, declared, &solver->null_space);
    if (spx_option_is(system->options, SPX_OPTION_NULL_SPACE, "piecewise"))
        return spx_null_space_of_parts(system->a, &solver->null_space);
    if (!spx_survey_floats(&system->survey)) return SPRAX_OK;
    return spx_null_space_create(system->a, NULL, &solver->constant);
}

sprax_status spx_solver_seek_parts(sprax_solver *solver)
{
    const spx_survey *seen = &solver->system.survey;
    spx_null_space *parts = NULL;
    if (solver->constant && solver->constant->parts.part) return SPRAX_OK;
    if (seen->tally.zero_sum == 0 || !(seen->mirror.hermitian || seen->mirror.symmetric))
        return SPRAX_OK;
    SPX_TRY(spx_null_space_of_parts(solver->system.a, &parts));
    spx_null_space_destroy(&solver->constant);
    solver->constant = parts;
    return SPRAX_OK;
}

static sprax_status start_afresh(sprax_solver *solver)
{
    spx_given *system = &solver->system;
    spx_solver_forget(solver);
    SPX_TRY(check_hints(system));
    SPX_TRY(survey(solver));
    SPX_TRY(spx_strategy_choose(&system->survey, system->options, system->preconditioner != NULL,
                                system->on_device, &solver->strategy));
    solver->surveyed = true;
    return SPRAX_OK;
}

sprax_status spx_solver_refresh(sprax_solver *solver, const char *why)
{
    const double begun = spx_seconds();
    const sprax_status status =
        spx_corrector_refresh(&solver->system, solver->staleness.same_pattern, &solver->corrector);
    solver->staleness = (spx_staleness){0};
    if (status != SPRAX_OK || !solver->corrector.ready) {
        spx_solver_rewind(solver);
        solver->journal.update = "the routes were tried afresh";
        return status == SPRAX_ERROR_NUMERIC ? SPRAX_OK : status;
    }
    solver->singular = spx_direct_found_singular(solver->corrector.m);
    spx_solver_note_route(solver, why)->set_up_seconds = spx_seconds() - begun;
    return SPRAX_OK;
}

void spx_solver_note_rate(sprax_solver *solver, int64_t iterations, double digits)
{
    spx_staleness *staleness = &solver->staleness;
    if (iterations == 0 || !(digits > 0)) return;
    if (staleness->stale)
        staleness->excess += fmax(0, (double)iterations - staleness->fresh_rate * digits);
    else if (staleness->fresh_rate == 0)
        staleness->fresh_rate = (double)iterations / digits;
}

/* Factors must be exact, and a diagonal costs nothing to take again. */
static bool worth_keeping(const sprax_solver *solver)
{
    const sprax_preconditioner *kind = solver->corrector.route.preconditioner;
    const sprax_options *options = solver->system.options;
    if (!solver->corrector.route.method) return false;
    if (!spx_option_is(options, SPX_OPTION_REUSE, "auto"))
        return spx_option_is(options, SPX_OPTION_REUSE, "keep");
    return !kind->light && solver->staleness.fresh_rate > 0 &&
           solver->staleness.excess < REFRESH_ITERATIONS;
}

/* `intact` says that the matrix behind the preconditioner is still as it was. */
static sprax_status follow(sprax_solver *solver, bool same_pattern, bool intact)
{
    spx_given *system = &solver->system;
    spx_staleness *staleness = &solver->staleness;
    const spx_survey before = system->survey;
    forget_values(solver);
    SPX_TRY(check_hints(system));
    SPX_TRY(survey(solver));
    if (!solver->corrector.ready || !spx_surveys_alike(&before, &system->survey) ||
        !before.square) {
        solver->journal.update = "the matrix is of another size or kind, so all was built afresh";
        return start_afresh(solver);
    }
    solver->factorised = spx_route_factorises(&solver->corrector.route);
    solver->singular = false;
    const bool keep = solver->corrector.route.preconditioner && worth_keeping(solver) &&
                      (same_pattern || !system->survey.saddle);
    system->keep_copy |= keep && (!intact || system->a->entries.borrows_value);
    SPX_TRY(spx_corrector_follow(system, &solver->corrector));
    staleness->same_pattern = same_pattern && (!staleness->stale || staleness->same_pattern);
    if (keep && intact) {
        staleness->stale = true;
        solver->journal.update = "the route, the order and the preconditioner were kept";
        spx_solver_note_route(solver, "it served the earlier matrix");
        return SPRAX_OK;
    }
    solver->journal.update =
        staleness->same_pattern
            ? "the route, the order and the analysis were kept, and the preconditioner refreshed"
            : "the pattern changed: the route and the order were kept, and the preconditioner "
              "rebuilt";
    if (!solver->corrector.route.preconditioner)
        solver->journal.update = "the route and the order were kept";
    return spx_solver_refresh(solver, "it served the earlier matrix");
}

/* Of this rank's rows. */
static bool same_pattern_here(const sprax_matrix *a, const sprax_matrix *b)
{
    if (!spx_local_csr(a) || !spx_local_csr(b)) return false;
    if (a == b) return true;
    const spx_split_rows split = spx_matrix_split(b);
    if (a->shared && b->shared) return spx_shared_same_pattern(a->shared, &split);
    return !a->shared && !b->shared && spx_assembled_same_pattern(&a->entries, &b->entries);
}

sprax_status spx_solver_follow(sprax_solver *solver, const sprax_matrix *a)
{
    spx_given *system = &solver->system;
    sprax_matrix *old = system->a;
    bool same_pattern =
        old->pattern_version == system->pattern_version && same_pattern_here(old, a);
    const bool intact = spx_preconditioner_outlives_caller(solver->corrector.m);
    const bool comparable = solver->surveyed && old->type == a->type &&
                            system->survey.rows == a->rows.global &&
                            spx_extents_match(old->rows, a->rows);
    const sprax_preconditioner *kind = solver->corrector.route.preconditioner;
    if (solver->corrector.m && kind && kind->create_after) {
        sprax_matrix_destroy(&system->earlier);
        system->earlier = spx_matrix_retain(solver->corrector.m);
    }
    system->a = spx_matrix_retain(a);
    sprax_matrix_destroy(&old);
    if (solver->surveyed && !comparable)
        solver->journal.update = "the matrix is of another size or kind, so all was built afresh";
    sprax_status status = spx_comm_all(a->rows.comm, &same_pattern);
    if (status == SPRAX_OK && comparable) status = follow(solver, same_pattern, intact);
    if (status != SPRAX_OK || !comparable) spx_solver_forget(solver);
    return status;
}

sprax_status spx_solver_catch_up(sprax_solver *solver)
{
    spx_given *system = &solver->system;
    if (solver->surveyed && system->version != system->a->version)
        SPX_TRY(spx_solver_follow(solver, system->a));
    else if (solver->staleness.stale && solver->corrector.ready &&
             !spx_preconditioner_outlives_caller(solver->corrector.m))
        spx_solver_forget(solver); /* the caller has since updated the earlier matrix */
    return solver->surveyed ? SPRAX_OK : start_afresh(solver);
}
