/* Moving a solver along its routes. */
#include "base/clock.h"
#include "base/status.h"
#include "solve/driver/solver.h"
#include "solve/preconditioner.h"

static const char *left_to_host(const sprax_solver *solver)
{
    const spx_corrector *corrector = &solver->corrector;
    const sprax_preconditioner *kind = corrector->route.preconditioner;
    const sprax_method *method = corrector->route.method;
    const sprax_matrix *a = corrector->working.a, *own = solver->system.preconditioner;
    if (!solver->system.device || !a) return NULL;
    if (!method) return "the factorisation and its solves";
    if (method->splitting) kind = spx_registry_find(spx_preconditioners(), method->splitting);
    if (own) (void)spx_preconditioner_self(own, &kind);
    if (a->free_form.apply || (own && !kind && own->free_form.apply))
        return "the caller's functions, unless they open their vectors on the device";
    const bool preconditioner = kind ? !kind->on_device : own && !own->device;
    if (sprax_matrix_context(a) != solver->system.device)
        return preconditioner ? "the preconditioner, and the products in this format"
                              : "the products, since the device lacks this format";
    return preconditioner ? "the preconditioner, so vectors move in each iteration" : NULL;
}

void spx_solver_note_places(sprax_solver *solver)
{
    spx_journal_last(&solver->journal)->on_host = left_to_host(solver);
}

spx_attempt *spx_solver_note_route(sprax_solver *solver, const char *why)
{
    const spx_route *route = &solver->corrector.route;
    const char *otherwise = solver->system.preconditioner ? "custom" : "none";
    return spx_journal_open(&solver->journal, route->method ? route->method->name : "direct",
                            route->preconditioner ? route->preconditioner->name : otherwise, why);
}

/* Where a complete factorisation has failed, so would any other preconditioner. */
static bool worth_trying(const sprax_solver *solver, const spx_route *route)
{
    return !solver->factorised || !route->preconditioner;
}

/* Whether a failed set-up leaves the other routes to try, or ends the solve with its error. */
static bool may_pass_over(const sprax_solver *solver, const spx_route *route, sprax_status status)
{
    if (status == SPRAX_ERROR_NUMERIC) return true;
    if (!solver->strategy.automatic) return false;
    return status == SPRAX_ERROR_UNSUPPORTED ||
           (status == SPRAX_ERROR_MEMORY && route->preconditioner && !route->preconditioner->light);
}

/* After an iterative route that lacked memory, those that follow it would need more. */
static sprax_status pass_over(sprax_solver *solver, const spx_route *route, sprax_status status)
{
    if (!may_pass_over(solver, route, status)) return status;
    if (status != SPRAX_ERROR_MEMORY || spx_route_factorises(route)) return SPRAX_OK;
    solver->route = -1; /* before the first of the new ones */
    return spx_strategy_retreat(&solver->system.survey, solver->system.options, &solver->strategy);
}

static sprax_status try_route(sprax_solver *solver, const spx_route *route)
{
    spx_corrector *corrector = &solver->corrector;
    const double begun = spx_seconds();
    const sprax_comm *comm = solver->system.a->rows.comm;
    SPX_TRY(spx_corrector_begin(&solver->system, route, corrector));
    SPX_TRY(spx_comm_check(comm));
    const sprax_status status =
        spx_comm_agree(comm, spx_corrector_build(&solver->system, corrector));
    spx_attempt *attempt = spx_solver_note_route(solver, route->why);
    attempt->set_up_seconds = spx_seconds() - begun;
    solver->staleness = (spx_staleness){0};

    if (status != SPRAX_OK) {
        attempt->outcome = "could not be set up";
        spx_format(attempt->detail, sizeof attempt->detail, "%s", sprax_last_error());
        spx_corrector_drop_route(corrector);
        solver->factorised |= status == SPRAX_ERROR_NUMERIC && spx_route_factorises(route);
        return pass_over(solver, route, status);
    }
    if (!corrector->ready) {
        attempt->outcome = "declined";
        spx_format(attempt->detail, sizeof attempt->detail,
                   "the factors would take about %.1e operations and %.3g MB",
                   corrector->cost.operations, 1e-6 * corrector->cost.bytes);
    } else if (spx_route_factorises(route)) {
        solver->factorised = true;
        solver->singular |= spx_direct_found_singular(corrector->m);
    }
    return SPRAX_OK;
}

static sprax_status find_route(sprax_solver *solver)
{
    for (; solver->route < solver->strategy.count; solver->route++) {
        const spx_route *route = &solver->strategy.route[solver->route];
        if (!worth_trying(solver, route)) continue;
        const sprax_status polled = spx_poll_interrupt();
        if (polled != SPRAX_OK) { /* the corrector may still hold the route that was given up */
            spx_corrector_drop_route(&solver->corrector);
            return polled;
        }
        SPX_TRY(try_route(solver, route));
        if (solver->corrector.ready) return SPRAX_OK;
    }
    spx_corrector_drop_route(&solver->corrector);
    return SPRAX_OK;
}

sprax_status spx_solver_ready_route(sprax_solver *solver)
{
    return solver->corrector.ready ? SPRAX_OK : find_route(solver);
}

sprax_status spx_solver_next_route(sprax_solver *solver)
{
    /* A method for symmetric matrices may have failed because a sample misled. */
    spx_survey *survey = &solver->system.survey;
    const spx_survey believed = *survey;
    SPX_TRY(spx_survey_confirm(solver->system.a, survey));
    if (!spx_surveys_alike(&believed, survey)) {
        spx_solver_rewind(solver);
        SPX_TRY(spx_strategy_choose(survey, solver->system.options,
                                    solver->system.preconditioner != NULL, solver->system.on_device,
                                    &solver->strategy));
    } else {
        solver->route++;
    }
    return find_route(solver);
}

void spx_solver_rewind(sprax_solver *solver)
{
    spx_corrector_drop_route(&solver->corrector);
    solver->route = 0;
    solver->factorised = solver->singular = false;
}
