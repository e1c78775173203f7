/* Making the triangles. A small pivot starts the work again with a larger shift of the diagonal
 * (Manteuffel 1980). */
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/csr.h"
#include "solve/incomplete/seam.h"
#include "solve/incomplete/triangle_kernels.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    spx_factoring shared;
    spx_fill_rule rule;
    const spx_triangle_kernels *kernels;
    spx_row_maker *makers; /* by segment */
    spx_rows_outcome outcome[SPX_MAX_THREADS + 1];
    int64_t entries[SPX_MAX_THREADS + 1]; /* of A */
    atomic_bool interrupted;
} job;

static size_t entry_size(const spx_triangles *m)
{
    return sprax_type_size(m->narrow ? spx_type_with_precision(m->type, SPRAX_FLOAT) : m->type);
}

static bool reserve_triangle(const job *j, spx_triangle *t)
{
    const spx_triangles *m = j->shared.m;
    int64_t room = 0;
    for (int segment = 0; segment <= m->parts; segment++) {
        t->begin[segment] = room;
        if (segment == m->parts && m->parts > 1 && j->rule.kind == SPX_SOME_FILL) room *= 2;
        room += (int64_t)ceil(j->rule.max_fill * (double)j->entries[segment]);
    }
    t->end[m->parts] = room;
    spx_free(t->col);
    spx_free(t->value);
    t->col = spx_alloc(room, sizeof *t->col);
    t->value = spx_alloc(room, entry_size(m));
    return t->col && t->value;
}

/* Either triangle may take all of a segment's room, and the seam, whose rows fill most, all that
 * the parts left. What is not taken is never touched. */
