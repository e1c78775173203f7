/* Threshold ILU for hard matrices (Benzi, Haws and Tuma 2000): large entries are matched onto the
 * diagonal and scaled to 1, the result is ordered by minimum degree, and ILUT factorises that.
 * Factors that turn out unstable (Chow and Saad 1997) are made again with a shifted diagonal.
 *
 * Where the pattern is symmetric and the diagonal has gaps, moving rows multiplies the fill, as
 * pivoting would. There the diagonal is shifted from the start instead: by far more than what is
 * dropped, so that singular matrices are served too. */
#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/frame.h"
#include "solve/direct/matching.h"
#include "solve/direct/order/elimination.h"
#include "solve/incomplete/triangles.h"
#include "solve/preconditioner.h"

#include <math.h>

typedef struct {
    spx_frame frame;
    spx_triangles *m;
} ilut;

static void destroy(void *self)
{
    ilut *f = self;
    spx_frame_free(&f->frame);
    spx_triangles_destroy(&f->m);
    spx_free(f);
}

static sprax_status order_columns(const sprax_csr *b, const int32_t *matched, int32_t **order)
{
    spx_fill_graph graph;
    spx_elimination plan = {0};
    sprax_status status = spx_fill_graph_create(b, matched, &graph);
    if (status == SPRAX_OK) status = spx_elimination_plan(&graph, 0, 0, &plan);
    *order = plan.order;
    plan.order = NULL;
    spx_elimination_free(&plan);
    spx_fill_graph_free(&graph);
    return status;
}

/* Sets the frame's orders, and rescales and permutes B to suit. NULL asks for no matching. */
static sprax_status arrange(spx_frame *frame, sprax_csr *b, int32_t *matched)
{
    if (matched) {
        SPX_TRY(spx_match_rows(b, matched, frame->in, frame->out));
        spx_frame_rescale(frame, frame->in, frame->out, b);
    }
    SPX_TRY(order_columns(b, matched, &frame->col.order));
    frame->row.order = spx_duplicate(frame->col.order, b->rows, sizeof *frame->row.order);
    if (!frame->row.order) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; matched && k < b->rows; k++)
        frame->row.order[k] = matched[frame->col.order[k]];
    sprax_csr ordered;
    SPX_TRY(spx_csr_permute(b, frame->row.order, frame->col.order, &ordered));
    spx_csr_free(b);
    *b = ordered;
    return SPRAX_OK;
}

/* Stable factors take B x back to something not far larger than x, however ill-conditioned B is. */
static bool is_stable(const ilut *f, const sprax_csr *b)
{
    const double most_growth = 1e7;
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, b->type);
    spx_frame_probe(&f->frame, b);
    spx_triangles_solve(f->m, SPRAX_NO_TRANSPOSE, f->frame.in, f->frame.out);
    return vector->largest(b->rows, f->frame.out) < most_growth;
}

static sprax_status factorise(ilut *f, const sprax_csr *b, spx_fill_rule rule)
{
    const double growth = 30, last_shift = 5;
    rule.names = f->frame.row.order;
    for (;;) {
        SPX_TRY(spx_triangles_create(b, &rule, &f->m));
        if (is_stable(f, b)) return SPRAX_OK;
        if (f->m->shift > last_shift)
            return sprax_fail(SPRAX_ERROR_NUMERIC,
                              "the factors are unstable: lower drop_tolerance, or raise max_fill");
        rule.shift = fmax(rule.least_shift, growth * f->m->shift);
        spx_triangles_destroy(&f->m);
    }
}

static sprax_status build(const sprax_problem *problem, ilut *f, sprax_csr *b)
{
    const double usual_tolerance = 1e-4, rounding = 1e-12;
    spx_fill_rule rule = spx_fill_rule_of(problem->options, usual_tolerance);
    rule.least_shift = pow(fmax(rule.tolerance, rounding), 0.625);
    SPX_TRY(spx_frame_create(spx_matrix_csr(problem->a), problem->hermitian || problem->symmetric,
                             &f->frame, b));
    spx_diagonal_state diagonal;
    SPX_TRY(spx_inspect_diagonal(b, &diagonal));
    int32_t *matched = NULL;
    if (diagonal == SPX_GAPS_IN_SYMMETRIC_PATTERN || diagonal == SPX_HOLLOW)
        rule.shift = rule.least_shift;
    else if (!(matched = spx_alloc(b->rows, sizeof *matched)))
        return SPRAX_ERROR_MEMORY;
    const sprax_status status = arrange(&f->frame, b, matched);
    spx_free(matched);
    return status == SPRAX_OK ? factorise(f, b, rule) : status;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    if (sprax_matrix_rows(problem->a) != sprax_matrix_cols(problem->a))
        return sprax_fail(SPRAX_ERROR_INPUT, "ilut needs a square matrix");
    sprax_csr b = {0};
    ilut *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    const sprax_status status = build(problem, f, &b);
    spx_csr_free(&b);
    return status == SPRAX_ERROR_NUMERIC ? spx_fail_within(status, "ilut") : status;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    spx_triangles_solve(self, adjoint ? SPRAX_ADJOINT : SPRAX_NO_TRANSPOSE, b, x);
    return SPRAX_OK;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const ilut *f = self;
    spx_accesses open = {0};
    void *to = spx_open(&open, z, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, r, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_frame_solve(&f->frame, solve, f->m, op, from, to);
    return spx_close(&open);
}

static void describe(const void *self, char *line, size_t size)
{
    spx_triangles_describe(((const ilut *)self)->m, line, size);
}

const sprax_preconditioner spx_ilut = {.name = "ilut",
                                       .one_sided = true,
                                       .create = create,
                                       .apply = apply,
                                       .describe = describe,
                                       .destroy = destroy};
