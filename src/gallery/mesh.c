/* A stand-in for a finite-element matrix on an unstructured mesh. Each cell of a cubic grid holds
 * one node at a random place, and nodes within a fixed distance are joined by a spring with
 * stiffness w I + d d^T, for a random w > 0 and vector d. The matrix is exactly symmetric and
 * positive definite, its rows are uneven, and no value repeats but by symmetry. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "gallery/generator.h"

#include <math.h>

enum { REACH = 2 /* cells searched on each side */, MOST_UNKNOWNS = 16 };

/* Ties each node to the ground, which makes the matrix definite. */
static const double grounding = 1e-3;

typedef struct {
    int64_t nodes, side, unknowns;
    double squared_radius;
    const int32_t *label, *node;
    uint64_t seed;
} mesh;

/* A node's place within its cell, along one axis. */
static double jitter(uint64_t random, int axis)
{
    return (double)(random >> 21 * axis & 0x1fffff) * 0x1p-21;
}

/* The node `step` cells away from p, if there is one and it is near enough; otherwise -1. */
static int64_t neighbour(const mesh *m, int64_t p, const int64_t cell[3], const int step[3])
{
    const int64_t q = p + step[0] + m->side * (step[1] + m->side * step[2]);
    if (q == p || q >= m->nodes) return -1;
    const uint64_t here = spx_random_bits(m->seed, p), there = spx_random_bits(m->seed, q);
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (cell[axis] + step[axis] < 0 || cell[axis] + step[axis] >= m->side) return -1;
        const double along = step[axis] + jitter(there, axis) - jitter(here, axis);
        squared += along * along;
    }
    return squared < m->squared_radius ? q : -1;
}

/* Row r of the spring between p and q: off the diagonal, and summed into the diagonal block. */
static void put_spring(const mesh *m, int64_t p, int64_t q, int64_t r, double *diagonal,
                       spx_row_writer *row)
{
    const uint64_t stream = spx_random_pair(m->seed, p, q);
    const double d_r = spx_random_fraction(stream, r) - 0.5;
    for (int64_t c = 0; c < m->unknowns; c++) {
        double stiffness = d_r * (spx_random_fraction(stream, c) - 0.5);
        if (c == r) stiffness += spx_random_fraction(stream, MOST_UNKNOWNS);
        diagonal[c] += stiffness;
        spx_row_put(row, m->label[q] * m->unknowns + c, -stiffness);
    }
}

static void write_row(const void *data, int64_t i, spx_row_writer *row)
{
    const mesh *m = data;
    const int64_t p = m->node[i / m->unknowns], r = i % m->unknowns;
    const int64_t cell[3] = {p % m->side, p / m->side % m->side, p / m->side / m->side};
    double diagonal[MOST_UNKNOWNS] = {0};
    diagonal[r] = grounding;
    int step[3];
    for (step[2] = -REACH; step[2] <= REACH; step[2]++)
        for (step[1] = -REACH; step[1] <= REACH; step[1]++)
            for (step[0] = -REACH; step[0] <= REACH; step[0]++) {
                const int64_t q = neighbour(m, p, cell, step);
                if (q >= 0) put_spring(m, p, q, r, diagonal, row);
            }
    for (int64_t c = 0; c < m->unknowns; c++) spx_row_put(row, i - r + c, diagonal[c]);
}

sprax_status spx_generate_mesh(const int64_t *argument, spx_generated *a)
{
    mesh m = {
        .nodes = argument[0], .side = 1, .unknowns = argument[1], .seed = (uint64_t)argument[4]};
    const double neighbours = (double)argument[3];
    const int64_t rows = m.nodes * m.unknowns;
    SPX_TRY(spx_gallery_check_size(a, (double)rows, (double)rows,
                                   (double)(rows * m.unknowns) * (neighbours + 2)));
    while (m.side * m.side * m.side < m.nodes) m.side++;
    m.squared_radius = pow((neighbours + 1) * 3 / (4 * M_PI), 2.0 / 3); /* a ball of that volume */

    int32_t *labels = spx_random_labels(m.nodes, argument[2], ~m.seed);
    if (!labels) return SPRAX_ERROR_MEMORY;
    m.label = labels;
    m.node = labels + m.nodes;
    const sprax_status status =
        spx_gallery_build(&(spx_row_recipe){rows, rows, write_row, &m, false}, a);
    spx_free(labels);
    return status;
}
