/* Solvers: making them, and what the caller may tell them or ask of them between solves. */
#include "solve/driver/solver.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "runtime/plugins.h"
#include "solve/preconditioner.h"

#include <string.h>

sprax_status spx_solver_enter(sprax_solver *solver, spx_solver_call *call)
{
    *call = (spx_solver_call){0};
    if (!solver) return spx_fail_null("solver");
    spx_lock_acquire(&solver->lock);
    if (solver->busy) {
        spx_lock_release(&solver->lock);
        return sprax_fail(SPRAX_ERROR_CONFLICT, "a solver cannot be used from its own callbacks");
    }
    solver->busy = true;
    call->a = spx_matrix_begin_reading(solver->system.a);
    spx_collective_begin(call->a->rows.comm);
    call->outer = spx_scope_enter(solver->system.a->options);
    call->of_matrix = spx_scope_enter(solver->system.options);
    return SPRAX_OK;
}

/* A failure stops the ranks at different points, so what they have built no longer matches. */
static void start_over(sprax_solver *solver)
{
    spx_solver_forget(solver);
    sprax_matrix_destroy(&solver->system.earlier);
    solver->system.keep_copy = false;
    solver->staleness = (spx_staleness){0};
}

sprax_status spx_solver_leave(sprax_solver *solver, const spx_solver_call *call,
                              sprax_status status)
{
    const sprax_comm *comm = call->a->rows.comm;
    /* Within an outer call the end is silent, and each rank must know of a failure here. */
    status = spx_collective_end(comm, status == SPRAX_OK ? spx_comm_check(comm) : status);
    if (status != SPRAX_OK && comm->size > 1) start_over(solver);
    spx_matrix_end_reading(call->a);
    spx_scope_leave(call->of_matrix);
    spx_scope_leave(call->outer);
    solver->busy = false;
    spx_lock_release(&solver->lock);
    return status;
}

static sprax_status check_options(const sprax_options *options)
{
    const sprax_context *context = NULL;
    const char *stop = spx_option_text(options, SPX_OPTION_STOP);
    spx_criterion *criterion = NULL;
    SPX_TRY(spx_plugins_load(options));
    SPX_TRY(sprax_context_find(spx_option_text(options, SPX_OPTION_DEVICE), &context));
    SPX_TRY(spx_strategy_check_names(options));
    if (!spx_option_is(options, SPX_OPTION_FORMAT, "auto"))
        SPX_TRY(spx_format_check(spx_option_text(options, SPX_OPTION_FORMAT)));
    if (*stop) SPX_TRY(spx_criterion_parse(stop, &criterion));
    spx_criterion_destroy(&criterion);
    return SPRAX_OK;
}

static sprax_status create(const sprax_matrix *a, const sprax_options *options,
                           sprax_solver **solver)
{
    if (!solver) return spx_fail_null("solver");
    *solver = spx_alloc_zeroed(1, sizeof **solver);
    if (!*solver) return SPRAX_ERROR_MEMORY;
    spx_given *system = &(*solver)->system;
    spx_lock_init(&(*solver)->lock);
    system->a = spx_matrix_retain(a);
    SPX_TRY(sprax_options_create(options, &system->options));
    SPX_TRY(spx_matrix_lend_device(a, system->options));
    SPX_TRY(check_options(system->options));
    return spx_ranks_check_options(a->rows.comm, system->options);
}

sprax_status sprax_solver_create(const sprax_matrix *a, const sprax_options *options,
                                 sprax_solver **solver)
{
    if (solver) *solver = NULL;
    if (!a) return spx_fail_null("a");
    spx_collective_begin(a->rows.comm);
    const sprax_status status = spx_collective_end(a->rows.comm, create(a, options, solver));
    if (status != SPRAX_OK) sprax_solver_destroy(solver);
    return status;
}

