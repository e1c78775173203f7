#include "solve/direct/direct.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/direct/factors.h"
#include "solve/preconditioner.h"

#include <float.h>

static sprax_status facts_of(const sprax_problem *problem, spx_system *facts)
{
    const sprax_csr *a = NULL;
    SPX_TRY(spx_matrix_need_csr(problem->a, "a factorisation", &a));
    *facts = (spx_system){*a, problem->hermitian, problem->symmetric, 16 * DBL_EPSILON, 0};
    return SPRAX_OK;
}

static sprax_status create_dense(const sprax_problem *problem, void **self)
{
    spx_system facts;
    SPX_TRY(facts_of(problem, &facts));
    spx_factors *f = NULL;
    spx_direct_cost cost;
    sprax_status status = spx_factors_create(&facts, &f);
    if (status == SPRAX_OK) status = spx_factors_analyse(f, &spx_dense_factoriser, &cost);
    if (status == SPRAX_OK) status = spx_factors_compute(f);
    if (status != SPRAX_OK) spx_factors_destroy(&f);
    *self = f;
    return status;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const spx_factors *f = self;
    return spx_frame_apply(&f->frame, f->method->solve, f->state, op, r, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const spx_factors *f = self;
    spx_format(line, size, "%s", f->report.how);
}

static void destroy(void *self)
{
    spx_factors *f = self;
    spx_factors_destroy(&f);
}

const sprax_preconditioner spx_dense = {"dense", true, false,    false,  create_dense,
                                        apply,   NULL, describe, destroy};
const sprax_preconditioner spx_direct = {"direct", true, false,    false,  create_dense,
                                         apply,    NULL, describe, destroy};

sprax_status spx_direct_create_within(const sprax_problem *problem, double most_operations,
                                      spx_direct_cost *cost, sprax_matrix **m)
{
    const double n = (double)sprax_matrix_rows(problem->a);
    *cost = (spx_direct_cost){n * n * n, 16 * n * n};
    *m = NULL;
    if (cost->operations > most_operations || n > 3000) return SPRAX_OK;
    return spx_preconditioner_create(&spx_direct, problem, m);
}

bool spx_direct_found_singular(const sprax_matrix *m)
{
    (void)m;
    return false;
}
