#include "base/memory.h"
#include "base/options.h"
#include "base/scope.h"
#include "base/text.h"
#include "kernel/vector_kernels.h"
#include "solve/incomplete/triangle_kernels.h"

#include <math.h>

void spx_triangles_destroy(spx_triangles **m)
{
    if (!*m) return;
    const spx_triangle *both[] = {&(*m)->lower, &(*m)->upper};
    for (int side = 0; side < 2; side++) {
        spx_free(both[side]->length);
        spx_free(both[side]->col);
        spx_free(both[side]->value);
    }
    spx_free((*m)->row);
    spx_free((*m)->inverse);
    spx_free(*m);
    *m = NULL;
}

typedef struct {
    const spx_triangle_kernels *kernels;
    const spx_triangles *m;
    const void *r;
    void *z;
} sweep;

static void forward_part(void *data, spx_part part)
{
    const sweep *s = data;
    s->kernels->forward(s->m, part.index, s->r, s->z);
}

static void backward_part(void *data, spx_part part)
{
    const sweep *s = data;
    s->kernels->backward(s->m, part.index, s->z);
}

void spx_triangles_solve(const spx_triangles *m, sprax_transpose op, const void *r, void *z)
{
    sweep s = {spx_kernels(&spx_triangle_group, m->type), m, r, z};
    if (op == SPRAX_NO_TRANSPOSE) {
        spx_parallel_for(m->parts, m->parts, forward_part, &s);
        s.kernels->forward(m, m->parts, r, z);
        s.kernels->backward(m, m->parts, z);
        spx_parallel_for(m->parts, m->parts, backward_part, &s);
        return;
    }
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, m->type);
    const bool conjugates = op == SPRAX_ADJOINT && sprax_type_is_complex(m->type);
    if (conjugates)
        vector->conjugate(m->n, r, z);
    else if (z != r)
        spx_parallel_copy(z, r, (size_t)m->n * sprax_type_size(m->type));
    s.kernels->solve_transposed(m, z);
    if (conjugates) vector->conjugate(m->n, z, z);
}

int64_t spx_triangles_entries(const spx_triangles *m)
{
    int64_t entries = m->n;
    for (int s = 0; s <= m->parts; s++)
        entries += m->lower.end[s] - m->lower.begin[s] + m->upper.end[s] - m->upper.begin[s];
    return entries;
}

void spx_triangles_describe(const spx_triangles *m, char *line, size_t size)
{
    char shift[48] = "";
    if (m->shift > 0) spx_format(shift, sizeof shift, ", diagonal shifted by %.2g", m->shift);
    spx_format(line, size, "triangular factors with %lld entries%s, in %d part%s%s",
               (long long)spx_triangles_entries(m), m->narrow ? " in single precision" : "",
               m->parts, m->parts > 1 ? "s" : "", shift);
}

spx_fill_rule spx_fill_rule_of(const sprax_options *options, double tolerance)
{
    const double asked = spx_option_number(options, SPX_OPTION_DROP_TOLERANCE);
    spx_fill_rule rule = {.narrow = spx_option_is(options, SPX_OPTION_FACTOR_PRECISION, "single"),
                          .most_parts = spx_threads(),
                          .omega = 1,
                          .least_shift = 1e-3,
                          .tolerance = isnan(asked) ? tolerance : asked,
                          .max_fill = spx_option_number(options, SPX_OPTION_MAX_FILL)};
    rule.level = (int)spx_option_integer(options, SPX_OPTION_FILL_LEVEL,
                                         isnan(asked) && tolerance == 0 ? 0 : -1);
    rule.kind = rule.level == 0 && rule.tolerance == 0 ? SPX_ZERO_FILL : SPX_SOME_FILL;
    return rule;
}
