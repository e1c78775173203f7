/* Steps with the matrix and the preconditioner, as the method sees them: transposed as the run
 * asks, and scaled to a safe size. */
#include "base/status.h"
#include "solve/engine/engine.h"

#include <float.h>
#include <math.h>

/* op(B) for B = run_op(A). With one transpose and one adjoint that is conj(A). */
typedef struct {
    sprax_transpose op;
    bool conjugated;
} composition;

static composition compose(const sprax_iteration *it, sprax_transpose op)
{
    if (op == SPRAX_NO_TRANSPOSE) return (composition){it->run.op, false};
    if (it->run.op == SPRAX_NO_TRANSPOSE) return (composition){op, false};
    return (composition){SPRAX_NO_TRANSPOSE,
                         op != it->run.op && sprax_type_is_complex(it->a->type)};
}

/* y = alpha conj(A) x + beta y, as conj(conj(alpha) A conj(x) + conj(beta) conj(y)). */
static sprax_status apply_conjugated(sprax_iteration *it, const sprax_matrix *a,
                                     const spx_step *step)
{
    sprax_vector **input = &it->conjugated[step->x->rows.global == it->a->cols.global];
    if (!*input) SPX_TRY(spx_vector_like(step->x, input));
    SPX_TRY(spx_vector_conjugate(step->x, *input));
    if (step->y) SPX_TRY(spx_vector_conjugate(step->z, step->z));
    SPX_TRY(sprax_matrix_apply(a, SPRAX_NO_TRANSPOSE, __builtin_conjl(step->alpha), *input,
                               __builtin_conjl(step->beta), step->z));
    return spx_vector_conjugate(step->z, step->z);
}

static void multiply(sprax_iteration *it, const sprax_matrix *a, composition how,
                     const spx_step *step)
{
    spx_engine_release(it, step->z);
    spx_engine_flush(it);
    if (spx_engine_halted(it)) return;
    if (how.conjugated) {
        it->status = apply_conjugated(it, a, step);
    } else if (a->free_form.apply && step->alpha == 1 && !step->y) {
        /* An operator writes all of its result before anything could be fused with it. */
        it->status = sprax_matrix_apply(a, how.op, 1, step->x, 0, step->z);
    } else {
        it->pass.a = a;
        it->pass.op = how.op;
        spx_engine_queue(it, step);
    }
}

/* Given the iteration's first product y of x, brings y to about the size of x if a fourth power
 * of their ratio could leave the type's range. Returns the factor. */
static long double rescale(sprax_iteration *it, const sprax_vector *x, sprax_vector *y)
{
    const int safe = (sprax_type_real(x->type) == SPRAX_FLOAT ? FLT_MAX_EXP : DBL_MAX_EXP) / 8;
    long double before = 0, after = 0;
    spx_engine_flush(it);
    if (it->status == SPRAX_OK) it->status = sprax_vector_norm(x, SPRAX_NORM_MAX, &before);
    if (it->status == SPRAX_OK) it->status = sprax_vector_norm(y, SPRAX_NORM_MAX, &after);
    if (!isnormal(before) || !isnormal(after)) return 1;
    const int exponent = ilogbl(before) - ilogbl(after);
    if (exponent >= -safe && exponent <= safe) return 1;
    const long double factor = ldexpl(1, exponent);
    sprax_step_combine(it, sprax_known(factor), y, sprax_known(0), NULL, y);
    return factor;
}

static bool fits(sprax_iteration *it, const sprax_matrix *a, sprax_transpose op,
                 const sprax_vector *x, const sprax_vector *y)
{
    if (!spx_engine_check(it, x, x) || !spx_engine_check(it, y, y)) return false;
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    if (x != y && x->rows.global == (plain ? a->cols : a->rows).global &&
        y->rows.global == (plain ? a->rows : a->cols).global)
        return true;
    it->status = sprax_fail(SPRAX_ERROR_INPUT, "method '%s' needs distinct vectors that fit the %s",
                            it->method->name, a == it->a ? "matrix" : "preconditioner");
    return false;
}

void sprax_step_apply(sprax_iteration *it, sprax_transpose op, sprax_number alpha,
                      const sprax_vector *x, sprax_number beta, sprax_vector *y)
{
    const composition how = compose(it, op);
    spx_step step = {.kind = SPX_STEP_PRODUCT, .x = x, .z = y};
    if (it->scale != 0) alpha.factor *= it->scale;
    step.alpha = spx_engine_coefficient(it, alpha);
    step.beta = spx_engine_coefficient(it, beta);
    step.y = step.beta != 0 ? y : NULL;
    if (!fits(it, it->a, how.op, x, y)) return;
    multiply(it, it->a, how, &step);
    if (it->scale == 0) it->scale = step.y ? 1 : rescale(it, x, y);
}

void sprax_step_multiply(sprax_iteration *it, const sprax_vector *x, sprax_vector *y)
{
    sprax_step_apply(it, SPRAX_NO_TRANSPOSE, sprax_known(1), x, sprax_known(0), y);
}

const sprax_vector *sprax_step_precondition(sprax_iteration *it, sprax_transpose op,
                                            const sprax_vector *r, sprax_vector *space)
{
    if (!it->m) return r;
    const composition how = compose(it, op);
    if (!fits(it, it->m, how.op, r, space)) return space;
    const long double alpha = it->scale != 0 ? 1 / it->scale : 1;
    multiply(it, it->m, how,
             &(spx_step){.kind = SPX_STEP_PRODUCT, .x = r, .z = space, .alpha = alpha});
    if (it->scale == 0) it->scale = 1 / rescale(it, r, space);
    return space;
}

void sprax_step_residual(sprax_iteration *it, sprax_vector *r)
{
    if (!spx_engine_check(it, it->b, r)) return;
    spx_engine_settle(it);
    const spx_step step = {
        .kind = SPX_STEP_PRODUCT, .x = it->x, .y = it->b, .z = r, .alpha = -1, .beta = 1};
    multiply(it, it->a, compose(it, SPRAX_NO_TRANSPOSE), &step);
}
