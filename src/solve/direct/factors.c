#include "solve/direct/factors.h"

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "linalg/vector.h"

void spx_conjugate_in_place(sprax_type type, int64_t n, void *x)
{
    const spx_vector_kernels *kernels = spx_kernels(&spx_vector_group, type);
    if (sprax_type_is_complex(type)) kernels->conjugate(n, x, x);
}

sprax_status spx_factors_create(const spx_system *facts, spx_factors **f)
{
    *f = spx_alloc_zeroed(1, sizeof **f);
    if (!*f) return SPRAX_ERROR_MEMORY;
    const sprax_status status = spx_factors_reload(*f, facts);
    if (status != SPRAX_OK) spx_factors_destroy(f);
    return status;
}

static void drop_state(spx_factors *f)
{
    if (f->state) f->method->destroy(f->state);
    f->state = NULL;
}

void spx_factors_destroy(spx_factors **f)
{
    if (!*f) return;
    drop_state(*f);
    spx_frame_free(&(*f)->frame);
    spx_csr_free(&(*f)->system.a);
    spx_free(*f);
    *f = NULL;
}

sprax_status spx_factors_reload(spx_factors *f, const spx_system *facts)
{
    spx_frame_free(&f->frame);
    spx_csr_free(&f->system.a);
    f->system = *facts;
    return spx_frame_create(&facts->a, facts->hermitian || facts->symmetric, &f->frame,
                            &f->system.a);
}

sprax_status spx_factors_analyse(spx_factors *f, const spx_factoriser *method,
                                 spx_direct_cost *cost)
{
    drop_state(f);
    f->method = method;
    return method->analyse(&f->system, &f->state, cost);
}

sprax_status spx_factors_compute(spx_factors *f)
{
    SPX_TRY(f->method->factorise(f->state, &f->system, &f->report));
    /* Where a rectangular matrix lacks rank, scaling either side changes its pseudo-inverse. */
    if (!f->report.singular || !spx_frame_flatten(&f->frame, &f->system.a)) return SPRAX_OK;
    return f->method->factorise(f->state, &f->system, &f->report);
}

sprax_status spx_factors_solve(const spx_factors *f, sprax_transpose op, const void *b, void *x)
{
    return spx_frame_solve(&f->frame, f->method->solve, f->state, op, b, x);
}

static sprax_status solve_together(const spx_factors *f, sprax_transpose op, int64_t count,
                                   const void *b, void *x)
{
    const spx_frame *frame = &f->frame;
    const int64_t n = frame->row.count;
    const bool in_place = frame->type == frame->inner;
    void *block = in_place ? x : spx_alloc(count * n, sprax_type_size(frame->inner));
    long double *unit = spx_alloc(count, sizeof *unit);
    sprax_status status = block && unit ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    for (int64_t c = 0; c < count && status == SPRAX_OK; c++)
        unit[c] = spx_frame_enter(frame, op, spx_element(frame->type, b, c * n),
                                  spx_element(frame->inner, block, c * n));
    if (status == SPRAX_OK)
        status = f->method->solve_columns(f->state, op != SPRAX_NO_TRANSPOSE, count, block);
    for (int64_t c = 0; c < count && status == SPRAX_OK; c++)
        spx_frame_leave(frame, op, unit[c], spx_element(frame->inner, block, c * n),
                        spx_element(frame->type, x, c * n));
    if (!in_place) spx_free(block);
    spx_free(unit);
    return status;
}

sprax_status spx_factors_apply(const spx_factors *f, sprax_transpose op, const sprax_vector *b,
                               sprax_vector *x)
{
    const int64_t worth_a_block = 3; /* columns */
    spx_accesses open = {0};
    void *to = spx_open(&open, x, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, b, SPRAX_READ);
    if (open.status == SPRAX_OK && b->columns >= worth_a_block && f->method->solve_columns) {
        open.status = solve_together(f, op, b->columns, from, to);
        return spx_close(&open);
    }
    for (int64_t c = 0; c < b->columns && open.status == SPRAX_OK; c++)
        open.status = spx_factors_solve(f, op, spx_element(b->type, from, c * b->rows.local),
                                        spx_element(x->type, to, c * x->rows.local));
    return spx_close(&open);
}
