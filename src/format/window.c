#include "format/window.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "format/schedule.h"

#include <string.h>

/* Windows shrink until the parts balance to one part in BALANCE, but not to where sorting fails. */
enum { BALANCE = 32, LEAST_WINDOW_ROWS = 32, WINDOW_STEP = 8 };

/* Lengths below this are sorted by counting. */
enum { BUCKETS = 128 };

enum { PAGE = 4096 };

/* The most entries and rows that a part gets if the boundaries move to multiples of `granule`. */
static int64_t heaviest_part(const sprax_csr *a, const sprax_schedule *schedule, int64_t granule)
{
    int64_t boundary[SPX_MAX_THREADS + 1], heaviest = 0;
    memcpy(boundary, schedule->boundary, (size_t)(schedule->parts + 1) * sizeof *boundary);
    spx_schedule_align(&(sprax_schedule){.parts = schedule->parts, .boundary = boundary}, granule);
    for (const int64_t *b = boundary; b < boundary + schedule->parts; b++)
        heaviest = spx_max(heaviest, a->start[b[1]] - a->start[b[0]] + b[1] - b[0]);
    return heaviest;
}

int spx_schedule_windows(const sprax_csr *a, sprax_schedule *schedule, int node_rows)
{
    const int64_t ideal = heaviest_part(a, schedule, 1);
    int64_t best = SPX_WINDOW_ROWS, least = INT64_MAX;
    for (int64_t nodes = SPX_WINDOW_ROWS;
         nodes * node_rows >= LEAST_WINDOW_ROWS && least - ideal > ideal / BALANCE;
         nodes -= WINDOW_STEP) {
        const int64_t heaviest = heaviest_part(a, schedule, nodes * node_rows);
        if (heaviest >= least) continue;
        least = heaviest;
        best = nodes;
    }
    spx_schedule_align(schedule, best * node_rows);
    return (int)best;
}

int spx_sort_by_length(int rows, const int64_t *first, const int64_t *last, spx_sorted_row *sorted)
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
        sorted[next[spx_min(length, BUCKETS - 1)]++] = (spx_sorted_row){(int32_t)length, r};
    }
    for (int i = 1; i < long_rows; i++) {
        const spx_sorted_row moved = sorted[i];
        int j = i;
        for (; j > 0 && sorted[j - 1].length < moved.length; j--) sorted[j] = sorted[j - 1];
        sorted[j] = moved;
    }
    return filled;
}

void *spx_alloc_stream(int64_t count, size_t size)
{
    char *stream = spx_alloc(count + PAGE / (int64_t)size + 1, size);
    if (stream) memset(stream + (size_t)count * size, 0, PAGE);
    return stream;
}
