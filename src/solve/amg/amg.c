/* Algebraic multigrid as a preconditioner: one cycle, on levels of reduced precision. */
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "solve/amg/modes.h"
#include "solve/amg/positions.h"
#include "solve/amg/regrouping.h"
#include "solve/preconditioner.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    int block_size; /* 0 until the first set-up */
    bool by_field;  /* the caller lists one component of all nodes, then the next */
    spx_regrouping regrouping;
    sprax_vector *positions; /* of the nodes, where they were recovered from A */
    const char *modes_from;  /* in words */
    spx_hierarchy levels;
} multigrid;

static sprax_status build(const sprax_problem *problem, multigrid *m)
{
    sprax_problem hinted = *problem;
    spx_modes modes = {0};
    if (m->positions) hinted.coordinates = m->positions;
    const sprax_status status =
        spx_modes_create(&hinted, m->block_size, m->levels.type, &modes, &m->modes_from);
    if (m->positions) m->modes_from = "rigid-body modes recovered from the matrix";
    if (status == SPRAX_OK) return spx_hierarchy_build(problem, m->block_size, modes, &m->levels);
    spx_free(modes.value);
    return status;
}

static sprax_status set_up(const sprax_problem *problem, bool first, multigrid *m)
{
    spx_hierarchy *h = &m->levels;
    bool too_coarse = false;
    h->hermitian = problem->hermitian;
    h->symmetric = problem->symmetric;
    SPX_TRY(spx_hierarchy_choose_precision(problem, h));
    if (first && !problem->coordinates && !problem->near_null_space &&
        !spx_option_is(problem->options, SPX_OPTION_AMG_ROTATIONS, "off"))
        SPX_TRY(spx_recover_positions(problem, m->block_size, h->scale, &m->positions));
    SPX_TRY(build(problem, m));
    SPX_TRY(spx_hierarchy_check_precision(problem->options, h, &too_coarse));
    if (!too_coarse) return SPRAX_OK;
    h->type = spx_type_with_precision(h->type, SPRAX_DOUBLE);
    return build(problem, m);
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    multigrid *m = self;
    const bool first = m->block_size == 0;
    sprax_problem whole;
    if (first) SPX_TRY(spx_block_size_of(problem, &m->block_size, &m->by_field));
    spx_regrouping_free(&m->regrouping);
    SPX_TRY(spx_regrouping_create(problem, m->block_size, m->by_field, &m->regrouping, &whole));
    return set_up(&whole, first, m);
}

static void destroy(void *self)
{
    multigrid *m = self;
    spx_hierarchy_clear(&m->levels);
    sprax_vector_destroy(&m->positions);
    spx_regrouping_free(&m->regrouping);
    spx_free(m);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    if (problem->a->rows.global != problem->a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "amg needs a square matrix");
    multigrid *m = *self = spx_alloc_zeroed(1, sizeof *m);
    return m ? refresh(m, problem) : SPRAX_ERROR_MEMORY;
}

/* The cycle's own symmetry gives one of the transpose and the adjoint, and conjugation the other.
 */
static sprax_status cycle(spx_hierarchy *h, sprax_transpose op, const sprax_vector *r,
                          sprax_vector *z)
{
    const bool transposed = op != SPRAX_NO_TRANSPOSE && !h->hermitian && !h->symmetric;
    if (!sprax_type_is_complex(r->type) || op != (h->hermitian ? SPRAX_TRANSPOSE : SPRAX_ADJOINT))
        return spx_cycle(h, transposed, r, z);
    SPX_TRY(spx_vector_conjugate(r, z));
    SPX_TRY(spx_cycle(h, transposed, z, z));
    return spx_vector_conjugate(z, z);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    multigrid *m = self;
    const spx_regrouping *g = &m->regrouping;
    if (!g->a) return cycle(&m->levels, op, r, z);
    SPX_TRY(spx_regrouping_enter(g, r));
    SPX_TRY(cycle(&m->levels, op, g->work, g->work));
    return spx_regrouping_leave(g, z);
}

/* Such as " 2100 (sell on 4 ranks)", where the format is this rank's. */
static int describe_level(const sprax_matrix *a, char *line, size_t size)
{
    if (!a->shared)
        return spx_format(line, size, " %" PRId64 " (%s)", a->rows.global, sprax_matrix_format(a));
    const int ranks = spx_distribution_active_ranks(a->rows.map);
    return spx_format(line, size, " %" PRId64 " (%s on %d rank%s)", a->rows.global,
                      sprax_matrix_format(a), ranks, ranks == 1 ? "" : "s");
}

static void describe(const void *self, char *line, size_t size)
{
    const multigrid *m = self;
    const spx_hierarchy *h = &m->levels;
    double entries = 0;
    int used = spx_format(line, size, "%d level%s of %s for %s:", h->count,
                          h->count == 1 ? "" : "s", sprax_type_name(h->type), m->modes_from);
    for (const spx_level *level = h->level; level < h->level + h->count; level++) {
        entries += (double)level->a->entry_count;
        if ((size_t)used < size) used += describe_level(level->a, line + used, size - (size_t)used);
    }
    const sprax_preconditioner *last = NULL;
    spx_preconditioner_self(h->coarsest.solver, &last);
    if ((size_t)used < size)
        spx_format(line + used, size - (size_t)used, " rows; operator complexity %.2f%s%s%s",
                   entries / fmax(1, (double)h->level->a->entry_count),
                   m->by_field ? "; unknowns regrouped from fields into nodes" : "",
                   last ? "; last level by " : "", last ? last->name : "");
}

const sprax_preconditioner spx_amg = {.name = "amg",
                                      .on_device = true,
                                      .across_ranks = true,
                                      .create = create,
                                      .apply = apply,
                                      .refresh = refresh,
                                      .describe = describe,
                                      .destroy = destroy};
