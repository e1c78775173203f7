#include "format/slices.h"

#include <string.h>

enum { LANES = SPX_SLICE_LANES, BUCKETS = 128, MOST_STEPS = 1 << 29 };

/* Starting and ending a slice takes about as long as this many steps. */
enum { SLICE_OVERHEAD = 3 };

_Static_assert(sizeof(spx_slice) == LANES * sizeof(uint16_t), "a step of offsets is a head long");

typedef struct {
    int32_t length, row;
} piece;

int64_t spx_step_bytes(sprax_type type, bool floats)
{
    return LANES *
           (int64_t)sprax_type_size(floats ? spx_type_with_precision(type, SPRAX_FLOAT) : type);
}

/* The rows that are not empty, longest first and otherwise in order. Returns how many. */
static int sort_by_length(int rows, const int64_t *first, const int64_t *last, piece *sorted)
{
    int next[BUCKETS] = {0}, placed = 0;
    for (int r = 0; r < rows; r++) next[spx_min(last[r] - first[r], BUCKETS - 1)]++;
    const int long_rows = next[BUCKETS - 1], filled = rows - next[0];
    for (int b = BUCKETS - 1; b >= 0; b--) {
        const int count = next[b];
        next[b] = placed;
        placed += count;
    }
    for (int r = 0; r < rows; r++) {
        const int64_t length = last[r] - first[r];
        sorted[next[spx_min(length, BUCKETS - 1)]++] = (piece){(int32_t)length, r};
    }
    for (int i = 1; i < long_rows; i++) {
        const piece moved = sorted[i];
        int j = i;
        for (; j > 0 && sorted[j - 1].length < moved.length; j--) sorted[j] = sorted[j - 1];
        sorted[j] = moved;
    }
    return filled;
}

/* Whether these rows take fewer steps with a slice each than padded to the first in one. */
static bool better_apart(const piece *pieces, int count)
{
    int64_t entries = 0;
    for (int l = 0; l < count; l++) entries += pieces[l].length;
    return pieces[0].length > spx_min(entries / LANES + SLICE_OVERHEAD * (count - 1), MOST_STEPS);
}

/* Gives each of `count` rows a lane or, if there is just one, deals it out to all the lanes. */
static void append_slice(spx_slicer *slicer, const piece *pieces, int count, const int64_t *first,
                         bool mirrored)
{
    const int32_t *col = slicer->a->col;
    spx_slice_source source = {.stride = count == 1 ? LANES : 1};
    spx_slice head = {.mirrored = mirrored, .base = INT32_MAX};
    int32_t highest = 0;
    for (int l = 0; l < LANES; l++) {
        const piece p = pieces[spx_min(l, count - 1)];
        const int64_t begin = first[p.row], end = begin + p.length;
        head.row[l] = (uint8_t)p.row;
        head.base = (int32_t)spx_min(head.base, col[begin]);
        highest = (int32_t)spx_max(highest, col[end - 1]);
        source.first[l] = count == 1 ? begin + l : l < count ? begin : end;
        source.last[l] = end - 1;
    }
    const int64_t steps = count == 1 ? (pieces[0].length - 1) / LANES + 1 : pieces[0].length;
    head.steps = (uint32_t)steps;
    head.wide = highest - head.base > UINT16_MAX;
    if (slicer->slices) {
        spx_slice *slice = slicer->slices + slicer->heads;
        *slice = head;
        slicer->kernels->fill(slicer->a, &source, slicer->floats, slice,
                              slicer->values +
                                  slicer->steps * spx_step_bytes(slicer->a->type, slicer->floats));
    }
    slicer->heads += 1 + (steps << head.wide);
    slicer->steps += steps;
}

void spx_slice_rows(spx_slicer *slicer, int rows, const int64_t *first, const int64_t *last,
                    bool mirrored)
{
    if (memcmp(first, last, (size_t)rows * sizeof *first) == 0) return;
    piece sorted[SPX_WINDOW_ROWS];
    const int filled = sort_by_length(rows, first, last, sorted);
    for (int i = 0, count; i < filled; i += count) {
        count = (int)spx_min(filled - i, LANES);
        if (better_apart(sorted + i, count)) count = 1;
        append_slice(slicer, sorted + i, count, first, mirrored);
    }
}
