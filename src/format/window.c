#include "format/window.h"

#include "base/scalar.h"
#include "format/schedule.h"

/* Windows shrink until a part has enough of them to be balanced, but not to where sorting fails. */
enum { WINDOWS_A_PART = 12, LEAST_WINDOW_ROWS = 32 };

/* Lengths below this are sorted by counting. */
enum { BUCKETS = 128 };

int spx_schedule_windows(sprax_schedule *schedule, int node_rows)
{
    const int64_t part_rows = schedule->boundary[schedule->parts] / schedule->parts;
    int nodes = SPX_WINDOW_ROWS;
    while (schedule->parts > 1 && nodes * node_rows >= 2 * LEAST_WINDOW_ROWS &&
           part_rows < (int64_t)nodes * node_rows * WINDOWS_A_PART)
        nodes /= 2;
    spx_schedule_align(schedule, (int64_t)nodes * node_rows);
    return nodes;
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
