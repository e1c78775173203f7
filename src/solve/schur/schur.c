/* The block triangular preconditioner of Murphy, Golub and Wathen (2000) for saddle points, with
 * one multigrid cycle for the main block. parts.h gives the formula and build.c the choices. */
#include "solve/schur/schur.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/preconditioner.h"
#include "solve/schur/parts.h"

#include <inttypes.h>

/* How far A may move, against its diagonal, under the multigrid made for an earlier matrix. */
static const double most_drift = 0.05;

static void destroy(void *self)
{
    spx_schur_free(self);
    spx_free(self);
}

static sprax_status create_after(const sprax_problem *problem, void *earlier, void **self)
{
    spx_schur_parts *parts = *self = spx_alloc(1, sizeof *parts);
    return parts ? spx_schur_build(problem, earlier ? &((const spx_schur_parts *)earlier)->a : NULL,
                                   most_drift, parts)
                 : SPRAX_ERROR_MEMORY;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    return create_after(problem, NULL, self);
}

/* A refresh is asked for when the old one has grown slow, so only an unchanged A is kept. */
static sprax_status refresh(void *self, const sprax_problem *problem)
{
    spx_schur_parts *parts = self, old = *parts;
    const double rounding = 100 * spx_type_epsilon(problem->a->type);
    const sprax_status status = spx_schur_build(problem, &old.a, rounding, parts);
    spx_schur_free(&old);
    return status;
}

/* p = op(S^-1) r */
static sprax_status solve_constraints(const spx_schur_parts *s, sprax_transpose op,
                                      const sprax_vector *r, sprax_vector *p)
{
    const bool conjugated = op == SPRAX_ADJOINT && sprax_type_is_complex(r->type);
    if (conjugated) SPX_TRY(spx_vector_conjugate(s->scaling, p));
    SPX_TRY(sprax_vector_multiply(conjugated ? p : s->scaling, r, p));
    if (!s->field_inverse) return SPRAX_OK;
    const sprax_vector r_field = spx_vector_part(r, 0, s->field);
    sprax_vector p_field = spx_vector_part(p, 0, s->field);
    return sprax_matrix_apply(s->field_inverse, op, s->a.theta, &r_field, 1, &p_field);
}

static sprax_status solve_ordered(const spx_schur_parts *s, sprax_transpose op,
                                  const sprax_vector *r, sprax_vector *z)
{
    const int64_t n = s->main.local;
    const sprax_vector r_u = spx_vector_part(r, 0, s->main),
                       r_p = spx_vector_part(r, n, s->constraints);
    sprax_vector u = spx_vector_part(z, 0, s->main), p = spx_vector_part(z, n, s->constraints);
    if (op == SPRAX_NO_TRANSPOSE) {
        sprax_vector rest = spx_vector_part(s->work, 0, s->main);
        SPX_TRY(solve_constraints(s, op, &r_p, &p));
        SPX_TRY(spx_matrix_residual(s->g, op, &p, &r_u, &rest, NULL));
        return sprax_matrix_multiply(s->a.inverse, &rest, &u);
    }
    sprax_vector rest = spx_vector_part(s->work, n, s->constraints);
    SPX_TRY(sprax_matrix_apply(s->a.inverse, op, 1, &r_u, 0, &u));
    SPX_TRY(spx_matrix_residual(s->g, op, &u, &r_p, &rest, NULL));
    return solve_constraints(s, op, &rest, &p);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const spx_schur_parts *s = self;
    if (!s->order) return solve_ordered(s, op, r, z);
    SPX_TRY(spx_vector_gather(s->order, r, s->in));
    SPX_TRY(solve_ordered(s, op, s->in, s->out));
    return spx_vector_scatter(s->order, s->out, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const spx_schur_parts *s = self;
    const char *field = s->field_inverse ? "as a field" : "by a diagonal";
    char main[256];
    spx_preconditioner_describe(s->a.inverse, main, sizeof main);
    spx_format(line, size, "%" PRId64 " constraints %s; main block of %" PRId64 " %s: %s",
               s->constraints.global, s->augmented ? "as springs" : field, s->main.global,
               s->a.served > 1 ? "kept" : "built", main);
}

const sprax_preconditioner spx_schur = {.name = "schur",
                                        .varies = true, /* its blocks may have inner solvers */
                                        .one_sided = true,
                                        .across_ranks = true,
                                        .create_after = create_after,
                                        .create = create,
                                        .apply = apply,
                                        .refresh = refresh,
                                        .describe = describe,
                                        .destroy = destroy};