void sprax_solver_destroy(sprax_solver **handle)
{
    if (!handle || !*handle) return;
    sprax_solver *solver = *handle;
    spx_given *system = &solver->system;
    spx_solver_forget(solver);
    for (int which = 0; which <= SPRAX_COORDINATES; which++)
        sprax_vector_destroy(&system->hint[which]);
    sprax_matrix_destroy(&system->preconditioner);
    sprax_matrix_destroy(&system->earlier);
    sprax_matrix_destroy(&system->a);
    sprax_options_destroy(&system->options);
    spx_free(solver->journal.history);
    spx_lock_destroy(&solver->lock);
    spx_free(solver);
    *handle = NULL;
}

static sprax_status set_up(sprax_solver *solver)
{
    SPX_TRY(spx_solver_catch_up(solver));
    if (solver->system.a->rows.global == 0 || solver->system.a->cols.global == 0) return SPRAX_OK;
    SPX_TRY(spx_solver_ready_route(solver));
    if (solver->corrector.ready) return SPRAX_OK;
    const spx_attempt *last = spx_journal_last(&solver->journal);
    spx_solver_rewind(solver);
    return sprax_fail(SPRAX_ERROR_NUMERIC, "%s %s: %s", last->preconditioner, last->outcome,
                      last->detail);
}

sprax_status sprax_solver_set_up(sprax_solver *solver)
{
    spx_solver_call call;
    SPX_TRY(spx_solver_enter(solver, &call));
    return spx_solver_leave(solver, &call, set_up(solver));
}

static sprax_status update(sprax_solver *solver, const sprax_matrix *a)
{
    const sprax_comm *comm = solver->system.a->rows.comm;
    if (!a) return spx_fail_null("a");
    if (a->rows.comm != comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "a solver cannot move to another communicator");
    SPX_TRY(spx_comm_check(comm)); /* all ranks move to it, or none */
    sprax_matrix *next = spx_matrix_begin_reading(a);
    const sprax_status status = spx_solver_follow(solver, next);
    spx_matrix_end_reading(next);
    return status;
}

sprax_status sprax_solver_update(sprax_solver *solver, const sprax_matrix *a)
{
    spx_solver_call call;
    SPX_TRY(spx_solver_enter(solver, &call));
    return spx_solver_leave(solver, &call, update(solver, a));
}

static sprax_status copy_hint(sprax_type type, sprax_hint which, const sprax_vector *columns,
                              sprax_vector **copy)
{
    if ((unsigned)which > SPRAX_COORDINATES)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_hint", (int)which);
    if (!columns || columns->rows.global == 0 || columns->columns == 0) return SPRAX_OK;
    if (which == SPRAX_COORDINATES) {
        if (columns->columns < 1 || columns->columns > 3 || sprax_type_is_complex(columns->type))
            return sprax_fail(SPRAX_ERROR_INPUT, "coordinates are one to three real columns");
        type = sprax_type_real(type);
    } else if (sprax_type_is_complex(columns->type) && !sprax_type_is_complex(type)) {
        return sprax_fail(SPRAX_ERROR_INPUT, "a real matrix takes real null vectors");
    }
    SPX_TRY(spx_vector_allocate(type, columns->rows, columns->columns, copy));
    SPX_TRY(sprax_vector_assign(1, columns, *copy));
    return spx_vector_check_finite(*copy,
                                   which == SPRAX_COORDINATES ? "a coordinate" : "a null vector");
}

sprax_status sprax_solver_set_hint(sprax_solver *solver, sprax_hint which,
                                   const sprax_vector *columns)
{
    spx_solver_call call;
    sprax_vector *copy = NULL;
    SPX_TRY(spx_solver_enter(solver, &call));
    sprax_status status = copy_hint(solver->system.a->type, which, columns, &copy);
    if (status == SPRAX_OK)
        status = spx_ranks_check_alike(call.a->rows.comm, copy ? (int64_t)which : -1,
                                       "which hint is given");
    if (status == SPRAX_OK) {
        sprax_vector *old = solver->system.hint[which];
        solver->system.hint[which] = copy;
        copy = old;
        spx_solver_forget(solver);
    }
    sprax_vector_destroy(&copy);
    return spx_solver_leave(solver, &call, status);
}

