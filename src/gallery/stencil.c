/* Finite-difference operators on a box, with zero values outside it. x varies fastest. */
#include "base/status.h"
#include "gallery/generator.h"

#include <stdlib.h>

enum { MOST_POINTS = 27 };

typedef struct {
    int64_t size[3];
    bool varies; /* each coupling has a weight of its own; otherwise all are 1 */
    uint64_t seed;
    int points;
    int64_t offset[MOST_POINTS];
    unsigned crosses[MOST_POINTS]; /* the faces of the box, as bits, that the step goes towards */
} stencil;

static unsigned faces(int axis, bool low, bool high)
{
    return (low | (unsigned)high << 1) << 2 * axis;
}

/* With corners it couples to all of the surrounding cube, not only along the axes. */
static void list_points(bool is_3d, bool has_corners, stencil *s)
{
    for (int dz = -is_3d; dz <= is_3d; dz++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                if (abs(dx) + abs(dy) + abs(dz) > 1 && !has_corners) continue;
                s->offset[s->points] = dx + s->size[0] * (dy + s->size[1] * dz);
                s->crosses[s->points++] =
                    faces(0, dx<0, dx> 0) | faces(1, dy<0, dy> 0) | faces(2, dz<0, dz> 0);
            }
}

/* Symmetric, and spread over two orders of magnitude. */
static double coupling(const stencil *s, int64_t i, int64_t j)
{
    if (!s->varies) return 1;
    const double u = spx_random_fraction(spx_random_pair(s->seed, i, j), 0);
    return 0.1 + 10 * u * u * u;
}

static void write_row(const void *data, int64_t i, spx_row_writer *row)
{
    const stencil *s = data;
    const int64_t line = i / s->size[0], z = line / s->size[1];
    const int64_t at[3] = {i - line * s->size[0], line - z * s->size[1], z};
    unsigned touched = 0;
    for (int axis = 0; axis < 3; axis++)
        touched |= faces(axis, at[axis] == 0, at[axis] == s->size[axis] - 1);
    if (!row->value) {
        row->count = s->points;
        for (int p = 0; p < s->points && touched; p++) row->count -= (s->crosses[p] & touched) != 0;
        return;
    }
    spx_row_writer entries = *row; /* a copy stays in registers */
    int64_t centre = 0;
    double diagonal = 0;
    for (int p = 0; p < s->points; p++) {
        const double weight = s->crosses[p] ? coupling(s, i, i + s->offset[p]) : 0;
        diagonal += weight;
        if (!s->crosses[p]) centre = entries.count;
        if (!(s->crosses[p] & touched)) spx_row_put(&entries, i + s->offset[p], -weight);
    }
    entries.value[centre] = diagonal;
    row->count = entries.count;
}

static sprax_status generate(const int64_t *argument, int points, bool varies, spx_generated *a)
{
    const bool is_3d = points == 7 || points == 27;
    stencil s = {.size = {argument[0], argument[1], is_3d ? argument[2] : 1},
                 .varies = varies,
                 .seed = varies ? (uint64_t)argument[3] : 0};
    const double rows = (double)s.size[0] * (double)s.size[1] * (double)s.size[2];
    SPX_TRY(spx_gallery_check_size(a, rows, rows, rows * points));
    list_points(is_3d, points >= 9, &s);
    return spx_gallery_build(&(spx_row_recipe){(int64_t)rows, (int64_t)rows, write_row, &s, true},
                             a);
}

sprax_status spx_generate_poisson5(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 5, false, a);
}

sprax_status spx_generate_poisson7(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 7, false, a);
}

sprax_status spx_generate_poisson9(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 9, false, a);
}

sprax_status spx_generate_poisson27(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 27, false, a);
}

sprax_status spx_generate_diffusion7(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 7, true, a);
}

sprax_status spx_generate_diffusion27(const int64_t *argument, spx_generated *a)
{
    return generate(argument, 27, true, a);
}
