/* Block CSR (Saad 2003, section 3.4): one column index for each small dense block.
 *
 * The shape is found from the matrix, and blocks need not be full. "blocks+triangle" stores the
 * diagonal blocks whole, and mirrors the others as carry.h describes. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/block_shape.h"
#include "format/carry.h"
#include "format/formats.h"
#include "format/schedule.h"
#include "format/symmetry.h"
#include "kernel/csr_kernels.h"

#include <string.h>

enum { GRANULE_NODES = 32 };

/* With more values an entry than this, the sample has misled, and 1 x 1 blocks are taken. */
enum { MOST_FILL = 2 };

typedef struct {
    spx_blocks stored;
    const spx_block_kernels *kernels;
    int64_t size; /* of a scalar */
    spx_carry *carry;
} blocks;

typedef struct {
    const sprax_csr *a;
    const sprax_schedule *schedule;
    const blocks *m;
} conversion;

static void skip_to_column(spx_block_walk *walk, int64_t col)
{
    for (int r = 0; r < walk->height; r++)
        walk->last[r] = spx_first_column_from(walk->col, walk->last[r], walk->end[r], col);
}

/* Stores a node's plain blocks from next[0] and its mirrored ones from next[1], advancing both.
 * Before the values are allocated, it only advances. The part's nodes are [low, high). */
static void convert_node(const conversion *job, int64_t node, int64_t low, int64_t high,
                         int64_t *next)
{
    const spx_blocks *stored = &job->m->stored;
    spx_block_walk walk = spx_block_walk_start(job->a, node, stored->height, stored->width);
    for (int32_t col; (col = spx_block_walk_next(&walk)) >= 0;) {
        const bool in_triangle = stored->triangle && col >= low && col < high;
        if (in_triangle && col < node) {
            skip_to_column(&walk, node * stored->width);
            continue;
        }
        const int64_t block = next[in_triangle && col > node]++;
        if (!stored->value) continue;
        stored->col[block] = col;
        job->m->kernels->fill(job->a, walk.first, walk.last, block, stored);
    }
}

static void convert_part(void *data, spx_part part)
{
    const conversion *job = data;
    const spx_blocks *stored = &job->m->stored;
    const int64_t low = job->schedule->boundary[part.index] / stored->height;
    const int64_t high = job->schedule->boundary[part.index + 1] / stored->height;
    for (int64_t node = low; node < high; node++) {
        int64_t *start = stored->start + (node << stored->triangle), next[2] = {0, 0};
        if (stored->value) next[0] = start[0], next[1] = start[1];
        convert_node(job, node, low, high, next);
        if (stored->value) continue;
        start[1] = next[0];
        if (stored->triangle) start[2] = next[1];
    }
}

/* Sets the shape and `start`, and counts the blocks. */
static sprax_status lay_out(const sprax_csr *a, spx_block_shape shape, sprax_schedule *schedule,
                            blocks *m, int64_t *count)
{
    spx_blocks *stored = &m->stored;
    const int64_t runs = a->rows / shape.rows << stored->triangle;
    stored->height = shape.rows;
    stored->width = shape.cols;
    spx_schedule_align(schedule, (int64_t)GRANULE_NODES * shape.rows);
    spx_free(stored->start);
    stored->start = spx_alloc(runs + 1, sizeof *stored->start);
    if (!stored->start) return SPRAX_ERROR_MEMORY;

    spx_parallel_for(schedule->parts, schedule->parts, convert_part, &(conversion){a, schedule, m});
    stored->start[0] = 0;
    for (int64_t r = 0; r < runs; r++) stored->start[r + 1] += stored->start[r];
    *count = stored->start[runs];
    schedule->bytes = runs * (int64_t)sizeof *stored->start +
                      *count * (m->size * shape.rows * shape.cols + (int64_t)sizeof *stored->col);
    return spx_poll_interrupt();
}

static sprax_status convert(const sprax_csr *a, spx_symmetry symmetry, sprax_schedule *schedule,
                            void **self)
{
    SPX_TRY(spx_format_refuse_long(a, "blocks"));
    blocks *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (blocks){
        .stored = {.triangle = symmetry != SPX_UNSYMMETRIC, .conjugate = symmetry == SPX_HERMITIAN},
        .kernels = spx_kernels(&spx_block_group, a->type),
        .size = (int64_t)sprax_type_size(a->type)};
    spx_blocks *stored = &m->stored;

    int64_t count;
    const spx_block_shape shape =
        stored->triangle ? spx_square_block_shape_of(a) : spx_block_shape_of(a);
    SPX_TRY(lay_out(a, shape, schedule, m, &count));
    if (count * shape.rows * shape.cols > MOST_FILL * spx_csr_entries(a))
        SPX_TRY(lay_out(a, (spx_block_shape){1, 1, 1}, schedule, m, &count));

    const int64_t values = count * stored->height * stored->width;
    stored->col = spx_alloc(count, sizeof *stored->col);
    stored->value = spx_alloc(values + SPX_BLOCK_OVERRUN, (size_t)m->size);
    if (!stored->col || !stored->value) return SPRAX_ERROR_MEMORY;
    memset(spx_element(a->type, stored->value, values), 0, (size_t)(SPX_BLOCK_OVERRUN * m->size));
    spx_parallel_for(schedule->parts, schedule->parts, convert_part, &(conversion){a, schedule, m});

    if (!stored->triangle) return SPRAX_OK;
    const int64_t node_bytes = m->kernels->carried_size(stored->height) * m->size;
    return spx_carry_create(a, schedule, stored->height, (size_t)node_bytes, &m->carry);
}

static sprax_status blocks_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    return convert(a, SPX_UNSYMMETRIC, schedule, self);
}

static sprax_status triangle_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    spx_symmetry symmetry;
    SPX_TRY(spx_csr_need_symmetry(a, spx_format_blocks_triangle.name, &symmetry));
    return convert(a, symmetry, schedule, self);
}

static void blocks_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const blocks *m = self;
    const int64_t height = m->stored.height, last = end / height;
    char *result = y;
    for (int64_t node = begin / height; node < last; node += GRANULE_NODES) {
        const int64_t nodes = spx_min(GRANULE_NODES, last - node);
        void *sums = m->carry ? spx_carry_advance(m->carry, node * height) : NULL;
        m->kernels->multiply(&m->stored, node, node + nodes, x, sums, result);
        result += nodes * height * m->size;
    }
}

static void blocks_destroy(void *self)
{
    blocks *m = self;
    spx_carry_destroy(&m->carry);
    spx_free(m->stored.start);
    spx_free(m->stored.col);
    spx_free(m->stored.value);
    spx_free(m);
}

const sprax_format spx_format_blocks = {
    .name = "blocks", .create = blocks_create, .rows = blocks_rows, .destroy = blocks_destroy};

const sprax_format spx_format_blocks_triangle = {.name = "blocks+triangle",
                                                 .create = triangle_create,
                                                 .rows = blocks_rows,
                                                 .destroy = blocks_destroy};
