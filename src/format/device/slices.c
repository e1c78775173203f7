/* Sliced ELL (Kreutzer et al. 2014) for warps, with blocks. A node is a row of blocks. A group
 * takes a window of nodes, sorted by length, and each of its warps a slice of them, with a thread
 * for each row. "sell" has blocks of 1 x 1; so has "ell", which sorts nothing and pads every slice
 * to the longest row. Padding and the holes in blocks are -0, as in kernel/absent.h. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/block_shape.h"
#include "format/device/format.h"
#include "format/padding.h"
#include "format/value_table.h"
#include "format/window.h"

#include <math.h>

enum { WARPS = SPX_GROUP / SPX_WARP };

_Static_assert((int)SPX_GROUP <= SPX_WINDOW_ROWS && (int)SPX_WIDEST_BLOCK == SPX_LARGEST_BLOCK,
               "the kernels are written for these sizes");

typedef struct {
    const sprax_csr *a;
    int height, width;
    int64_t even_steps; /* for "ell"; else -1 */
    int lanes, across;  /* the rows and the nodes of a slice */
    int64_t nodes, windows;
    spx_device_slice *slices;
    uint8_t *order; /* the node at each place, from the window's first */
    uint16_t *index;
    void *value;
} slicing;

static slicing slicing_of(const sprax_csr *a, int height, int width, int64_t even_steps)
{
    const int across = SPX_WARP / height;
    const int64_t nodes = a->rows / height;
    return (slicing){a,
                     height,
                     width,
                     even_steps,
                     across * height,
                     across,
                     nodes,
                     .windows = (nodes + WARPS * across - 1) / (WARPS * across)};
}

static spx_block_walk walk_of(const slicing *s, int64_t node)
{
    return spx_block_walk_start(s->a, node, s->height, s->width, false);
}

/* A node's blocks, and the first columns of the outer two. */
static int64_t survey_node(const slicing *s, int64_t node, int32_t *low, int32_t *high)
{
    int64_t blocks = 0;
    *low = INT32_MAX;
    *high = -1;
    if (s->width == 1) {
        const int64_t *start = s->a->start + node;
        if (start[1] == start[0]) return 0;
        *low = s->a->col[start[0]];
        *high = s->a->col[start[1] - 1];
        return start[1] - start[0];
    }
    spx_block_walk walk = walk_of(s, node);
    for (int32_t col; (col = spx_block_walk_next(&walk)) >= 0; *high = col)
        if (blocks++ == 0) *low = col;
    return blocks;
}

/* Orders one window, and gives each of its slices its steps and its base. */
static void cut_window(const slicing *s, int64_t window, uint8_t *order, spx_device_slice *slices)
{
    static const int64_t zeros[SPX_GROUP];
    const int64_t first = window * WARPS * s->across;
    const int count = (int)spx_min(s->nodes - first, WARPS * s->across);
    int64_t blocks[SPX_GROUP] = {0};
    int32_t lows[SPX_GROUP], highs[SPX_GROUP];
    spx_sorted_row sorted[SPX_GROUP];
    for (int n = 0; n < count; n++) blocks[n] = survey_node(s, first + n, &lows[n], &highs[n]);
    spx_sort_by_length(count, zeros, s->even_steps < 0 ? blocks : zeros, sorted);
    for (int w = 0; w < WARPS; w++) {
        int64_t steps = 0, low = INT32_MAX, high = -1;
        for (int place = w * s->across; place < spx_min((w + 1) * s->across, count); place++) {
            const int n = order[place] = (uint8_t)sorted[place].row;
            steps = spx_max(steps, spx_max(blocks[n], s->even_steps));
            low = spx_min(low, lows[n]);
            high = spx_max(high, highs[n]);
        }
        slices[w] =
            (spx_device_slice){.columns = {.base = spx_column_base((int32_t)low, (int32_t)high),
                                           .count = (int32_t)steps}};
    }
}

