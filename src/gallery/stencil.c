/* Finite-difference operators on a box, with zero values outside it. x varies fastest. */
#include "base/status.h"
#include "gallery/generator.h"

#include <stdlib.h>

typedef struct {
    int64_t size[3];
    bool is_3d;
    bool has_corners; /* couples to all of the surrounding cube, not only along the axes */
    bool varies;      /* each coupling has a weight of its own; otherwise all are 1 */
    uint64_t seed;
} stencil;

static bool inside(int64_t position, int64_t size)
{
    return position >= 0 && position < size;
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
    const int64_t nx = s->size[0], ny = s->size[1];
    const int64_t x = i % nx, y = i / nx % ny, z = i / nx / ny;
    int64_t centre = 0;
    double diagonal = 0;
    for (int dz = -s->is_3d; dz <= s->is_3d; dz++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++) {
                const int steps = abs(dx) + abs(dy) + abs(dz);
                if (steps > 1 && !s->has_corners) continue;
                const int64_t j = i + dx + nx * (dy + ny * dz);
                const double weight = steps ? coupling(s, i, j) : 0;
                diagonal += weight;
                if (steps == 0) centre = row->count;
                if (inside(x + dx, nx) && inside(y + dy, ny) && inside(z + dz, s->size[2]))
                    spx_row_put(row, j, -weight);
            }
    if (row->value) row->value[centre] = diagonal;
}

static sprax_status generate(const int64_t *argument, int points, bool varies, spx_generated *a)
{
    const bool is_3d = points == 7 || points == 27;
    const stencil s = {.size = {argument[0], argument[1], is_3d ? argument[2] : 1},
                       .is_3d = is_3d,
                       .has_corners = points >= 9,
                       .varies = varies,
                       .seed = varies ? (uint64_t)argument[3] : 0};
    const double rows = (double)s.size[0] * (double)s.size[1] * (double)s.size[2];
    SPX_TRY(spx_gallery_check_size(a, rows, rows, rows * points));
    return spx_gallery_build(&(spx_row_recipe){(int64_t)rows, (int64_t)rows, write_row, &s}, a);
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
