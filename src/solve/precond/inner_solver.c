/* Any solver as a preconditioner: a rough solve under the options with the prefix "inner.". */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/preconditioner.h"

typedef struct {
    sprax_solver *solver;
    sprax_result last;
    int64_t solves, iterations;
} inner_solver;

static sprax_status set_default(sprax_options *options, spx_option id, const char *value)
{
    if (spx_option_is_set(options, id)) return SPRAX_OK;
    return sprax_options_set(options, sprax_option_at(id)->name, value);
}

static sprax_status follow(inner_solver *inner, const sprax_problem *problem)
{
    if (problem->near_null_space)
        SPX_TRY(
            sprax_solver_set_hint(inner->solver, SPRAX_NEAR_NULL_SPACE, problem->near_null_space));
    if (problem->coordinates)
        SPX_TRY(sprax_solver_set_hint(inner->solver, SPRAX_COORDINATES, problem->coordinates));
    return sprax_solver_set_up(inner->solver);
}

static sprax_status build(const sprax_problem *problem, sprax_options *options, inner_solver *inner)
{
    SPX_TRY(set_default(options, SPX_OPTION_RTOL, "0.1"));
    SPX_TRY(set_default(options, SPX_OPTION_MAX_ITERATIONS, "20"));
    SPX_TRY(set_default(options, SPX_OPTION_DIRECT,
                        spx_option_text(problem->options, SPX_OPTION_DIRECT)));
    SPX_TRY(sprax_solver_create(problem->a, options, &inner->solver));
    return follow(inner, problem);
}

static void destroy(void *self)
{
    inner_solver *inner = self;
    sprax_solver_destroy(&inner->solver);
    spx_free(inner);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    inner_solver *inner = *self = spx_alloc_zeroed(1, sizeof *inner);
    if (!inner) return SPRAX_ERROR_MEMORY;
    sprax_options *options = NULL;
    sprax_status status = spx_options_inner(problem->options, &options);
    if (status == SPRAX_OK) status = build(problem, options, inner);
    sprax_options_destroy(&options);
    return status == SPRAX_OK ? status : spx_fail_within(status, "the inner solver");
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    inner_solver *inner = self;
    SPX_TRY(sprax_solver_update(inner->solver, problem->a));
    return follow(inner, problem);
}

/* An inner solve that falls short still gives its best x, which is all that is asked of it. */
static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    inner_solver *inner = self;
    SPX_TRY(sprax_solver_solve(inner->solver, r, &(sprax_request){.op = op}, z, &inner->last));
    inner->solves++;
    inner->iterations += inner->last.iterations;
    return SPRAX_OK;
}

static void describe(const void *self, char *line, size_t size)
{
    const inner_solver *inner = self;
    if (inner->solves > 0)
        spx_format(line, size, "%s with %s, %.1f iterations a solve", inner->last.method,
                   inner->last.preconditioner, (double)inner->iterations / (double)inner->solves);
}

const sprax_preconditioner spx_inner_solver = {.name = "solver",
                                               .varies = true,
                                               .matrix_free = true,
                                               .on_device = true,
                                               .create = create,
                                               .apply = apply,
                                               .refresh = refresh,
                                               .describe = describe,
                                               .destroy = destroy};