static sprax_status reserve(job *j)
{
    spx_triangles *m = j->shared.m;
    if (!reserve_triangle(j, &m->lower) || !reserve_triangle(j, &m->upper))
        return SPRAX_ERROR_MEMORY;
    if (j->rule.kind != SPX_SOME_FILL || j->rule.level < 0 || j->shared.upper_level)
        return SPRAX_OK;
    j->shared.upper_level = spx_alloc(m->upper.end[m->parts], 1);
    return j->shared.upper_level ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* The seam comes after the parts, and borrows the first one's work arrays. */
static sprax_status equip(job *j)
{
    const spx_triangles *m = j->shared.m;
    const sprax_csr *a = j->shared.a;
    for (int segment = 0; segment <= m->parts; segment++)
        for (int32_t step = m->first_step[segment]; step < m->first_step[segment + 1]; step++)
            j->entries[segment] += a->start[m->row[step] + 1] - a->start[m->row[step]];
    j->makers = spx_alloc_zeroed(m->parts + 1, sizeof *j->makers);
    if (!j->makers) return SPRAX_ERROR_MEMORY;
    const int64_t tracked = j->rule.kind == SPX_SOME_FILL ? m->n : 0;
    for (spx_row_maker *maker = j->makers; maker < j->makers + m->parts; maker++) {
        maker->w = spx_alloc_zeroed(m->n, sprax_type_size(m->type));
        maker->level = spx_alloc_zeroed(tracked, sizeof *maker->level);
        maker->heap = spx_alloc(2 * tracked, sizeof *maker->heap);
        if (!maker->w || !maker->level || !maker->heap) return SPRAX_ERROR_MEMORY;
        maker->list = maker->heap + tracked;
    }
    j->makers[m->parts] = j->makers[0];
    return reserve(j);
}

static void make_segment(void *data, spx_part part)
{
    enum { POLLED_EVERY = 128 };
    const double work_an_entry = 300; /* of the room */
    job *j = data;
    spx_triangles *m = j->shared.m;
    const int segment = part.index;
    const int32_t end = m->first_step[segment + 1];
    spx_row_maker *maker = &j->makers[segment];
    maker->segment = segment;
    maker->lower_end = m->lower.begin[segment];
    maker->upper_end = m->upper.begin[segment];
    maker->spare_entries = 0;
    for (int done = 0; segment == m->parts && done < segment; done++)
        maker->spare_entries += j->makers[done].spare_entries;
    maker->spare_work =
        1e8 + work_an_entry * j->rule.max_fill * (double)spx_csr_entries(j->shared.a);
    maker->tolerance = j->rule.tolerance;
    j->outcome[segment] = SPX_ROWS_DONE;
    for (int32_t step = m->first_step[segment];
         step < end && !j->interrupted && j->outcome[segment] == SPX_ROWS_DONE;
         step += POLLED_EVERY) {
        j->outcome[segment] = j->kernels->make_rows(&j->shared, maker, step,
                                                    (int32_t)spx_min(step + POLLED_EVERY, end));
        if (spx_poll_interrupt() != SPRAX_OK) j->interrupted = true;
    }
    m->lower.end[segment] = maker->lower_end;
    m->upper.end[segment] = maker->upper_end;
}

/* The first segment that failed, or else the seam. */
static int attempt(job *j)
{
    const spx_triangles *m = j->shared.m;
    spx_parallel_for(m->parts, m->parts, make_segment, j);
    for (int segment = 0; segment < m->parts; segment++)
        if (j->outcome[segment] != SPX_ROWS_DONE) return segment;
    make_segment(j, (spx_part){.index = m->parts});
    return m->parts;
}

static sprax_status refuse(const job *j, int segment)
{
    const int32_t row = j->makers[segment].row;
    const char *cause = "has a pivot that is zero or too small";
    if (j->outcome[segment] == SPX_ROWS_OVERFLOW) cause = "overflows";
    if (j->outcome[segment] == SPX_ROWS_TOO_DEAR)
        cause = "takes too much work: raise drop_tolerance, or lower fill_level";
    return sprax_fail(SPRAX_ERROR_NUMERIC, "row %d of the triangular factors %s",
                      j->rule.names ? j->rule.names[row] : row, cause);
}

static sprax_status make_with_shifts(job *j)
{
    const double growth = 4, last_shift = 100;
    spx_triangles *m = j->shared.m;
    for (;;) {
        const int segment = attempt(j);
        const spx_rows_outcome outcome = j->outcome[segment];
        if (j->interrupted) return SPRAX_ERROR_INTERRUPTED;
        if (outcome == SPX_ROWS_DONE) return SPRAX_OK;
        if (outcome == SPX_ROWS_OVERFLOW && m->narrow) {
            m->narrow = false;
            SPX_TRY(reserve(j));
        } else if (outcome == SPX_ROWS_TOO_DEAR || j->rule.kind < SPX_ZERO_FILL ||
                   m->shift > last_shift) {
            return refuse(j, segment);
        } else {
            m->shift = fmax(j->rule.least_shift, growth * m->shift);
        }
    }
}

/* Dropping by size is not symmetric, so L is replaced by U's mirror image. That fits L's arrays,
 * once its segments are laid end to end. */
static void mirror_upper(const job *j)
{
    spx_triangles *m = j->shared.m;
    int64_t *next = j->shared.upper_at, at = 0;
    memset(m->lower.length, 0, (size_t)m->n * sizeof *m->lower.length);
    for (int segment = 0; segment <= m->parts; segment++)
        for (int64_t k = m->upper.begin[segment]; k < m->upper.end[segment]; k++)
            m->lower.length[j->shared.step_of[m->upper.col[k]]]++;
    for (int segment = 0; segment <= m->parts; segment++) {
        m->lower.begin[segment] = at;
        for (int32_t step = m->first_step[segment]; step < m->first_step[segment + 1]; step++) {
            next[m->row[step]] = at;
            at += m->lower.length[step];
        }
        m->lower.end[segment] = at;
    }
    j->kernels->mirror(m, j->rule.hermitian, next);
}

static sprax_status make(job *j)
{
    const int64_t entries_a_part = 50000; /* so that small matrices keep the textbook's order */
    spx_factoring *s = &j->shared;
    spx_triangles *m = s->m;
    m->row = spx_alloc(m->n, sizeof *m->row);
    m->inverse = spx_alloc(m->n, sprax_type_size(m->type));
    m->lower.length = spx_alloc(m->n, sizeof(int32_t));
    m->upper.length = spx_alloc(m->n, sizeof(int32_t));
    s->step_of = spx_alloc(m->n, sizeof *s->step_of);
    s->upper_at = spx_alloc(m->n, sizeof *s->upper_at);
    if (!m->row || !m->inverse || !m->lower.length || !m->upper.length || !s->step_of ||
        !s->upper_at)
        return SPRAX_ERROR_MEMORY;

    const int64_t parts = spx_min(j->rule.most_parts, spx_csr_entries(s->a) / entries_a_part);
    SPX_TRY(spx_cut_into_segments(s->a, (int)spx_max(parts, 1), m, s->step_of));
    SPX_TRY(equip(j));
    SPX_TRY(make_with_shifts(j));

    if (j->rule.symmetric && j->rule.kind == SPX_SOME_FILL) mirror_upper(j);
    return SPRAX_OK;
}

sprax_status spx_triangles_create(const sprax_csr *a, const spx_fill_rule *rule, spx_triangles **m)
{
    *m = spx_alloc_zeroed(1, sizeof **m);
    if (!*m) return SPRAX_ERROR_MEMORY;
    (*m)->type = a->type;
    (*m)->n = (int32_t)a->rows;
    (*m)->narrow = rule->narrow && sprax_type_real(a->type) == SPRAX_DOUBLE;
    (*m)->shift = rule->shift;
    job j = {.shared = {.a = a, .rule = &j.rule, .m = *m},
             .rule = *rule,
             .kernels = spx_kernels(&spx_triangle_group, a->type)};
    const double copy =
        2.0 * (double)spx_csr_entries(a) * (double)(sprax_type_size(a->type) + sizeof(int32_t));
    if (rule->kind != SPX_SOME_FILL)
        j.rule.max_fill = 1;
    else if (!spx_memory_fits(rule->max_fill * copy))
        j.rule.max_fill = fmax(1, spx_memory_available() / copy);

    const sprax_status status = make(&j);
    for (int part = 0; j.makers && part < (*m)->parts; part++) {
        spx_free(j.makers[part].w);
        spx_free(j.makers[part].level);
        spx_free(j.makers[part].heap);
    }
    spx_free(j.makers);
    spx_free(j.shared.step_of);
    spx_free(j.shared.upper_at);
    spx_free(j.shared.upper_level);
    if (status != SPRAX_OK) spx_triangles_destroy(m);
    return status;
}