static void cut_windows(void *data, spx_part part)
{
    const slicing *s = data;
    for (int64_t w = part.begin; w < part.end; w++)
        cut_window(s, w, s->order + w * WARPS * s->across, s->slices + w * WARPS);
}

static int64_t slots_of(const slicing *s, const spx_device_slice *slice)
{
    return (int64_t)slice->columns.count * s->lanes * s->width;
}

static int64_t index_room_of(const slicing *s, const spx_device_slice *slice)
{
    return spx_columns_room(slice->columns, (int64_t)slice->columns.count * s->across);
}

/* Copies a value, and makes a real part of -0 into +0. */
static void copy_present(size_t size, bool single, const void *from, void *to)
{
    spx_copy_value(size, from, to);
    if (single)
        *(float *)to += 0.0F;
    else
        *(double *)to += 0.0;
}

static void fill_slice(const slicing *s, int64_t number)
{
    static const float absent_single[4] = {-0.0F};
    static const double absent_double[2] = {-0.0};
    const sprax_csr *a = s->a;
    const size_t size = sprax_type_size(a->type);
    const bool single = sprax_type_real(a->type) == SPRAX_FLOAT;
    const spx_device_slice *slice = &s->slices[number];
    char *value = spx_element(a->type, s->value, slice->first);
    for (int64_t k = 0; k < slots_of(s, slice); k++)
        spx_copy_value(size, single ? (const void *)absent_single : absent_double,
                       value + k * size);
    /* Padding points at the base, or at column 0. */
    memset(s->index + slice->columns.at, 0, (size_t)index_room_of(s, slice) * sizeof *s->index);

    for (int n = 0; n < spx_min(s->across, s->nodes - number * s->across); n++) {
        spx_block_walk walk =
            walk_of(s, number / WARPS * WARPS * s->across + s->order[number * s->across + n]);
        int32_t col;
        for (int64_t step = 0; (col = spx_block_walk_next(&walk)) >= 0; step++) {
            spx_store_column(s->index, slice->columns, step * s->across + n, col);
            for (int r = 0; r < s->height; r++)
                for (int64_t k = walk.first[r]; k < walk.last[r]; k++) {
                    const int64_t slot =
                        (step * s->width + a->col[k] - col) * s->lanes + n * s->height + r;
                    copy_present(size, single, (const char *)a->value + k * size,
                                 value + slot * size);
                }
        }
    }
}

static void fill_slices(void *data, spx_part part)
{
    for (int64_t number = part.begin; number < part.end; number++) fill_slice(data, number);
}

static sprax_status lay_out(slicing *s, spx_device_storage *storage)
{
    const size_t size = sprax_type_size(s->a->type);
    const int parts = spx_parts_for(spx_csr_entries(s->a));
    const int64_t count = s->windows * WARPS;
    s->slices = spx_alloc(count, sizeof *s->slices);
    s->order = spx_alloc(s->nodes, sizeof *s->order);
    if (!s->slices || !s->order) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(parts, s->windows, cut_windows, s);
    int64_t slots = 0, room = 0;
    for (spx_device_slice *slice = s->slices; slice < s->slices + count; slice++) {
        slice->first = slots;
        slice->columns.at = room;
        slots += slots_of(s, slice);
        room += index_room_of(s, slice);
    }
    SPX_TRY(spx_padding_check(s->a, storage->format, (double)slots, size + sizeof(int32_t)));
    s->value = spx_alloc(slots, size);
    s->index = spx_alloc(room, sizeof *s->index);
    if (!s->value || !s->index) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(parts, count, fill_slices, s);

    spx_arguments *to = &storage->product.arguments;
    storage->product.kernel = s->width == 1 ? SPX_KERNEL_SLICES : SPX_KERNEL_BLOCKS;
    storage->product.groups = spx_groups_for(s->windows * SPX_GROUP);
    to->is.height = s->height;
    to->is.width = s->width;
    to->value = spx_device_keep(storage, s->value, slots, size);
    to->index = spx_device_keep(storage, s->index, room, sizeof *s->index);
    to->head = spx_device_keep(storage, s->slices, count, sizeof *s->slices);
    if (s->even_steps < 0) to->row = spx_device_keep(storage, s->order, s->nodes, sizeof *s->order);
    return SPRAX_OK;
}

