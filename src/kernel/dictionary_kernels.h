/* Products from a dictionary of repeated rows. */
#ifndef SPX_KERNEL_DICTIONARY_KERNELS_H
#define SPX_KERNEL_DICTIONARY_KERNELS_H

#include "kernel/group.h"

enum {
    SPX_MOST_LINE_SUMS = 4,
    SPX_LINE_SUM_ROOM = 288, /* scalars of scratch for each */
    SPX_LINE_TAPS = 3
};

/* A row as terms: term k adds value[k] x[i + offset[k]] to y[i].
 *
 * A stencil in a box repeats one set of three neighbouring values on several lines of the grid.
 * Adding those lines of x first, and applying the three values once, halves the loads. Where
 * `line_sums` is not 0, that shorter form follows the plain terms: the terms of each line sum, the
 * `direct` terms that are left, and three terms for each sum whose offsets point into scratch. */
typedef struct {
    int64_t first;
    int32_t length;
    uint8_t line_sums, direct, lines[SPX_MOST_LINE_SUMS];
} spx_stencil;

/* Consecutive rows with one stencil. It begins where the run before it ends. */
typedef struct {
    int32_t end, stencil;
} spx_stencil_run;

typedef struct {
    spx_stencil_run *runs;
    spx_stencil *stencils;
    int32_t *offset;
    void *value;
} spx_dictionary;

typedef struct {
    /* Rows [begin, end), of which the first lies in runs[run], to y[0] and on. */
    void (*rows)(const spx_dictionary *m, int64_t run, int64_t begin, int64_t end, const void *x,
                 void *y);
} spx_dictionary_kernels;

extern const spx_kernel_group spx_dictionary_group;

#endif
