/* Windows: runs of rows, or of rows of blocks, that a format takes in order of length. Vector lanes
 * then have equal work, and the processor foresees where loops end. */
#ifndef SPX_FORMAT_WINDOW_H
#define SPX_FORMAT_WINDOW_H

#include <sprax/format.h>

enum { SPX_WINDOW_ROWS = 256 }; /* at most: one byte names a row */

typedef struct {
    int32_t length, row;
} spx_sorted_row;

/* Chooses how many nodes of `node_rows` rows make a window, and aligns the schedule to that. */
int spx_schedule_windows(const sprax_csr *a, sprax_schedule *schedule, int node_rows);

/* Sorts rows of length last[r] - first[r], the longest first and otherwise in order. Returns how
 * many are not empty. */
int spx_sort_by_length(int rows, const int64_t *first, const int64_t *last, spx_sorted_row *sorted);

/* For an array that kernels read or prefetch past the end of, by less than a page. That much more
 * is taken and cleared: a prefetch from a page never touched walks the page tables every time. */
void *spx_alloc_stream(int64_t count, size_t size);

#endif
