/* The preconditioners that factorise A as it stands: incomplete LU and Cholesky (Meijerink and van
 * der Vorst 1977), and the sweeps of SOR and SSOR (Young 1971), which eliminate nothing:
 *
 *     sor    M = D / omega + L
 *     ssor   M = (D / omega + L) (D / omega)^-1 (D / omega + U) / (2 - omega) */
#include "base/options.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "solve/incomplete/triangles.h"
#include "solve/preconditioner.h"

static sprax_status create(const char *name, const sprax_problem *problem, spx_fill_rule rule,
                           void **self)
{
    const int64_t past_the_cache = 200000; /* entries */
    const sprax_csr *a = spx_matrix_csr(problem->a);
    if (a->rows != a->cols) return sprax_fail(SPRAX_ERROR_INPUT, "%s needs a square matrix", name);
    if (rule.kind >= SPX_ZERO_FILL &&
        spx_option_is(problem->options, SPX_OPTION_FACTOR_PRECISION, "auto"))
        rule.narrow = spx_csr_entries(a) > past_the_cache;
    rule.names = problem->order;
    spx_triangles *m = NULL;
    const sprax_status status = spx_triangles_create(a, &rule, &m);
    *self = m;
    return status == SPRAX_ERROR_NUMERIC ? spx_fail_within(status, "%s", name) : status;
}

static sprax_status create_ilu(const sprax_problem *problem, void **self)
{
    return create("ilu", problem, spx_fill_rule_of(problem->options, 0), self);
}

static sprax_status create_ic(const sprax_problem *problem, void **self)
{
    if (!problem->hermitian && !problem->symmetric)
        return sprax_fail(SPRAX_ERROR_NUMERIC, "ic needs a symmetric or Hermitian matrix: try ilu");
    spx_fill_rule rule = spx_fill_rule_of(problem->options, 0);
    rule.symmetric = true;
    rule.hermitian = problem->hermitian || !sprax_type_is_complex(problem->a->type);
    return create("ic", problem, rule, self);
}

static spx_fill_rule sweep_rule(const sprax_problem *problem, spx_fill_kind kind)
{
    spx_fill_rule rule = spx_fill_rule_of(problem->options, 0);
    rule.kind = kind;
    rule.omega = spx_option_number(problem->options, SPX_OPTION_OMEGA);
    return rule;
}

static sprax_status create_sor(const sprax_problem *problem, void **self)
{
    return create("sor", problem, sweep_rule(problem, SPX_SWEEP_FORWARD), self);
}

static sprax_status create_ssor(const sprax_problem *problem, void **self)
{
    const spx_fill_rule rule = sweep_rule(problem, SPX_SWEEP_BOTH);
    if (rule.omega >= 2) return sprax_fail(SPRAX_ERROR_INPUT, "ssor needs an omega below 2");
    SPX_TRY(create("ssor", problem, rule, self));
    const spx_triangles *m = *self;
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, m->type);
    vector->assign(m->n, 2 - rule.omega, m->type, m->inverse, m->inverse);
    return SPRAX_OK;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    spx_accesses open = {0};
    void *to = spx_open(&open, z, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, r, SPRAX_READ);
    if (open.status == SPRAX_OK) spx_triangles_solve(self, op, from, to);
    return spx_close(&open);
}

static void describe(const void *self, char *line, size_t size)
{
    spx_triangles_describe(self, line, size);
}

static void destroy(void *self)
{
    spx_triangles *m = self;
    spx_triangles_destroy(&m);
}

#define SHARED .apply = apply, .describe = describe, .destroy = destroy
const sprax_preconditioner spx_ilu = {
    .name = "ilu", .one_sided = true, .create = create_ilu, SHARED};
const sprax_preconditioner spx_ic = {.name = "ic", .create = create_ic, SHARED};
const sprax_preconditioner spx_sor = {
    .name = "sor", .one_sided = true, .create = create_sor, SHARED};
const sprax_preconditioner spx_ssor = {.name = "ssor", .create = create_ssor, SHARED};
