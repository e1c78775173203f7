/* The one parallel loop.
 *
 * A loop is cut into parts, and what it computes depends on the number of parts alone, never on
 * the threads that happen to run them. So a result is the same inside another parallel region or
 * after a fork, where the parts run one after the other. */
#ifndef SPX_BASE_PARALLEL_H
#define SPX_BASE_PARALLEL_H

#include <sprax/core.h>

enum { SPX_MAX_THREADS = 256 };

typedef struct {
    int index, count;   /* this part, and how many there are */
    int64_t begin, end; /* its share of the range */
} spx_part;

typedef void (*spx_loop_body)(void *data, spx_part part);

/* The parts worth making of `work` light steps (matrix or vector entries): at least 1, and at most
 * the threads of the current scope. */
int spx_parts_for(int64_t work);

/* Runs `body` on even shares of [0, n). Inner boundaries are multiples of 16 where n is large. */
void spx_parallel_for(int parts, int64_t n, spx_loop_body body, void *data);

/* Runs `body` on shares of the rows that hold about as many entries each. */
void spx_parallel_rows(int parts, int64_t rows, const int64_t *start, spx_loop_body body,
                       void *data);

/* Where share `index` of `parts` begins in those two loops. */
int64_t spx_even_boundary(int64_t n, int index, int parts);
int64_t spx_row_boundary(int64_t rows, const int64_t *start, int index, int parts);

/* Forgets that the machine was busy, so that this thread's next loops use all their threads again.
 * For timings, which must not mix the two. */
void spx_parallel_retry_threads(void);

/* memcpy and memset(0), threaded where that pays. */
void spx_parallel_copy(void *to, const void *from, size_t bytes);
void spx_parallel_clear(void *to, size_t bytes);

/* Whether libraries that use OpenMP themselves may start threads: not after a fork. */
bool spx_threads_usable(void);

#endif