sprax_status sprax_solver_set_preconditioner(sprax_solver *solver, const sprax_matrix *m)
{
    spx_solver_call call;
    SPX_TRY(spx_solver_enter(solver, &call));
    const sprax_status status =
        spx_ranks_check_alike(call.a->rows.comm, m != NULL, "whether there is a preconditioner");
    if (status == SPRAX_OK) {
        sprax_matrix *old = solver->system.preconditioner;
        solver->system.preconditioner = m ? spx_matrix_retain(m) : NULL;
        spx_solver_forget(solver);
        sprax_matrix_destroy(&old);
    }
    return spx_solver_leave(solver, &call, status);
}

const double *sprax_solver_history(const sprax_solver *solver, int64_t *count)
{
    *count = solver->journal.history_count;
    return solver->journal.history;
}

static void render_ranks(const sprax_solver *solver, sprax_rendering how, spx_text *text)
{
    const spx_working *working = &solver->corrector.working;
    const int ranks = solver->system.a->rows.comm->size;
    if (ranks == 1) return;
    if (how == SPRAX_AS_JSON) {
        spx_json_integer(text, "ranks", ranks);
        spx_json_bool(text, "redistributed", working->move != NULL);
        if (working->why[0]) spx_json_string(text, "partition", working->why);
        return;
    }
    spx_text_add(text, "%d ranks share it, and the solver %s%s%s.\n", ranks,
                 working->move ? "moved its rows among them" : "left its rows where they were",
                 working->why[0] ? ": " : "", working->why);
}

static void render(const sprax_solver *solver, sprax_rendering how, spx_text *text)
{
    const spx_working *working = &solver->corrector.working;
    if (how == SPRAX_AS_JSON) spx_json_open(text, NULL, '{');
    spx_survey_render(&solver->system.survey, how, text);
    if (working->a && how == SPRAX_AS_JSON) {
        spx_json_string(text, "format", sprax_matrix_format(working->a));
        spx_json_bool(text, "reordered", working->order != NULL);
    } else if (working->a && solver->system.survey.has_entries) {
        spx_text_add(text, "It is multiplied as %s%s.\n", sprax_matrix_format(working->a),
                     working->order ? ", reordered for locality" : "");
    }
    render_ranks(solver, how, text);
    const char *asked = spx_option_text(solver->system.options, SPX_OPTION_DEVICE);
    const sprax_context *device = solver->system.device;
    if (how == SPRAX_AS_JSON)
        spx_json_string(text, "device", sprax_context_name(device));
    else if (device)
        spx_text_add(text, "The device is %s: %s. Set-up runs on the host.\n", asked,
                     device->device->facts.name);
    else if (strcmp(asked, "host") != 0)
        spx_text_add(text, "All runs on the host, since %s has no long double.\n", asked);
    spx_journal_render(&solver->journal, how, text);
    if (how == SPRAX_AS_JSON) spx_json_close(text, '}');
}

/* Formats and times differ from rank to rank, so all take the words of the fullest. */
static sprax_status explain(sprax_solver *solver, sprax_rendering how, char **text)
{
    spx_text account = {0};
    if (!text) return spx_fail_null("text");
    SPX_TRY(spx_solver_catch_up(solver));
    render(solver, how, &account);
    SPX_TRY(spx_text_finish(&account, text));
    const spx_extent rows = solver->system.a->rows;
    if (!spx_extent_is_shared(rows)) return SPRAX_OK;
    const int64_t size = rows.comm->rank == spx_fullest_rank(rows) ? (int64_t)strlen(*text) + 1 : 0;
    spx_parcels words;
    SPX_TRY(spx_comm_gather(rows.comm, SPX_EVERY_RANK, 1, size, *text, &words));
    spx_free(*text);
    *text = words.items;
    spx_free(words.start);
    return SPRAX_OK;
}

sprax_status sprax_solver_explain(const sprax_solver *solver, sprax_rendering how, char **text)
{
    sprax_solver *caught_up = (sprax_solver *)solver; /* surveying changes no result */
    spx_solver_call call;
    if (text) *text = NULL;
    SPX_TRY(spx_solver_enter(caught_up, &call));
    const sprax_status status = spx_solver_leave(caught_up, &call, explain(caught_up, how, text));
    if (status != SPRAX_OK && text) {
        spx_free(*text);
        *text = NULL;
    }
    return status;
}
