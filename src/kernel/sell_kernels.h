/* The slices of sliced ELL. format/sell.c explains the layout. */
#ifndef SPX_KERNEL_SELL_KERNELS_H
#define SPX_KERNEL_SELL_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

/* Successive slices of a window take turns between two streams of values: a core draws far more
 * from memory along two than along one. */
enum { SPX_SLICE_LANES = 8, SPX_SLICE_STREAMS = 2 };

/* How the lanes' sums reach y. Only a slice that holds the whole of eight rows can set them. */
typedef enum { SPX_SLICE_ADDS, SPX_SLICE_SETS, SPX_SLICE_SETS_CONSECUTIVE } spx_slice_ending;

/* Offsets take 4 bytes, not 2; each entry stands for its mirror too. */
enum { SPX_SLICE_WIDE = 1, SPX_SLICE_MIRRORED = 2 };

/* The head of a slice. After it come `steps` times SPX_SLICE_LANES column offsets from `base`, step
 * by step; as many values lie in one of the streams. */
typedef struct {
    uint32_t kind : 2;
    uint32_t ending : 2;
    uint32_t steps : 28;
    int32_t base;
    uint8_t row[SPX_SLICE_LANES]; /* within the window; lanes may share one */
} spx_slice;

/* The entries that fill a slice: lane l takes CSR positions first[l], first[l] + stride and so on,
 * up to last[l]. It then repeats that column with zeros; so does a lane with first[l] > last[l].
 * A mirrored slice holds each lane's steps in another order. */
typedef struct {
    int64_t first[SPX_SLICE_LANES], last[SPX_SLICE_LANES];
    int64_t stride;
} spx_slice_source;

enum { SPX_WINDOW_VECTORS = 3 };

/* The slices of some consecutive rows. */
typedef struct {
    const spx_slice *slices, *end;
    const char *values[SPX_SLICE_STREAMS];
    unsigned turn; /* the stream of the first slice */
    int64_t first_row;
    bool floats;    /* values are held in single precision */
    bool conjugate; /* a mirror is the conjugate */

    /* Parts of vectors that are wanted after the window. Mirroring leaves the memory bus time to
     * spare, so each such slice fetches as many of their rows as it has lanes. */
    const char *upcoming[SPX_WINDOW_VECTORS];
    size_t fetched; /* bytes of each */
} spx_window;

typedef struct {
    bool (*exact_as_floats)(int64_t n, const void *values);
    /* Writes the offsets and values of a slice whose head is set. */
    void (*fill)(const sprax_csr *a, const spx_slice_source *source, bool floats, spx_slice *slice,
                 void *values);
    /* picked[i] = values[position[i]] */
    void (*pick)(int n, const int64_t *position, const void *values, void *picked);
    /* Adds the window's terms of A x to y, whose element 0 is the window's first row. Rows that
     * a slice sets must come as zeros. It uses the window up. */
    void (*add)(spx_window *window, const void *x, void *y);
    /* y_i = sums_i + diagonal_i x_i */
    void (*finish)(int64_t n, const void *sums, const void *diagonal, const void *x, void *y);
} spx_sell_kernels;

extern const spx_kernel_group spx_sell_group;

#endif