static sprax_status build(slicing s, spx_device_storage *storage)
{
    const sprax_status status = lay_out(&s, storage);
    spx_free(s.slices);
    spx_free(s.order);
    spx_free(s.index);
    spx_free(s.value);
    return status;
}

static spx_device_size size_of(slicing s)
{
    enum { SAMPLES = 32 };
    const int64_t samples = spx_min(s.windows, SAMPLES), rows = WARPS * s.lanes;
    int64_t slots = 0, narrow = 0, room = 0, entries = 0;
    for (int64_t k = 0; k < samples; k++) {
        const int64_t window = (2 * k + 1) * s.windows / (2 * samples);
        uint8_t order[SPX_GROUP];
        spx_device_slice slices[WARPS];
        cut_window(&s, window, order, slices);
        entries += s.a->start[spx_min((window + 1) * rows, s.a->rows)] - s.a->start[window * rows];
        for (const spx_device_slice *slice = slices; slice < slices + WARPS; slice++) {
            slots += slots_of(&s, slice);
            narrow += slice->columns.base >= 0 ? slots_of(&s, slice) : 0;
            room += index_room_of(&s, slice);
        }
    }
    if (entries == 0) return (spx_device_size){.obstacle = "the sampled rows are empty"};
    /* The longest row, which a sample may miss, pads a slice of its own. */
    const double longest = (double)spx_longest_row(s.a);
    const double scale = s.even_steps >= 0 ? (double)s.windows / (double)samples
                                           : (double)spx_csr_entries(s.a) / (double)entries;
    const double all_slots = fmax((double)slots * scale, longest * s.lanes);
    const double slot_bytes = (double)sprax_type_size(s.a->type) + 2 * (double)room / (double)slots;
    return (spx_device_size){.bytes = all_slots * slot_bytes +
                                      (s.even_steps < 0 ? (double)s.nodes : 0) +
                                      (double)s.windows * WARPS * sizeof(spx_device_slice),
                             .slots = all_slots,
                             .narrow = (double)narrow / (double)slots,
                             .chain = longest / s.width};
}

static slicing in_blocks(const sprax_csr *a)
{
    const spx_block_shape shape = spx_block_shape_of(a);
    return slicing_of(a, shape.cols > 1 ? shape.rows : 1, shape.cols, -1);
}

static sprax_status build_ell(const sprax_csr *a, spx_device_storage *storage)
{
    return build(slicing_of(a, 1, 1, spx_longest_row(a)), storage);
}

static sprax_status build_sell(const sprax_csr *a, spx_device_storage *storage)
{
    return build(slicing_of(a, 1, 1, -1), storage);
}

static sprax_status build_blocks(const sprax_csr *a, spx_device_storage *storage)
{
    return build(in_blocks(a), storage);
}

static spx_device_size size_ell(const sprax_csr *a)
{
    return size_of(slicing_of(a, 1, 1, spx_longest_row(a)));
}

static spx_device_size size_sell(const sprax_csr *a)
{
    return size_of(slicing_of(a, 1, 1, -1));
}

static spx_device_size size_blocks(const sprax_csr *a)
{
    const slicing s = in_blocks(a);
    return s.width > 1 ? size_of(s) : (spx_device_size){.obstacle = "it has no dense blocks"};
}

const spx_device_format spx_device_ell = {"ell", build_ell, size_ell};
const spx_device_format spx_device_sell = {"sell", build_sell, size_sell};
const spx_device_format spx_device_blocks = {"blocks", build_blocks, size_blocks};
