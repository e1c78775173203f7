#include "solve/amg/modes.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "format/nodes.h"
#include "format/triple_product.h"
#include "linalg/ranks/nodes.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

sprax_status spx_modes_allocate(sprax_type type, int64_t rows, int count, spx_modes *modes)
{
    *modes = (spx_modes){
        count, spx_alloc_zeroed(rows * count + SPX_LARGEST_ROW_GROUP, sprax_type_size(type))};
    return modes->value ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status size_as_neighbours(const sprax_problem *problem, int *size)
{
    const int64_t rows = problem->a->rows.global;
    int64_t found = spx_option_integer(problem->options, SPX_OPTION_AMG_BLOCK_SIZE, 0);
    if (found == 0 && problem->coordinates) found = rows / problem->coordinates->rows.global;
    if (found == 0) return spx_matrix_node_size(problem->a, size);
    if (found > SPX_LARGEST_ROW_GROUP)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "amg: a node has at most %d unknowns, not %" PRId64,
                          SPX_LARGEST_ROW_GROUP, found);
    if (rows % found != 0)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "amg: %" PRId64 " unknowns do not make nodes of %" PRId64, rows, found);
    if (problem->coordinates && problem->coordinates->rows.global * found != rows)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "amg: the coordinates have %" PRId64 " rows, but there are %" PRId64
                          " nodes of %" PRId64 " unknowns",
                          problem->coordinates->rows.global, rows / found, found);
    *size = (int)found;
    return SPRAX_OK;
}

/* A solver that has reordered A has moved the coordinates as if nodes were neighbours. */
sprax_status spx_block_size_of(const sprax_problem *problem, int *size, bool *by_field)
{
    SPX_TRY(size_as_neighbours(problem, size));
    const bool stated = spx_option_integer(problem->options, SPX_OPTION_AMG_BLOCK_SIZE, 0) > 0 ||
                        problem->coordinates;
    const bool can_regroup =
        spx_extent_is_whole(problem->a->rows) && !(problem->coordinates && problem->order);
    const int fields =
        can_regroup ? spx_field_count_of(spx_matrix_csr(problem->a), problem->order) : 1;
    *by_field = fields > 1 && (!stated || fields == *size);
    if (*by_field) *size = fields;
    return SPRAX_OK;
}

/* Each is scaled to a largest value of 1, so that any precision holds it. */
static sprax_status take_columns(const sprax_vector *columns, sprax_type type, spx_modes *modes)
{
    const int64_t n = columns->rows.local;
    if (columns->columns > SPX_LARGEST_ROW_GROUP)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "amg takes at most %d near-null vectors",
                          SPX_LARGEST_ROW_GROUP);
    SPX_TRY(spx_modes_allocate(type, n, (int)columns->columns, modes));
    for (int m = 0; m < modes->count; m++) {
        const sprax_vector column = spx_vector_columns(columns, m, 1);
        long double largest = 0;
        spx_accesses open = {0};
        SPX_TRY(sprax_vector_norm(&column, SPRAX_NORM_MAX, &largest));
        const void *values = spx_open(&open, &column, SPRAX_READ);
        for (int64_t i = 0; values && largest > 0 && i < n; i++)
            spx_scalar_store(type, spx_scalar_load(column.type, values, i) * (1 / largest),
                             modes->value, i * modes->count + m);
        SPX_TRY(spx_close(&open));
    }
    return SPRAX_OK;
}

/* Positions are taken from the first node, over the body's extent. */
typedef struct {
    long double origin[3], extent;
} frame;

static sprax_status find_frame(const sprax_vector *coordinates, const void *x, frame *f)
{
    const spx_extent rows = coordinates->rows;
    const int axes = (int)coordinates->columns;
    *f = (frame){{0}, 0};
    for (int axis = 0; axis < axes && rows.local > 0 && spx_extent_first(rows) == 0; axis++)
        f->origin[axis] = creall(spx_scalar_load(coordinates->type, x, axis * rows.local));
    SPX_TRY(spx_comm_reduce(rows.comm, SPRAX_SUM, axes, f->origin));
    for (int axis = 0; axis < axes; axis++)
        for (int64_t k = axis * rows.local; k < (axis + 1) * rows.local; k++)
            f->extent = fmaxl(f->extent, fabsl(creall(spx_scalar_load(coordinates->type, x, k)) -
                                               f->origin[axis]));
    SPX_TRY(spx_comm_reduce(rows.comm, SPRAX_MAX, 1, &f->extent));
    if (f->extent == 0) f->extent = 1;
    return SPRAX_OK;
}

/* The rotation in the plane of axes u and v moves a node by (-x_v, x_u), and turns the node's own
 * angle about the third axis where it has angles, as in beams and shells. */
static sprax_status add_rotations(const sprax_vector *coordinates, int size, sprax_type type,
                                  spx_modes *modes)
{
    const int64_t nodes = coordinates->rows.local;
    const int axes = (int)coordinates->columns, rotations = axes == 3 ? 3 : 1;
    spx_accesses open = {0};
    const void *x = spx_open(&open, coordinates, SPRAX_READ);
    frame f = {{0}, 1};
    if (open.status == SPRAX_OK) open.status = find_frame(coordinates, x, &f);
    for (int64_t node = 0; open.status == SPRAX_OK && node < nodes; node++)
        for (int r = 0; r < rotations; r++) {
            const int plane[2] = {axes == 3 ? (r + 1) % 3 : 0, axes == 3 ? (r + 2) % 3 : 1};
            for (int side = 0; side < 2; side++) {
                const int axis = plane[1 - side];
                const long double along =
                    (creall(spx_scalar_load(coordinates->type, x, axis * nodes + node)) -
                     f.origin[axis]) /
                    f.extent;
                spx_scalar_store(type, side ? along : -along, modes->value,
                                 (node * size + plane[side]) * modes->count + axes + r);
            }
            if (size > axes)
                spx_scalar_store(type, 1 / f.extent, modes->value,
                                 (node * size + axes + r) * modes->count + axes + r);
        }
    return spx_close(&open);
}

sprax_status spx_modes_create(const sprax_problem *problem, int size, sprax_type type,
                              spx_modes *modes, const char **from)
{
    const int64_t n = problem->a->rows.local;
    const int axes = problem->coordinates ? (int)problem->coordinates->columns : 0;
    const int rigid = axes * (axes + 1) / 2;
    const bool rotates = (axes == 2 || axes == 3) && (size == axes || size == rigid);
    *modes = (spx_modes){1, NULL};
    *from = "the given vectors";
    if (problem->near_null_space) return take_columns(problem->near_null_space, type, modes);
    *from = rotates ? "rigid-body modes" : "constants";
    if (size == 1) return SPRAX_OK;

    SPX_TRY(spx_modes_allocate(type, n, rotates ? rigid : size, modes));
    for (int64_t i = 0; i < n; i++)
        if (!rotates || i % size < axes)
            spx_scalar_store(type, 1, modes->value, i * modes->count + i % size);
    return rotates ? add_rotations(problem->coordinates, size, type, modes) : SPRAX_OK;
}
