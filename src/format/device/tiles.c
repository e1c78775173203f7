/* CSR and COO, cut into tiles of about equal work, so that skewed rows balance. The values stay in
 * their order. CSR notes where each row ends in its tile, and COO the row of each entry. */
#include "base/memory.h"
#include "base/parallel.h"
#include "format/device/format.h"
#include "format/padding.h"

#include <math.h>
#include <string.h>

/* One group takes a row of up to LONGEST entries. A longer one is cut into pieces. */
enum { LONGEST = 8192, PIECE = 4096 };

typedef struct {
    const sprax_csr *a;
    int64_t count, pieces;
    spx_device_tile *tiles; /* then the pieces */
    uint16_t *index, *end;
    uint8_t *row;
} tiling;

/* The tile that starts at a row, but for the place of its columns and of its pieces. */
static spx_device_tile tile_from(const sprax_csr *a, int64_t row)
{
    const int64_t *start = a->start + row, most = spx_min(a->rows - row, SPX_GROUP);
    int rows = most > 0;
    while (rows < most && start[rows + 1] - start[0] <= SPX_TILE) rows++;
    const int64_t entries = start[rows] - start[0];
    const bool in_pieces = entries > LONGEST;
    return (spx_device_tile){.columns.count =
                                 (int32_t)(in_pieces ? (entries - 1) / PIECE + 1 : entries),
                             .first = start[0],
                             .row = (int32_t)row,
                             .rows = (int16_t)rows,
                             .in_pieces = in_pieces};
}

/* Counts the tiles and pieces, and writes them where there is room. There is always one tile. */
static void cut(tiling *t)
{
    spx_device_tile *pieces = t->tiles ? t->tiles + t->count : NULL;
    t->count = t->pieces = 0;
    for (int64_t row = 0; row < t->a->rows || t->count == 0; t->count++) {
        spx_device_tile tile = tile_from(t->a, row);
        row += tile.rows;
        if (tile.in_pieces) {
            const int64_t first = tile.first, end = t->a->start[row];
            tile.first = t->pieces;
            for (int64_t k = first; k < end; k += PIECE, t->pieces++)
                if (pieces)
                    pieces[t->pieces] = (spx_device_tile){
                        .columns.count = (int32_t)spx_min(end - k, PIECE), .first = k};
        }
        if (t->tiles) t->tiles[t->count] = tile;
    }
}

static int32_t entries_of(const spx_device_tile *tile)
{
    return tile->in_pieces ? 0 : tile->columns.count;
}

static int32_t base_of(const sprax_csr *a, int64_t first, int64_t count)
{
    int32_t low = INT32_MAX, high = -1;
    for (const int32_t *col = a->col + first; count-- > 0; col++) {
        low = *col < low ? *col : low;
        high = *col > high ? *col : high;
    }
    return spx_column_base(low, high);
}

static void find_bases(void *data, spx_part part)
{
    const tiling *t = data;
    for (spx_device_tile *tile = t->tiles + part.begin; tile < t->tiles + part.end; tile++)
        tile->columns.base = base_of(t->a, tile->first, entries_of(tile));
}

static void fill(void *data, spx_part part)
{
    const tiling *t = data;
    for (const spx_device_tile *tile = t->tiles + part.begin; tile < t->tiles + part.end; tile++) {
        const int64_t *start = t->a->start + tile->row;
        for (int32_t k = 0; k < entries_of(tile); k++)
            spx_store_column(t->index, tile->columns, k, t->a->col[tile->first + k]);
        for (int r = 0; r < tile->rows; r++)
            if (t->end)
                t->end[tile->row + r] = (uint16_t)(start[r + 1] - start[0]);
            else
                memset(t->row + start[r], r, (size_t)(start[r + 1] - start[r]));
    }
}

