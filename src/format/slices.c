#include "format/slices.h"

#include "format/window.h"

#include <string.h>

enum { LANES = SPX_SLICE_LANES, MOST_STEPS = 1 << 27 };

/* Starting and ending a slice takes about as long as this many steps. */
enum { SLICE_OVERHEAD = 3 };

_Static_assert(sizeof(spx_slice) == LANES * sizeof(uint16_t), "a step of offsets is a head long");

int64_t spx_step_bytes(sprax_type type, bool floats)
{
    return LANES *
           (int64_t)sprax_type_size(floats ? spx_type_with_precision(type, SPRAX_FLOAT) : type);
}

/* Whether these rows take fewer steps with a slice each than padded to the first in one. */
static bool better_apart(const spx_sorted_row *rows, int count)
{
    int64_t entries = 0;
    for (int l = 0; l < count; l++) entries += rows[l].length;
    return rows[0].length > spx_min(entries / LANES + SLICE_OVERHEAD * (count - 1), MOST_STEPS);
}

static spx_slice_ending ending_of(const spx_sorted_row *rows, int count)
{
    if (count < LANES) return SPX_SLICE_ADDS;
    for (int l = 1; l < LANES; l++)
        if (rows[l].row != rows[0].row + l) return SPX_SLICE_SETS;
    return SPX_SLICE_SETS_CONSECUTIVE;
}

/* Gives each of `count` rows a lane or, if there is just one, deals it out to all the lanes. */
static void append_slice(spx_slicer *slicer, const spx_sorted_row *rows, int count,
                         const int64_t *first, spx_slice_contents contents)
{
    const int32_t *col = slicer->a->col;
    spx_slice_source source = {.stride = count == 1 ? LANES : 1};
    spx_slice head = {.ending =
                          contents == SPX_WHOLE_ROWS ? ending_of(rows, count) : SPX_SLICE_ADDS,
                      .base = INT32_MAX};
    int32_t highest = 0;
    for (int l = 0; l < LANES; l++) {
        const spx_sorted_row p = rows[spx_min(l, count - 1)];
        const int64_t begin = first[p.row], end = begin + p.length;
        head.row[l] = (uint8_t)p.row;
        head.base = (int32_t)spx_min(head.base, col[begin]);
        highest = (int32_t)spx_max(highest, col[end - 1]);
        source.first[l] = count == 1 ? begin + l : l < count ? begin : end;
        source.last[l] = end - 1;
    }
    const int64_t steps = count == 1 ? (rows[0].length - 1) / LANES + 1 : rows[0].length;
    head.steps = (uint32_t)steps;
    const bool wide = highest - head.base > UINT16_MAX;
    head.kind =
        (wide ? SPX_SLICE_WIDE : 0) | (contents == SPX_MIRRORED_PIECES ? SPX_SLICE_MIRRORED : 0);
    int64_t *stream = &slicer->at.steps[slicer->turn++ % SPX_SLICE_STREAMS];
    if (slicer->slices) {
        spx_slice *slice = slicer->slices + slicer->at.heads;
        *slice = head;
        slicer->kernels->fill(slicer->a, &source, slicer->floats, slice,
                              slicer->values +
                                  *stream * spx_step_bytes(slicer->a->type, slicer->floats));
    }
    slicer->at.heads += 1 + (steps << wide);
    *stream += steps;
}

void spx_slice_rows(spx_slicer *slicer, int rows, const int64_t *first, const int64_t *last,
                    spx_slice_contents contents)
{
    if (memcmp(first, last, (size_t)rows * sizeof *first) == 0) return;
    spx_sorted_row sorted[SPX_WINDOW_ROWS];
    const int filled = spx_sort_by_length(rows, first, last, sorted);
    for (int i = 0, count; i < filled; i += count) {
        count = (int)spx_min(filled - i, LANES);
        if (better_apart(sorted + i, count)) count = 1;
        append_slice(slicer, sorted + i, count, first, contents);
    }
}
