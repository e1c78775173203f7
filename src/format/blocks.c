/* Block CSR (Saad 2003, section 3.4): one column index for each small dense block.
 *
 * The shape is found from the matrix, blocks need not be full, and nodes are taken in order of
 * length (window.h). In "blocks" a block may start at any column. "blocks+triangle" aligns them,
 * stores the diagonal ones whole, and mirrors the others as carry.h describes. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/block_shape.h"
#include "format/carry.h"
#include "format/formats.h"
#include "format/symmetry.h"
#include "format/window.h"
#include "kernel/bundle_kernels.h"
#include "kernel/csr_kernels.h"

#include <string.h>

/* With more values an entry than this, the sample has misled, and 1 x 1 blocks are taken. */
enum { MOST_FILL = 3 };

typedef struct {
    spx_blocks stored;
    const spx_block_kernels *kernels;
    const spx_bundle_kernels *bundle_kernels;
    int64_t size; /* of a scalar */
    int64_t window_nodes;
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
 * Before the values are allocated, it only advances. `boundary` is the part's. */
static void convert_node(const conversion *job, int64_t node, const int64_t *boundary,
                         int64_t *next)
{
    const spx_blocks *stored = &job->m->stored;
    spx_block_walk walk =
        spx_block_walk_start(job->a, node, stored->height, stored->width, stored->triangle);
    const int64_t row = node * stored->height;
    for (int32_t col; (col = spx_block_walk_next(&walk)) >= 0;) {
        const bool in_triangle = stored->triangle && col >= boundary[0] && col < boundary[1];
        if (in_triangle && col < row) {
            skip_to_column(&walk, row);
            continue;
        }
        const int64_t block = next[in_triangle && col > row]++;
        if (!stored->value) continue;
        stored->col[block] = col;
        job->m->kernels->fill(job->a, walk.first, walk.last, block, stored);
    }
}

/* Orders the window's nodes, and leaves the length of each run of blocks where its end will be. */
static void count_window(const conversion *job, const int64_t *boundary, int64_t first, int nodes)
{
    const spx_blocks *stored = &job->m->stored;
    int64_t plain[SPX_WINDOW_ROWS] = {0}, all[SPX_WINDOW_ROWS] = {0};
    static const int64_t none[SPX_WINDOW_ROWS];
    for (int n = 0; n < nodes; n++) {
        int64_t next[2] = {0, 0};
        convert_node(job, first + n, boundary, next);
        plain[n] = next[0];
        all[n] = next[0] + next[1];
    }
    spx_sorted_row sorted[SPX_WINDOW_ROWS];
    spx_sort_by_length(nodes, stored->triangle ? plain : none, all, sorted);
    for (int p = 0; p < nodes; p++) {
        int64_t *start = spx_place_start(stored, first + p);
        stored->node[first + p] = (uint8_t)sorted[p].row;
        start[1] = plain[sorted[p].row];
        if (stored->triangle) start[2] = sorted[p].length;
    }
}

static void fill_window(const conversion *job, const int64_t *boundary, int64_t first, int nodes)
{
    const spx_blocks *stored = &job->m->stored;
    int64_t next[SPX_WINDOW_ROWS][2] = {{0}};
    for (int64_t place = first; place < first + nodes; place++)
        memcpy(next[stored->node[place]], spx_place_start(stored, place), sizeof *next);
    for (int n = 0; n < nodes; n++) convert_node(job, first + n, boundary, next[n]);
}

static void convert_part(void *data, spx_part part)
{
    const conversion *job = data;
    const blocks *m = job->m;
    const int64_t *boundary = job->schedule->boundary + part.index,
                  end = boundary[1] / m->stored.height;
    for (int64_t first = boundary[0] / m->stored.height; first < end; first += m->window_nodes)
        (m->stored.value ? fill_window : count_window)(job, boundary, first,
                                                       (int)spx_min(m->window_nodes, end - first));
}

/* Sets the shape and `start`, and counts the blocks. */
static sprax_status lay_out(const sprax_csr *a, spx_block_shape shape, sprax_schedule *schedule,
                            blocks *m, int64_t *count)
{
    spx_blocks *stored = &m->stored;
    stored->stream_places = a->rows / shape.rows / SPX_BLOCK_STREAMS + 1;
    const int64_t runs = stored->stream_places * SPX_BLOCK_STREAMS << stored->triangle;
    stored->height = shape.rows;
    stored->width = shape.cols;
    m->window_nodes = spx_schedule_windows(a, schedule, shape.rows);
    spx_free(stored->start);
    stored->start = spx_alloc_stream(runs + 1, sizeof *stored->start);
    if (!stored->start) return SPRAX_ERROR_MEMORY;
    spx_parallel_clear(stored->start, (size_t)(runs + 1) * sizeof *stored->start);

    spx_parallel_for(schedule->parts, schedule->parts, convert_part, &(conversion){a, schedule, m});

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
        .bundle_kernels = spx_kernels(&spx_bundle_group, a->type),
        .size = (int64_t)sprax_type_size(a->type)};
    spx_blocks *stored = &m->stored;

    stored->node = spx_alloc(a->rows, sizeof *stored->node);
    if (!stored->node) return SPRAX_ERROR_MEMORY;

    int64_t count;
    const spx_block_shape shape =
        stored->triangle ? spx_square_block_shape_of(a) : spx_block_shape_of(a);
    SPX_TRY(lay_out(a, shape, schedule, m, &count));
    if (count * shape.rows * shape.cols > MOST_FILL * spx_csr_entries(a))
        SPX_TRY(lay_out(a, (spx_block_shape){1, 1, 1}, schedule, m, &count));

    const int64_t values = count * stored->height * stored->width;
    stored->col = spx_alloc_stream(count, sizeof *stored->col);
    stored->value = spx_alloc_stream(values, (size_t)m->size);
    if (!stored->col || !stored->value) return SPRAX_ERROR_MEMORY;

    spx_parallel_for(schedule->parts, schedule->parts, convert_part, &(conversion){a, schedule, m});

    if (!stored->triangle) return SPRAX_OK;
    const int64_t node_bytes = m->size * SPRAX_BUNDLE * stored->height; /* the larger case */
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

static void multiply(const blocks *m, int64_t begin, int64_t end, bool bundled, const void *x,
                     char *y)
{
    const int64_t height = m->stored.height, last = end / height;
    const int64_t node_bytes = height * m->size * (bundled ? SPRAX_BUNDLE : 1);
    const int64_t carried_bytes =
        bundled ? node_bytes : m->kernels->carried_size(m->stored.height) * m->size;
    for (int64_t node = begin / height; node < last; node += m->window_nodes) {
        const int64_t nodes = spx_min(m->window_nodes, last - node);
        void *sums = m->carry ? spx_carry_advance(m->carry, node * height, carried_bytes) : NULL;
        (bundled ? m->bundle_kernels->multiply_blocks
                 : m->kernels->multiply)(&m->stored, node, node + nodes, x, sums, y);
        y += nodes * node_bytes;
    }
}

static void blocks_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    multiply(self, begin, end, false, x, y);
}

static void blocks_bundle_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    multiply(self, begin, end, true, x, y);
}

static void blocks_destroy(void *self)
{
    blocks *m = self;
    spx_carry_destroy(&m->carry);
    spx_free(m->stored.node);
    spx_free(m->stored.start);
    spx_free(m->stored.col);
    spx_free(m->stored.value);
    spx_free(m);
}

const sprax_format spx_format_blocks = {.name = "blocks",
                                        .create = blocks_create,
                                        .rows = blocks_rows,
                                        .bundle_rows = blocks_bundle_rows,
                                        .destroy = blocks_destroy};

const sprax_format spx_format_blocks_triangle = {.name = "blocks+triangle",
                                                 .create = triangle_create,
                                                 .rows = blocks_rows,
                                                 .bundle_rows = blocks_bundle_rows,
                                                 .destroy = blocks_destroy};