static void upload(const tiling *t, int64_t index_room, spx_device_storage *s)
{
    const sprax_csr *a = t->a;
    const size_t size = sprax_type_size(a->type);
    spx_arguments *to = &s->product.arguments;
    s->product.kernel = SPX_KERNEL_TILES;
    s->product.groups = t->count;
    to->value = spx_device_keep(s, a->value, spx_csr_entries(a), size);
    to->index = spx_device_keep(s, t->index, index_room, sizeof *t->index);
    to->head = spx_device_keep(s, t->tiles, t->count, sizeof *t->tiles);
    if (t->end) to->end = spx_device_keep(s, t->end, a->rows, sizeof *t->end);
    if (t->row) to->row = spx_device_keep(s, t->row, spx_csr_entries(a), sizeof *t->row);
    if (t->pieces == 0) return;
    to->carry = spx_device_keep(s, NULL, t->pieces, size);
    s->prelude = (sprax_launch){SPX_KERNEL_PIECES, a->type, t->pieces, *to};
    s->prelude.arguments.head =
        spx_device_keep(s, t->tiles + t->count, t->pieces, sizeof *t->tiles);
}

static sprax_status build(const sprax_csr *a, bool as_coo, spx_device_storage *s)
{
    const int parts = spx_parts_for(spx_csr_entries(a));
    tiling t = {.a = a};
    cut(&t);
    const int64_t all = t.count + t.pieces;
    t.tiles = spx_alloc(all, sizeof *t.tiles);
    if (!t.tiles) return SPRAX_ERROR_MEMORY;
    cut(&t);
    spx_parallel_for(parts, all, find_bases, &t);
    int64_t room = 0;
    for (spx_device_tile *tile = t.tiles; tile < t.tiles + all; tile++) {
        tile->columns.at = room;
        room += spx_columns_room(tile->columns, entries_of(tile));
    }
    t.index = spx_alloc(room, sizeof *t.index);
    if (as_coo)
        t.row = spx_alloc(spx_csr_entries(a), sizeof *t.row);
    else
        t.end = spx_alloc(a->rows, sizeof *t.end);
    const bool has_memory = t.index && (t.row || t.end);
    if (has_memory) {
        spx_parallel_for(parts, all, fill, &t);
        upload(&t, room, s);
    }
    spx_free(t.tiles);
    spx_free(t.index);
    spx_free(t.row);
    spx_free(t.end);
    return has_memory ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* `row_bytes` are those that tell the rows apart. */
static spx_device_size size_with(const sprax_csr *a, double row_bytes)
{
    enum { SAMPLES = SPX_DEVICE_SAMPLE / SPX_TILE };
    const int64_t entries = spx_csr_entries(a);
    int narrow = 0;
    for (int s = 0; s < SAMPLES; s++) {
        const int64_t first = entries / SAMPLES * s;
        narrow += base_of(a, first, spx_min(entries - first, SPX_TILE)) >= 0;
    }
    const double share = (double)narrow / SAMPLES, slots = (double)entries;
    const double tiles = fmax(slots / SPX_TILE, (double)a->rows / SPX_GROUP);
    return (spx_device_size){
        .bytes = slots * ((double)sprax_type_size(a->type) + 4 - 2 * share) +
                 tiles * sizeof(spx_device_tile) + row_bytes,
        .slots = slots,
        .narrow = share,
        .chain = (double)spx_min(spx_max(spx_longest_row(a), SPX_TILE), LONGEST) / SPX_GROUP,
        .is_staged = true};
}

static sprax_status build_csr(const sprax_csr *a, spx_device_storage *storage)
{
    return build(a, false, storage);
}

static sprax_status build_coo(const sprax_csr *a, spx_device_storage *storage)
{
    return build(a, true, storage);
}

static spx_device_size size_csr(const sprax_csr *a)
{
    return size_with(a, (double)a->rows * sizeof(uint16_t));
}

static spx_device_size size_coo(const sprax_csr *a)
{
    return size_with(a, (double)spx_csr_entries(a) * sizeof(uint8_t));
}

const spx_device_format spx_device_csr = {"csr", build_csr, size_csr};
const spx_device_format spx_device_coo = {"coo", build_coo, size_coo};
