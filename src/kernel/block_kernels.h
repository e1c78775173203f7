/* Products with small dense blocks. format/blocks.c explains the layout. */
#ifndef SPX_KERNEL_BLOCK_KERNELS_H
#define SPX_KERNEL_BLOCK_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

/* Unknowns a node of scalar, plane, solid, flow and shell problems; then multigrid's transfers
 * between the nodes of plane and solid elasticity and their rigid-body modes; then
 * runs of columns. */
#define SPX_BLOCK_SHAPES(f)                                                                        \
    f(1, 1) f(2, 2) f(3, 3) f(4, 4) f(5, 5) f(6, 6) f(2, 3) f(3, 2) f(3, 6) f(6, 3) f(1, 4)        \
        f(2, 4) f(3, 4)

enum { SPX_LARGEST_BLOCK = 6 };

typedef struct {
    int height, width;
    bool triangle, conjugate;
    /* Within a window, nodes are held in order of length. The one at place p is node[p] from the
     * window's first. */
    uint8_t *node;
    int64_t stream_places; /* in each stream; the last may be empty */
    int64_t *start;        /* see spx_place_start */
    int32_t *col;          /* each block's first column; in a triangle, a multiple of `width` */
    void *value;           /* each block by rows, then zeros for vector loads to run into */
} spx_blocks;

/* Successive places take turns between two streams: a core draws far more from memory along two
 * than along one. */
enum { SPX_BLOCK_STREAMS = 2 };

/* The place holds blocks [start[0], start[1]). In a triangle, it also holds [start[1], start[2]),
 * which stand for their mirrors too. */
static inline int64_t *spx_place_start(const spx_blocks *m, int64_t place)
{
    const uint64_t n = (uint64_t)place;
    return m->start + ((n % SPX_BLOCK_STREAMS * (uint64_t)m->stream_places + n / SPX_BLOCK_STREAMS)
                       << m->triangle);
}

typedef struct {
    /* The scalars that a node takes among carried sums: whole vectors. */
    int (*carried_size)(int height);
    /* Fills a block from CSR positions [first[r], last[r]) of each of its rows. */
    void (*fill)(const sprax_csr *a, const int64_t *first, const int64_t *last, int64_t block,
                 const spx_blocks *m);
    /* Writes the window of nodes [begin, end) of A x to y. A triangle carries `sums`, which start
     * at `begin`. */
    void (*multiply)(const spx_blocks *m, int64_t begin, int64_t end, const void *x, void *sums,
                     void *y);
} spx_block_kernels;

extern const spx_kernel_group spx_block_group;

#endif
